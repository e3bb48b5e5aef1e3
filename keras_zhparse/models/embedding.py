"""Words and characters in one embedding space (Liu et al. 2018, section 4)."""

from collections.abc import Callable, Sequence
from functools import cached_property

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.models.config import EmbeddingConfig
from keras_zhparse.text.lexicon import UNKNOWN, Lexicon

INITIAL_SCALE = 0.3
# Characters are seldom unknown, so they are forgotten less often than strings.
_CHARACTER_FORGETTING = 0.2
_MATCH_FORGETTING = 0.1
# From the values [B, n, ...] of a batch, those [1, M, ...] of some of its characters.
Select = Callable[[tf.Tensor], tf.Tensor]


class Substrings:
    """The embedding of any substring of one batch, looked up before any loop."""

    def __init__(self, table: keras.Variable, ids: tf.Tensor, kinds: tf.Tensor) -> None:
        self._table = table
        self.ids = ids  # [B, n, longest]
        self.kinds = kinds  # the same shape: the first word list that holds the string, from 1
        self.characters = self.lookup(ids[:, :, 0])  # [B, n, size]

    def lookup(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.gather(self._table.value, ids)

    @cached_property
    def prefix_sums(self) -> tf.Tensor:
        return tf.pad(tf.cumsum(self.characters, 1), [[0, 0], [1, 0], [0, 0]])

    def ids_of(self, starts: tf.Tensor, ends: tf.Tensor) -> tf.Tensor:
        longest = self.ids.shape[2]
        cells = starts * longest + tf.clip_by_value(ends - starts, 1, longest) - 1
        ids = tf.gather(tf.reshape(self.ids, [tf.shape(starts)[0], -1]), cells, batch_dims=1)
        return tf.where(ends - starts <= longest, ids, UNKNOWN)

    def embed(self, starts: tf.Tensor, ends: tf.Tensor) -> tf.Tensor:
        """[B, T] -> [B, T, size]. An unknown string takes the mean of its characters."""
        ids = self.ids_of(starts, ends)
        before, through = (tf.gather(self.prefix_sums, at, batch_dims=1) for at in (starts, ends))
        mean = (through - before) / tf.cast(tf.maximum(ends - starts, 1), tf.float32)[:, :, None]
        return tf.where(tf.not_equal(ids, UNKNOWN)[:, :, None], self.lookup(ids), mean)


def ending_here(starting: list[tf.Tensor]) -> list[tf.Tensor]:
    """Values [B, n] of the strings of length 2, 3, ... moved from their starts to their ends."""
    return [
        tf.pad(each, [[0, 0], [steps, 0]])[:, :-steps] for steps, each in enumerate(starting, 1)
    ]


class StringEmbedding(keras.layers.Layer):
    """Row i + 1 of `table` belongs to `strings[i]`; row 0 to whatever is unknown. Words of the
    `word_lists` need no row: one search finds both a string's row and its list."""

    def __init__(
        self,
        config: EmbeddingConfig,
        strings: Sequence[str],
        word_lists: Sequence[Sequence[str]] = (),
    ) -> None:
        super().__init__()
        kinds = dict.fromkeys(strings, 0)
        for kind, words in reversed(list(enumerate(word_lists, 1))):
            kinds |= dict.fromkeys(words, kind)
        self.lexicon = Lexicon(list(kinds))
        self._kinds = tf.constant(np.array([0, *kinds.values()], np.int32)) if word_lists else None
        self.longest = config.longest
        self.forget = config.forget
        self.seeds = keras.random.SeedGenerator()
        initializer = keras.initializers.RandomNormal(0, INITIAL_SCALE)
        self.table = self.add_weight((len(strings) + 1, config.size), initializer, name="table")
        self.built = True

    def substrings(self, characters: tf.Tensor, training: bool) -> Substrings:
        ids = self.lexicon.substring_ids(characters)
        ids = tf.pad(ids, [[0, 0], [0, 0], [0, self.longest - self.lexicon.longest]])
        ids = tf.ensure_shape(ids, [None, None, self.longest])
        kinds = tf.zeros_like(ids)
        if self._kinds is not None:
            kinds = tf.gather(self._kinds, ids)
            ids = tf.where(ids < self.table.shape[0], ids, UNKNOWN)
        if training and self.forget:
            rates = [self.forget * _CHARACTER_FORGETTING] + [self.forget] * (self.longest - 1)
            draws = keras.random.uniform(tf.shape(ids), seed=self.seeds)
            ids = tf.where(draws < rates, UNKNOWN, ids)
            kinds = tf.where(draws > 1 - _MATCH_FORGETTING, 0, kinds)
        return Substrings(self.table, ids, kinds)
