import numpy as np
import pytest

from keras_zhparse.decoding.cky import FORBIDDEN, cky
from keras_zhparse.decoding.word_cky import WORD, word_cky
from tests.reference import binary_trees, word_trees


@pytest.mark.parametrize("lengths", [[1], [2, 1], [7, 3, 5, 1, 6, 7]])
def test_finds_the_best_of_all_trees_with_one_trace(lengths):
    cky(np.zeros((1, 9, 9), "float32"), [9])
    traces, size = cky.experimental_get_tracing_count(), max(lengths)
    scores = np.random.default_rng(size).normal(size=(len(lengths), size, size)).astype("float32")
    scores[:, 1:2, 1:2] = FORBIDDEN
    starts, ends = (each.numpy() for each in cky(scores, lengths))
    for row, length in enumerate(lengths):
        chart = scores[row]
        best = max(
            binary_trees(0, length), key=lambda t, c=chart: sum(c[i, j - i - 1] for i, j in t)
        )
        found = [span for span in zip(starts[row], ends[row], strict=True) if span[1]]
        assert sorted(found) == sorted(best)
    assert cky.experimental_get_tracing_count() == traces


def test_rounding_does_not_choose_among_equal_trees():
    scores = 0.3 + np.random.default_rng(0).normal(scale=1e-7, size=(20, 12, 12)).astype("float32")
    for found in cky(scores, [12] * 20):
        assert (found.numpy() == found.numpy()[0]).all()


@pytest.mark.parametrize("lengths", [[1], [2, 1], [6, 3, 5, 1, 6, 4, 6, 5]])
def test_finds_the_best_of_all_trees_and_words(lengths):
    size = max(lengths)
    scores = np.random.default_rng(size).normal(size=(len(lengths), size, size, 3))
    scores[:, 1:2, 1:2] = scores[:, :1, 2:3, WORD] = FORBIDDEN
    found = np.stack(word_cky(scores.astype("float32"), lengths), 2)
    for chart, length, nodes in zip(scores, lengths, found, strict=True):
        best = max(
            word_trees(0, length),
            key=lambda t, c=chart: sum(c[i, j - i - 1, level] for (i, j), level in t.items()),
        )
        assert {(i, j): level for i, j, level in nodes if j} == best
