from itertools import pairwise, product

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.decoding.viterbi import BEGIN, END, INSIDE, SINGLE, log_partition, viterbi

TAGS = 3


def all_paths(emissions, transitions):
    """(score, the words' ends, their tags) for every way to cut and tag the characters."""
    length = len(emissions)
    for cuts in product([False, True], repeat=length - 1):
        ends = [*(at for at, cut in enumerate(cuts, 1) if cut), length]
        for tags in product(range(TAGS), repeat=len(ends)):
            score = sum(transitions[pair] for pair in pairwise(tags))
            for (start, end), tag in zip(pairwise([0, *ends]), tags, strict=True):
                roles = [BEGIN, *[INSIDE] * (end - start - 2), END] if end - start > 1 else [SINGLE]
                score += sum(emissions[at, role, tag] for at, role in enumerate(roles, start))
            yield score, ends, list(tags)


@pytest.mark.parametrize("lengths", [[1], [5, 1, 2, 6, 4, 6, 3]])
def test_the_best_path_and_the_sum_equal_enumeration(lengths):
    random = np.random.default_rng(0)
    emissions = random.normal(size=(len(lengths), max(lengths), 4, TAGS)).astype("float32")
    transitions = random.normal(size=(TAGS, TAGS)).astype("float32")
    inputs = [tf.constant(each) for each in (emissions, transitions, lengths)]
    (is_last, tags), totals = viterbi(*inputs), log_partition(*inputs)
    for row, length in enumerate(lengths):
        paths = list(all_paths(emissions[row, :length], transitions))
        lasts = np.flatnonzero(is_last[row])
        assert (list(lasts + 1), list(tags[row].numpy()[lasts])) == max(paths)[1:]
        expected = np.logaddexp.reduce([score for score, *_ in paths])
        assert float(totals[row]) == pytest.approx(expected, abs=1e-4)
