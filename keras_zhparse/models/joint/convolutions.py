from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.models.config import ConvolutionConfig, EmbeddingConfig
from keras_zhparse.models.contracts import Batch, Encoder, Features
from keras_zhparse.models.embedding import Substrings, ending_here
from keras_zhparse.models.joint.matches import WordListMatches
from keras_zhparse.models.tensors import time_dropout, windows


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
        self.lstms = [
            BiLSTM(2 * units if at and units else width, units or width // 2)
            for at in range(config.lstm_layers)
        ]
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def encode(self, batch: Batch, substrings: Substrings, training: bool) -> Features:
        rows = tf.gather(self._character_rows, substrings.ids[:, :, 0])
        vectors = self.dropout(tf.gather(self.character_table.value, rows), training=training)
        vectors += self.project(self.dropout(self._strings(substrings), training=training))
        if self.matches:
            vectors += self.matches.encode(substrings)
        scale, shallow = (1 + len(self.windows)) ** -0.5, None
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

    def grow(self, old: "ConvolutionEncoder") -> None:
        table = self.character_table.numpy()
        table[old.character_table.shape[0] :] = table[0]  # as the unknown character
        self.character_table.assign(table)

    def _strings(self, substrings: Substrings) -> tf.Tensor:
        """The character, the pairs on either side, and the longer strings on either side."""
        starting = tf.unstack(substrings.ids, axis=2)[1:]
        ending = ending_here(starting)
        parts = [substrings.characters]
        for group in (starting[:1], ending[:1], starting[1:], ending[1:]):
            if group:
                parts.append(tf.add_n([substrings.lookup(ids) for ids in group]))
        return tf.concat(parts, -1)
