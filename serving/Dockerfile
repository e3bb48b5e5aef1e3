# Build from a folder that holds these files and `models/zhparse/`, made by `zhparse export`:
#   docker build -t zhparse .
#   docker build -t zhparse:gpu --build-arg FLAVOUR=-gpu .
ARG VERSION=2.20.0
ARG FLAVOUR=
FROM tensorflow/serving:${VERSION}${FLAVOUR}

COPY --chown=65534:65534 models.config batching.config monitoring.config /etc/zhparse/
COPY --chown=65534:65534 models/zhparse /models/zhparse
USER 65534:65534
EXPOSE 8500 8501
# A request holds a thread until its batch is done, so full batches of one-row requests need
# max_batch_size x num_batch_threads of them. gRPC refuses a request that finds none.
# A client looks for new pods only when a connection closes, which the age limit brings about.
ENTRYPOINT ["tensorflow_model_server", \
    "--port=8500", \
    "--rest_api_port=8501", \
    "--grpc_max_threads=1024", \
    "--rest_api_num_threads=512", \
    "--grpc_channel_arguments=grpc.max_connection_age_ms=60000", \
    "--model_config_file=/etc/zhparse/models.config", \
    "--enable_batching=true", \
    "--batching_parameters_file=/etc/zhparse/batching.config", \
    "--monitoring_config_file=/etc/zhparse/monitoring.config"]
