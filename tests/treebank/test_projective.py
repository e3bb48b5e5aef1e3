from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_zhparse.treebank import read_treebank
from keras_zhparse.treebank.projective import projectivise
from tests.treebank.support import random_heads, real_data, seeded


def arcs_cross(heads):
    arcs = sorted(sorted(arc) for arc in enumerate(heads, 1))
    return any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2))


def ancestors(heads, word):
    while word:
        word = heads[word - 1]
        yield word


@seeded
@given(st.randoms(use_true_random=True), st.integers(1, 12))
def test_arcs_are_only_lifted_and_only_when_they_cross(random, length):
    heads = random_heads(random, length)
    lifted = projectivise(heads)
    assert not arcs_cross(lifted)
    assert (lifted != heads) == arcs_cross(heads)
    assert lifted.count(0) == 1
    assert all(head in ancestors(heads, word) for word, head in enumerate(lifted, 1))


def test_an_arc_is_lifted_no_further_than_needed():
    assert projectivise([0, 4, 1, 5, 3]) == [0, 3, 1, 5, 3]


def test_a_cycle_is_refused():
    with pytest.raises(ValueError, match="cycle"):
        projectivise([0, 3, 2])


def test_real_count():
    sentences = read_treebank(real_data("gsd/train.conllu.gz"))
    trees = [[word.head for word in sentence.words] for sentence in sentences]
    assert sum(projectivise(heads) != heads for heads in trees) == 128
