import dataclasses
import os
from functools import cache

import keras
import numpy as np
import pytest

from keras_zhparse.cli import main
from keras_zhparse.export.saved_model import export
from keras_zhparse.models.network import Network
from keras_zhparse.models.storage import save_network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.tasks.labels import STANDARDS
from tests import tiny
from tests.export.support import GPU_BATCH, IN_KNOWN_WORDS, OPTIONS, only_signatures


@pytest.fixture(scope="session")
def user_dict(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "words.txt"
    path.write_text("\n".join(tiny.USER_DICT), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def exports(networks, user_dict, tmp_path_factory):
    """Each preset's version folder, with the user dictionary baked in."""

    @cache
    def exported(name):
        with only_signatures("entities", "document"):  # these models must not get the first
            return export(networks(name), tmp_path_factory.mktemp(name) / "out", user_dict)

    return exported


@pytest.fixture(scope="session")
def full_network(networks):
    """A model that offers every task and both word standards."""
    joint = networks("joint")
    labels = dataclasses.replace(joint.labels, entities=("LOC", "PER"), standards=STANDARDS)
    keras.utils.set_random_seed(0)
    network, random = Network(joint.settings, labels, joint.strings), np.random.default_rng(0)
    for weight in network.trainable_weights:
        weight.assign_add(random.normal(0, 0.2, weight.shape).astype("float32"))
    scorer = network.heads[0].cut_output.kernel
    scorer.assign(8 * scorer)  # so that it is sure of some gaps, and a preferred entry yields
    return network


@pytest.fixture(scope="session")
def full_dict(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "words.txt"
    entries = [*tiny.USER_DICT, *IN_KNOWN_WORDS, "好多鱼 nr", "Blue Kite Cafe\tLOC"]
    path.write_text("\n".join(entries), "utf-8")
    return path


@pytest.fixture(scope="session")
def full_parsers(full_network, full_dict):
    """By their tasks, with every other option set."""
    return cache(lambda tasks=None: Parser(full_network, full_dict, tasks=tasks, **OPTIONS))


@pytest.fixture(scope="session")
def full_export(full_network, full_dict, tmp_path_factory):
    """Made by the command, with every option of `load` set, a GPU's batch and a strict umask."""
    folder = tmp_path_factory.mktemp("full")
    save_network(full_network, folder, {})
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in (OPTIONS | {"model": folder, "user_dict": full_dict}).items()
    ]
    umask = os.umask(0o077)
    main(["export", f"--out={folder / 'out'}", *flags, f"--batch-characters={GPU_BATCH}"])
    os.umask(umask)
    return folder / "out/1"
