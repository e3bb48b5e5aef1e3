"""A user's words as plain arrays, which a graph takes as inputs or holds as constants."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from keras_zhparse.errors import ZhparseWarning
from keras_zhparse.text.entries import DictionarySource, read_entries
from keras_zhparse.text.folding import code_points_of, fold_strings

FORCE, PREFER = "force", "prefer"
ANY_TAG = 0
ROOT = 0  # the empty prefix, which also stands for no entry
CODE_POINTS = 0x110000


class Trie(NamedTuple):
    """One row for each prefix of a folded word, after ROOT and before a row that stops searches."""

    keys: Any  # int64, sorted: the parent's row * CODE_POINTS + the last code point
    lengths: Any  # int32, as are the rest
    tags: Any
    entries: Any  # the row of the longest word that the prefix is, or starts with


def build_trie(words: Sequence[str], tags: Sequence[int]) -> Trie:
    sizes = np.fromiter(map(len, words), np.int64, len(words))
    starts, code_points = np.cumsum(sizes) - sizes, code_points_of("".join(words))
    rows = np.full(len(words), ROOT, np.int64)
    levels, count = [np.array([-1])], 1
    for offset in range(sizes.max(initial=0)):
        live = np.flatnonzero(sizes > offset)
        keys = rows[live] * CODE_POINTS + code_points[starts[live] + offset]
        level, places = np.unique(keys, return_inverse=True)
        rows[live] = count + places
        levels.append(level)
        count += len(level)
    keys = np.concatenate([*levels, [np.iinfo(np.int64).max]])
    trie = Trie(keys, *(np.zeros(len(keys), np.int32) for _ in range(3)))
    trie.tags[rows], trie.entries[rows] = tags, rows
    stop = 1
    for length, level in enumerate(levels[1:], 1):
        own = slice(stop, stop := stop + len(level))
        trie.lengths[own] = length
        trie.entries[own] = np.maximum(trie.entries[own], trie.entries[level // CODE_POINTS])
    return trie


EMPTY = build_trie([], [])


class UserDictionary:
    """From a file, or from its lines. `tag_names` count from 1."""

    def __init__(
        self, source: DictionarySource, tag_names: Sequence[str], prefer: bool = False
    ) -> None:
        self.prefer = prefer
        tag_ids = {name: number for number, name in enumerate(tag_names, 1)}
        entries = read_entries(source, tag_ids)
        if lacking := sorted({tag for tag in entries.values() if tag and tag not in tag_ids}):
            warnings.warn(
                f"the model lacks {len(lacking)} of the user dictionary's tags "
                f"({', '.join(lacking[:8])}); it will tag those words itself",
                ZhparseWarning,
                stacklevel=2,
            )
        folded = dict(zip(fold_strings(list(entries)), entries.values(), strict=True))
        self.trie = build_trie(list(folded), [tag_ids.get(tag, ANY_TAG) for tag in folded.values()])

    @cached_property
    def constants(self) -> Trie:
        """Made outside any graph, so that all of an export's signatures capture the same ones."""
        with tf.init_scope():
            return Trie(*map(tf.constant, self.trie))
