import os
import re
import subprocess

import pytest
import yaml
from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from tests.export.flag_files import MonitoringConfig
from tests.export.support import SERVING, image_command


def read(name):
    return (SERVING / name).read_text(encoding="utf-8")


def test_the_configs_parse_and_agree_with_each_other():
    (model,) = text_format.Parse(
        read("models.config"), ModelServerConfig()
    ).model_config_list.config
    metrics = text_format.Parse(read("monitoring.config"), MonitoringConfig()).prometheus_config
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


def test_the_server_runs_under_an_init_with_threads_to_spare_and_connections_that_age():
    command = image_command("ENTRYPOINT")
    assert command[:3] == ["tini", "--", "tensorflow_model_server"]
    flags = dict(each.split("=", 1) for each in command[3:])
    assert min(int(flags["--grpc_max_threads"]), int(flags["--rest_api_num_threads"])) >= 256
    assert re.fullmatch(r"grpc\.max_connection_age_ms=\d+", flags["--grpc_channel_arguments"])


def test_only_the_cpu_image_limits_its_threads():
    stages = {each.split("\n")[0].split()[-1]: each for each in read("Dockerfile").split("\nFROM ")}
    assert [name for name, lines in stages.items() if "_op_parallelism" in lines] == ["server"]
    assert list(stages)[-2:] == ["server-gpu", "server${FLAVOUR}"]


@pytest.mark.parametrize("name, gpus", [("kubernetes.yaml", 0), ("kubernetes-gpu.yaml", 1)])
def test_a_pod_is_found_by_its_service_and_pauses_before_it_stops(name, gpus):
    deployment, service, *_ = yaml.safe_load_all(read(name))
    pod = deployment["spec"]["template"]
    assert service["spec"]["selector"] == pod["metadata"]["labels"]
    assert deployment["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]
    (container,) = pod["spec"]["containers"]
    program, seconds = container["lifecycle"]["preStop"]["exec"]["command"]
    assert program == "sleep" and 0 < int(seconds) < pod["spec"]["terminationGracePeriodSeconds"]
    assert container["resources"]["limits"].get("nvidia.com/gpu", 0) == gpus


def test_compose_can_run_as_the_owner_of_a_private_export():
    for service in yaml.safe_load(read("compose.yaml"))["services"].values():
        assert service["user"].startswith("${ZHPARSE_USER:-")


_FAKE = """#!/bin/sh
echo "${0##*/} $*" >>"$CALLS"
case $1 in logs) echo "$LOGS" ;; inspect) echo "$EXIT" ;; run | port) echo fake ;; esac
"""
_FOUND_GPU = "Created device /job:localhost/replica:0/task:0/device:GPU:0 with 9 MB memory"


@pytest.mark.parametrize(
    "gpu, logs, exit_code, complaint",
    [
        (False, "", 143, ""),
        (True, _FOUND_GPU, 143, ""),
        (True, "", 143, "no GPU"),
        (False, "", 137, "SIGTERM"),
    ],
)
def test_check_image_drives_either_flavour(gpu, logs, exit_code, complaint, tmp_path):
    for name in ("docker", "curl", "zhparse"):
        (tmp_path / name).write_text(_FAKE)
        (tmp_path / name).chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CALLS": str(tmp_path / "calls")}
    done = subprocess.run(
        [SERVING / "check-image", *["--gpu"] * gpu, "--model", "my model"],
        env=variables | {"LOGS": logs, "EXIT": str(exit_code)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, complaint in done.stderr) == (bool(complaint), True)
    export, build, run, *_ = (tmp_path / "calls").read_text().splitlines()
    assert export.endswith("--model my model") and "--gpu" not in export
    assert ["--batch-characters" in export, "FLAVOUR=-gpu" in build, "--gpus" in run] == [gpu] * 3


def test_compose_mounts_the_folder_that_the_server_watches():
    config = text_format.Parse(read("models.config"), ModelServerConfig())
    watched = config.model_config_list.config[0].base_path
    for service in yaml.safe_load(read("compose.yaml"))["services"].values():
        assert service["volumes"] == [f".{watched}:{watched}:ro"]
