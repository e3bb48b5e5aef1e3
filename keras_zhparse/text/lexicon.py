"""Looking up every substring of a text at once, with integers alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from keras_zhparse.text.folding import code_points_of

# A string's key is its code points as digits in this base, wrapping at 64 bits.
_BASE = 0x110005
UNKNOWN = 0
# Keys hash to slots. Most slots hold one key or none, and only the crowded ones need a search.
_SLOTS_PER_KEY, _CROWDED = 4, -1
_SCRAMBLE = 0x5851F42D4C957F2D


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
        order = np.argsort(keys)
        self._slot_bits = (_SLOTS_PER_KEY * len(keys) + 1).bit_length()
        slots, places = self._slots(keys[order]), np.zeros(1 << self._slot_bits, np.int32)
        places[slots] = np.where(np.bincount(slots)[slots] > 1, _CROWDED, np.arange(len(keys)))
        # As tensors, several graphs share one copy. The last key stops every search.
        # Beside a GPU only int32 enters a loop without leaving the host, so a key is two halves.
        halves = np.append(keys[order], np.iinfo(np.int64).max).view(np.int32).reshape(-1, 2)
        with tf.init_scope():
            self._key_halves = tf.constant(halves)
            self._ids = tf.constant(np.append(order + 1, UNKNOWN).astype(np.int32))
            self._places = tf.constant(places)

    def _slots(self, keys: Any) -> Any:
        """The top bits of a product, of an array or a tensor."""
        shift = np.right_shift if isinstance(keys, np.ndarray) else tf.bitwise.right_shift
        return shift(keys * _SCRAMBLE, 64 - self._slot_bits) + (1 << self._slot_bits - 1)

    def substring_ids(self, characters: tf.Tensor) -> tf.Tensor:
        """[B, n], padded with zeros -> [B, n, longest]: the string of each start and length."""
        length = tf.shape(characters)[1]
        padded = tf.pad(tf.cast(characters, tf.int64), [[0, 0], [0, self.longest - 1]])
        keys = [padded[:, :length]]
        for offset in range(1, self.longest):
            keys.append(keys[-1] * _BASE + padded[:, offset : offset + length])
        stacked = tf.stack(keys, -1)
        wanted = tf.reshape(stacked, [-1])
        known = tf.bitcast(self._key_halves, tf.int64)  # copies nothing
        nearest = tf.gather(self._places, self._slots(wanted))
        crowded = tf.where(tf.equal(nearest, _CROWDED))
        searched = tf.searchsorted(known, tf.gather_nd(wanted, crowded))
        nearest = tf.tensor_scatter_nd_update(nearest, crowded, searched)
        found = tf.equal(tf.gather(known, nearest), wanted)
        ids = tf.where(found, tf.gather(self._ids, nearest), UNKNOWN)
        return tf.reshape(ids, tf.shape(stacked))
