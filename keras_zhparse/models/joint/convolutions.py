from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.models.config import ConvolutionConfig, EmbeddingConfig
from keras_zhparse.models.contracts import Batch, Encoder, Features
from keras_zhparse.models.embedding import Select, Substrings, ending_here
from keras_zhparse.models.joint.matches import WordListMatches
from keras_zhparse.models.tensors import time_dropout, windows
from keras_zhparse.text.classes import indices_of


class ConvolutionEncoder(Encoder):
    """Residual dilated convolutions over each character and the strings that start or end at it."""

    is_quick = tells_unknown_strings = True

    def __init__(
        self,
        config: ConvolutionConfig,
        embedding: EmbeddingConfig,
        strings: Sequence[str],
        lists: int,
    ) -> None:
        width, units = config.width, config.lstm_units
        super().__init__(width + 2 * units)
        self._lstms_beside = units > 0
        self.dilations = config.dilations
        self.cut_depth = config.cut_depth
        # Characters get a second, wider table: they are few, and carry most of the signal.
        is_character = np.array([False, *(len(string) == 1 for string in strings)])
        rows = np.where(is_character, np.cumsum(is_character), 0)
        self._character_rows = tf.constant(rows, tf.int32)  # as a tensor, graphs share one copy
        self.character_table = self.add_weight((int(is_character.sum()) + 1, width), "zeros")
        self.project = Affine((2 * min(embedding.longest, 3) - 1) * embedding.size, width)
        self.matches = WordListMatches(lists, embedding.longest, width) if lists else None
        self.windows = [Affine(3 * width, width) for _ in config.dilations]
        self._scale = (1 + len(self.windows)) ** -0.5
        self.lstms = [
            BiLSTM(2 * units if at and units else width, units or width // 2)
            for at in range(config.lstm_layers)
        ]
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def encode(self, batch: Batch, substrings: Substrings, training: bool) -> Features:
        vectors = self._inputs(substrings, training)
        scale, shallow = self._scale, None
        for depth, (dilation, window) in enumerate(
            zip(self.dilations, self.windows, strict=True), 1
        ):
            inputs = self.dropout(vectors, training=training)
            vectors += tf.nn.relu(window(windows(inputs, batch.lengths, [-dilation, 0, dilation])))
            if depth == self.cut_depth:
                shallow = self.dropout(vectors * scale, training=training)
        vectors = local = vectors * scale
        for at, lstm in enumerate(self.lstms):
            run = lstm if training else lstm.infer
            outputs = run(self.dropout(vectors, training=training), batch.lengths)
            vectors = outputs if self._lstms_beside and not at else vectors + outputs
        if self._lstms_beside:
            vectors = tf.concat([local, vectors], -1)
        vectors = self.dropout(vectors, training=training)
        return Features(vectors, substrings, vectors if shallow is None else shallow)

    def shallow_at(self, wanted: tf.Tensor, batch: Batch, substrings: Substrings) -> tf.Tensor:
        """[1, M, width]: `shallow` where `wanted` [B, n]. Each layer runs only where it is read."""
        dilations = self.dilations[: self.cut_depth]
        # Rows are laid end to end, with a margin that no window crosses.
        real, needed = (
            tf.reshape(tf.pad(each, [[0, 0], [0, max(dilations)]]), [-1])
            for each in (batch.mask, wanted)
        )
        places = []
        for dilation in reversed(dilations):
            around = (indices_of(needed)[:, None] + [-dilation, 0, dilation]) % tf.size(real)
            needed = real & (needed | tf.roll(needed, dilation, 0) | tf.roll(needed, -dilation, 0))
            counted = tf.cast(needed, tf.int32)
            places.append(tf.gather(tf.cumsum(counted) * counted, around))  # from 1; 0 is outside
        cells = tf.where(tf.reshape(needed, [tf.shape(wanted)[0], -1]))[None]
        vectors = self._inputs(substrings, False, lambda each: tf.gather_nd(each, cells))[0]
        for rows, window in zip(reversed(places), self.windows, strict=False):
            vectors = tf.pad(vectors, [[1, 0], [0, 0]])
            inputs = tf.reshape(tf.gather(vectors, rows), [-1, window.kernel.shape[0]])
            vectors = tf.gather(vectors, rows[:, 1]) + tf.nn.relu(window(inputs))
        return vectors[None] * self._scale

    def grow(self, old: "ConvolutionEncoder") -> None:
        table = self.character_table.numpy()
        table[old.character_table.shape[0] :] = table[0]  # as the unknown character
        self.character_table.assign(table)

    def _inputs(
        self, substrings: Substrings, training: bool, select: Select = tf.identity
    ) -> tf.Tensor:
        """From the character, the pairs on either side, and the longer strings on either side."""
        own, *starting = tf.unstack(substrings.ids, axis=2)
        ending = ending_here(starting)
        groups = filter(None, ([own], starting[:1], ending[:1], starting[1:], ending[1:]))
        parts = [tf.add_n([substrings.lookup(select(ids)) for ids in group]) for group in groups]
        rows = tf.gather(self._character_rows, select(own))
        vectors = self.dropout(tf.gather(self.character_table.value, rows), training=training)
        vectors += self.project(self.dropout(tf.concat(parts, -1), training=training))
        return vectors + self.matches.encode(substrings, select) if self.matches else vectors
