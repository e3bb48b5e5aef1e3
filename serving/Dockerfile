# Build from a folder that holds these files and `models/zhparse/`, made by `zhparse export`:
#   docker build -t zhparse .
#   docker build -t zhparse:gpu --build-arg FLAVOUR=-gpu .
ARG VERSION=2.20.0
ARG FLAVOUR=

FROM tensorflow/serving:${VERSION}${FLAVOUR} AS common
# As PID 1 the server would ignore SIGTERM.
RUN apt-get update \
    && apt-get install -y --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/*
COPY models.config monitoring.config /etc/zhparse/
RUN chmod -R a+rX /etc/zhparse
COPY --chown=65534:65534 models/zhparse /models/zhparse
USER 65534:65534
EXPOSE 8500 8501
# Batching stays off: it lets one client's request harm another's (docs/serving.md).
# A request holds a thread until it is answered, and gRPC refuses one that finds none.
# A client looks for new pods only when a connection closes, which the age limit brings about.
ENTRYPOINT ["tini", "--", "tensorflow_model_server", \
    "--port=8500", \
    "--rest_api_port=8501", \
    "--grpc_max_threads=1024", \
    "--rest_api_num_threads=512", \
    "--grpc_channel_arguments=grpc.max_connection_age_ms=60000", \
    "--model_config_file=/etc/zhparse/models.config", \
    "--monitoring_config_file=/etc/zhparse/monitoring.config"]

FROM common AS server
# The ops are small: running two at once beats sharing each between cores. The second number is
# how many cores the server uses, and 0 means all. Arguments to the container replace both flags.
CMD ["--tensorflow_intra_op_parallelism=1", "--tensorflow_inter_op_parallelism=2"]

FROM common AS server-gpu
# TF32 rounds products enough to change a rare parse.
ENV NVIDIA_TF32_OVERRIDE=0

FROM server${FLAVOUR}
