"""A user's words as plain arrays, which a graph takes as inputs or holds as constants."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from keras_zhparse.errors import ZhparseWarning
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.text.entries import DELETED, DictionarySource, read_entries
from keras_zhparse.text.folding import code_points_of, fold_strings

ANY_TAG = NO_ENTITY = 0
ROOT = 0  # the empty prefix, which also stands for no entry
# A step in the trie is a code point, plus AFTER_SPACE where spacing comes before it.
AFTER_SPACE = 0x110000
NO_STEP = 2 * AFTER_SPACE
STEPS = NO_STEP + 1
_JIEBA_NAMES = {"nr": "PER", "nrt": "PER", "nrfg": "PER", "ns": "LOC", "nt": "ORG"}
_PROPER_NAMES, _PROPER_NOUN = {"PER", "LOC", "ORG", "PRODUCT", "WORK"}, "PROPN"


class Trie(NamedTuple):
    """One row for each prefix of a folded word, after ROOT and before a row that stops searches."""

    keys: Any  # int64, sorted: the parent's row * STEPS + the last step
    lengths: Any  # int32, as are the rest. Spacing is not counted
    tags: Any
    entities: Any  # the entry's label, from 1
    spaces: Any  # how many the entry holds
    entries: Any  # the row of the longest word that the prefix is, or starts with
    deleted: Any  # the same, among the strings that are to be no words


def build_trie(
    words: Sequence[str], tags: Sequence[int], entities: Sequence[int], deleted: Sequence[bool]
) -> Trie:
    """A word may hold single spaces."""
    spaces = np.array([word.count(" ") for word in words], np.int64)
    sizes = np.fromiter(map(len, words), np.int64, len(words)) - spaces
    starts, code_points = np.cumsum(sizes) - sizes, code_points_of("".join(words))
    is_space = code_points == ord(" ")
    steps = (code_points + AFTER_SPACE * np.roll(is_space, 1))[~is_space]
    rows = np.full(len(words), ROOT, np.int64)
    levels, count = [np.array([-1])], 1
    for offset in range(sizes.max(initial=0)):
        live = np.flatnonzero(sizes > offset)
        keys = rows[live] * STEPS + steps[starts[live] + offset]
        level, places = np.unique(keys, return_inverse=True)
        rows[live] = count + places
        levels.append(level)
        count += len(level)
    keys = np.concatenate([*levels, [np.iinfo(np.int64).max]])
    trie = Trie(keys, *(np.zeros(len(keys), np.int32) for _ in Trie._fields[1:]))
    trie.tags[rows], trie.entities[rows], trie.spaces[rows] = tags, entities, spaces
    trie.entries[rows] = np.where(deleted, ROOT, rows)
    trie.deleted[rows] = np.where(deleted, rows, ROOT)
    stop = 1
    for length, level in enumerate(levels[1:], 1):
        own = slice(stop, stop := stop + len(level))
        trie.lengths[own] = length
        for longest in (trie.entries, trie.deleted):
            longest[own] = np.maximum(longest[own], longest[level // STEPS])
    return trie


EMPTY = build_trie([], [], [], [])


class UserDictionary:
    """From a file, or from its lines. The model's `tag_names` and `entities` count from 1."""

    def __init__(self, source: DictionarySource, labels: Labels) -> None:
        tag_ids, entity_ids = _numbers(labels.tag_names, labels.entities)
        entries = read_entries(source, tag_ids, entity_ids)
        if lacking := sorted({*filter(None, entries.values())} - {*tag_ids, *entity_ids}):
            warnings.warn(
                f"the model lacks {len(lacking)} of the user dictionary's tags "
                f"({', '.join(lacking[:8])}); it will tag those words itself",
                ZhparseWarning,
                stacklevel=2,
            )
        folded = dict(zip(fold_strings(list(entries)), entries.values(), strict=True))
        self.trie = build_trie(
            list(folded),
            [tag_ids.get(tag or "", ANY_TAG) for tag in folded.values()],
            [entity_ids.get(tag or "", NO_ENTITY) for tag in folded.values()],
            [tag is DELETED for tag in folded.values()],
        )

    @cached_property
    def constants(self) -> Trie:
        """Made outside any graph, so that all of an export's signatures capture the same ones."""
        with tf.init_scope():
            return Trie(*map(tf.constant, self.trie))


def _numbers(tag_names: Sequence[str], entities: Sequence[str]) -> list[dict[str, int]]:
    """The tag and the entity label that each name in a dictionary stands for."""
    tag_ids, entity_ids = (
        {name: number for number, name in enumerate(names, 1)} for names in (tag_names, entities)
    )
    labels = {name: label for name, label in _JIEBA_NAMES.items() if label in entity_ids}
    labels |= {label: label for label in entities}
    if _PROPER_NOUN in tag_ids:
        proper = [name for name, label in labels.items() if label in _PROPER_NAMES]
        tag_ids = dict.fromkeys(proper, tag_ids[_PROPER_NOUN]) | tag_ids
    return [tag_ids, {name: entity_ids[label] for name, label in labels.items()}]
