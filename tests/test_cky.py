import numpy as np
import pytest

from keras_zhparse.decoding.cky import FORBIDDEN, cky
from tests.reference import binary_trees


@pytest.mark.parametrize("lengths", [[1], [2, 1], [7, 3, 5, 1, 6, 7]])
def test_finds_the_best_of_all_trees_with_one_trace(lengths):
    size = max(lengths)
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
    assert cky.experimental_get_tracing_count() == 1
