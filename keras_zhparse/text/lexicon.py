"""Looking up every substring of a text at once, with integers alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from keras_zhparse.text.folding import code_points_of

# A string's key is its code points as digits in this base, wrapping at 64 bits.
_BASE = 0x110005
UNKNOWN = 0
# Keys hash to slots. Most slots hold one key or none. The keys of the crowded ones go to a second,
# smaller table, and the few that still collide are searched for.
_SLOTS_PER_KEY, _CROWDED = 4, -1
_SCRAMBLES = (0x5851F42D4C957F2D, 0x2545F4914F6CDD1D)


class _Table:
    def __init__(self, keys: np.ndarray, ids: np.ndarray, scramble: int) -> None:
        self._bits, self._scramble = (_SLOTS_PER_KEY * len(keys) + 1).bit_length(), scramble
        slots, held = self._slots(keys), np.full(1 << self._bits, UNKNOWN, np.int32)
        self.left_out = np.bincount(slots)[slots] > 1
        held[slots] = np.where(self.left_out, _CROWDED, ids)
        self._held = tf.constant(held)

    def candidates(self, keys: tf.Tensor) -> tf.Tensor:
        """The only id that each key can have, or _CROWDED."""
        return tf.gather(self._held, self._slots(keys))

    def _slots(self, keys: Any) -> Any:
        """The top bits of a product, of an array or a tensor."""
        shift = np.right_shift if isinstance(keys, np.ndarray) else tf.bitwise.right_shift
        return shift(keys * self._scramble, 64 - self._bits) + (1 << self._bits - 1)


class Lexicon:
    """Numbers distinct folded strings from 1, in the order given."""

    def __init__(self, strings: Sequence[str]) -> None:
        lengths = np.array([len(string) for string in strings], np.int64)
        starts = np.cumsum(lengths) - lengths
        code_points = code_points_of("".join(strings))
        self.longest = int(lengths.max(initial=1))
        keys = np.zeros(len(strings), np.int64)
        for offset in range(self.longest):
            live = lengths > offset
            keys[live] = keys[live] * _BASE + code_points[starts[live] + offset]
        ids, self._tables = np.arange(1, len(keys) + 1, dtype=np.int32), []
        with tf.init_scope():  # as tensors, several graphs share one copy
            self._keys = _halves(np.append(0, keys))
            for scramble in _SCRAMBLES:
                self._tables.append(table := _Table(keys, ids, scramble))
                keys, ids = keys[table.left_out], ids[table.left_out]
            order = np.argsort(keys)
            # The last key stops every search.
            self._sorted_keys = _halves(np.append(keys[order], np.iinfo(np.int64).max))
            self._sorted_ids = tf.constant(np.append(ids[order], UNKNOWN), tf.int32)

    def substring_ids(self, characters: tf.Tensor) -> tf.Tensor:
        """[B, n], padded with zeros -> [B, n, longest]: the string of each start and length."""
        length = tf.shape(characters)[1]
        padded = tf.pad(tf.cast(characters, tf.int64), [[0, 0], [0, self.longest - 1]])
        keys = [padded[:, :length]]
        for offset in range(1, self.longest):
            keys.append(keys[-1] * _BASE + padded[:, offset : offset + length])
        stacked = tf.stack(keys, -1)
        wanted = tf.reshape(stacked, [-1])
        ids = self._candidates(wanted, self._tables)
        found = tf.equal(tf.gather(tf.bitcast(self._keys, tf.int64), ids), wanted)
        return tf.reshape(ids * tf.cast(found, tf.int32), tf.shape(stacked))

    def _candidates(self, keys: tf.Tensor, tables: Sequence[_Table]) -> tf.Tensor:
        if not tables:
            known = tf.bitcast(self._sorted_keys, tf.int64)
            return tf.gather(self._sorted_ids, tf.searchsorted(known, keys))
        ids = tables[0].candidates(keys)
        crowded = tf.where(tf.equal(ids, _CROWDED))
        others = self._candidates(tf.gather_nd(keys, crowded), tables[1:])
        return tf.tensor_scatter_nd_update(ids, crowded, others)


def _halves(keys: np.ndarray) -> tf.Tensor:
    """Beside a GPU only int32 enters a loop without leaving the host. Bitcasts copy nothing."""
    return tf.constant(keys.view(np.int32).reshape(-1, 2))
