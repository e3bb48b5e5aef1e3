import json
import re
from pathlib import Path

import yaml
from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from tests.export.flag_files import BatchingParameters, MonitoringConfig

SERVING = Path(__file__).parents[2] / "serving"


def read(name):
    return (SERVING / name).read_text(encoding="utf-8")


def test_the_configs_parse_and_agree_with_each_other():
    (model,) = text_format.Parse(
        read("models.config"), ModelServerConfig()
    ).model_config_list.config
    batching = text_format.Parse(read("batching.config"), BatchingParameters())
    metrics = text_format.Parse(read("monitoring.config"), MonitoringConfig()).prometheus_config
    assert batching.max_batch_size.value >= 64  # the client's batch
    assert f" {model.base_path}\n" in read("Dockerfile")
    assert all(
        (SERVING / n).exists() for n in re.findall(r"zhparse/(\w+\.config)", read("Dockerfile"))
    )
    assert (
        yaml.safe_load(read("prometheus.yml"))["scrape_configs"][0]["metrics_path"] == metrics.path
    )
    deployment, service, scaler = yaml.safe_load_all(read("kubernetes.yaml"))
    pod = deployment["spec"]["template"]
    assert service["spec"]["selector"] == pod["metadata"]["labels"]
    assert scaler["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
    assert (
        f"/models/{model.name}/"
        in pod["spec"]["containers"][0]["readinessProbe"]["httpGet"]["path"]
    )


def test_compose_publishes_to_localhost_alone():
    services = yaml.safe_load(read("compose.yaml"))["services"].values()
    assert {port.split(":")[0] for each in services for port in each["ports"]} == {"127.0.0.1"}


def test_the_server_has_a_thread_for_each_row_and_lets_connections_age():
    entry_point = read("Dockerfile").split("ENTRYPOINT")[1].replace("\\\n", "")
    flags = dict(each.split("=", 1) for each in json.loads(entry_point)[1:])
    batching = text_format.Parse(read("batching.config"), BatchingParameters())
    rows = batching.max_batch_size.value * batching.num_batch_threads.value
    assert min(int(flags["--grpc_max_threads"]), int(flags["--rest_api_num_threads"])) >= rows
    assert re.fullmatch(r"grpc\.max_connection_age_ms=\d+", flags["--grpc_channel_arguments"])


def test_compose_mounts_the_folder_that_the_server_watches():
    config = text_format.Parse(read("models.config"), ModelServerConfig())
    watched = config.model_config_list.config[0].base_path
    for service in yaml.safe_load(read("compose.yaml"))["services"].values():
        assert service["volumes"] == [f".{watched}:{watched}:ro"]
