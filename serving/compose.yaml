# The server has no authentication, so its ports are published to this machine alone.
services:
  zhparse:
    build: .
    image: zhparse
    ports: &ports
      - "127.0.0.1:8500:8500"
      - "127.0.0.1:8501:8501"
    # Over the image's own copy, so that each new export is served with no rebuild.
    volumes: &models
      - ./models/zhparse:/models/zhparse:ro
    # An export follows its owner's umask. To read a private one: ZHPARSE_USER=$(id -u):$(id -g)
    user: &user "${ZHPARSE_USER:-65534:65534}"
    # The image's flags, but for all of this machine's cores.
    command: [--tensorflow_intra_op_parallelism=1, --tensorflow_inter_op_parallelism=0]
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
    volumes: *models
    user: *user
    restart: unless-stopped
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
