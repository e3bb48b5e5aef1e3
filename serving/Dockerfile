# Build from a folder that holds these files and `models/zhparse/`, made by `zhparse export`:
#   docker build -t zhparse .
#   docker build -t zhparse:gpu --build-arg FLAVOUR=-gpu .
ARG VERSION=2.20.0
ARG FLAVOUR=
FROM tensorflow/serving:${VERSION}${FLAVOUR}

COPY models.config batching.config monitoring.config /etc/zhparse/
COPY models/zhparse /models/zhparse
USER 65534:65534
EXPOSE 8500 8501
ENTRYPOINT ["tensorflow_model_server", \
    "--port=8500", \
    "--rest_api_port=8501", \
    "--model_config_file=/etc/zhparse/models.config", \
    "--enable_batching=true", \
    "--batching_parameters_file=/etc/zhparse/batching.config", \
    "--monitoring_config_file=/etc/zhparse/monitoring.config"]
