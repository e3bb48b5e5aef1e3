scrape_configs:
  - job_name: zhparse
    metrics_path: /monitoring/prometheus/metrics
    static_configs:
      - targets: ["localhost:8501"]
