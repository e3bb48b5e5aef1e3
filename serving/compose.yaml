# The server has no authentication, so its ports are published to this machine alone.
services:
  zhparse:
    build: .
    image: zhparse
    ports: &ports
      - "127.0.0.1:8500:8500"
      - "127.0.0.1:8501:8501"
    restart: unless-stopped

  # docker compose up zhparse-gpu
  zhparse-gpu:
    profiles: [gpu]
    build:
      context: .
      args:
        FLAVOUR: -gpu
    image: zhparse:gpu
    ports: *ports
    restart: unless-stopped
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
