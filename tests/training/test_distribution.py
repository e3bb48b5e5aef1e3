import json
import os
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.request import Options
from keras_zhparse.models.storage import load_network
from tests import tiny
from tests.distributed_step import update
from tests.export.test_client import free_port


@pytest.fixture(scope="module")
def expected():
    change = update(tf.distribute.get_strategy())
    assert np.linalg.norm(change) > 0.5
    return change


def test_two_devices_make_the_same_update_as_one(expected):
    mirrored = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    np.testing.assert_allclose(update(mirrored), expected, atol=1e-5)


@tiny.slowest
def test_two_workers_make_the_same_update_and_only_the_chief_writes(expected, tmp_path):
    cluster = {"worker": [f"127.0.0.1:{free_port()}" for _ in range(2)]}
    workers = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.distributed_step", tmp_path / str(index)],
            cwd=tiny.ROOT,
            env=os.environ
            | {
                "TF_CONFIG": json.dumps(
                    {"cluster": cluster, "task": {"type": "worker", "index": index}}
                )
            },
        )
        for index in range(2)
    ]
    try:
        assert [worker.wait(300) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    for index in range(2):
        np.testing.assert_allclose(np.load(tmp_path / f"{index}.npy"), expected, atol=1e-5)
    network = load_network(tmp_path / "0")
    assert Options().checked(network.settings, network.labels).tasks == ("dep", "con")
    assert not (tmp_path / "1").exists()
