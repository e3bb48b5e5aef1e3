"""Paths, shortcuts and random trees for the treebank and evaluation tests."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from keras_zhparse.document import TOP, Tree
from keras_zhparse.treebank import read_treebank

CASES = Path(__file__).parents[1] / "data/cases/treebanks"
LDC = Path(__file__).parents[1] / "data/ldc"

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)


def real_data(name):
    if "ZHPARSE_DATA" not in os.environ:
        pytest.skip("set ZHPARSE_DATA to the folder that holds the downloaded treebanks")
    return Path(os.environ["ZHPARSE_DATA"]) / name


def read_text(folder, text):
    path = folder / "sample"
    path.write_text(text, encoding="utf-8")
    return read_treebank(path)


def trees(labels, words):
    def children(nodes):
        return st.lists(nodes, min_size=1, max_size=4).map(tuple)

    leaves = st.builds(Tree, labels, word=words)
    nodes = st.recursive(
        leaves, lambda below: st.builds(Tree, labels, children(below)), max_leaves=8
    )
    return st.builds(Tree, st.just(TOP), children(nodes))


def random_heads(random, length):
    """Any tree with one root, crossing arcs allowed."""
    order = random.sample(range(1, length + 1), length)
    heads = [0] * length
    for index, word in enumerate(order[1:], 1):
        heads[word - 1] = random.choice(order[:index])
    return heads
