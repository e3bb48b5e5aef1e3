"""A sentence's phrase tree as the array of a Row."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from keras_zhparse.document import Sentence

Chain = tuple[str, ...]  # the labels of one span, outermost first


def phrase_array(sentence: Sentence, number_of: Callable[[Chain], int]) -> np.ndarray:
    """Each word and the whole sentence are listed too, if need be with an empty chain."""
    chains: dict[tuple[int, int], Chain] = {}
    if sentence.tree is not None:
        count = len(sentence.words)
        chains = dict.fromkeys([(0, count), *pairwise(range(count + 1))], ())
        for label, first, stop in sentence.tree.spans():
            chains[first, stop] = (*chains.get((first, stop), ()), label)
    phrases = [(first, stop - 1, number_of(chain)) for (first, stop), chain in chains.items()]
    return np.array(phrases, np.int32).reshape(-1, 3)
