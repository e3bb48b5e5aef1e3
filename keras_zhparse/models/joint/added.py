"""Entity labels that a trained model was taught later."""

import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.models.config import GraphConfig
from keras_zhparse.models.contracts import Batch, Features
from keras_zhparse.models.joint.entities import EntityTagger
from keras_zhparse.models.tensors import centred_windows, pick, starts_of, time_dropout

_ROWS, _CHARACTER_SIZE, _UNITS = 8191, 32, 64
_DROPOUT = 0.2
_OUTSIDE_BIAS = 4.0


class AddedTagger(keras.layers.Layer):
    """A small network of its own, which reads the model's vectors and sends no gradient back. So
    it can learn quickly from a few sentences, and the rest of the model stays as it was."""

    def __init__(
        self, width: int, size: int, word_width: int, labels: int, config: GraphConfig
    ) -> None:
        """`width` is the encoder's, `size` the embeddings', and `word_width` the word vectors'."""
        super().__init__()
        self.count = labels
        self.table = self.add_weight((_ROWS, _CHARACTER_SIZE), "zeros")  # by code point, hashed
        self.character_input = Affine(width + size + _CHARACTER_SIZE, _UNITS)
        self.window = Affine(3 * _UNITS, _UNITS)
        self.word_input = Affine(3 * _UNITS + word_width, 2 * _UNITS)
        self.lstm = BiLSTM(2 * _UNITS, _UNITS)
        self.tagger = EntityTagger(4 * _UNITS, labels, config)
        self.tagger.place_output.kernel.assign(tf.zeros(self.tagger.place_output.kernel.shape))
        self.tagger.place_output.bias.assign([_OUTSIDE_BIAS, 0, 0])  # untrained, it finds nothing
        self.dropout = time_dropout(_DROPOUT)
        self.built = True

    def word_vectors(
        self, features: Features, batch: Batch, ends: tf.Tensor, words: tf.Tensor, training: bool
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Each word's vector in context, and that of the word alone. `words` are the model's."""
        known = tf.stop_gradient(tf.concat([features.vectors, features.substrings.characters], -1))
        own = tf.gather(self.table.value, batch.characters % _ROWS)
        inputs = self.dropout(tf.concat([known, own], -1), training=training)
        characters = tf.nn.relu(self.character_input(inputs))
        characters += tf.nn.relu(self.window(centred_windows(characters, batch.lengths, 3)))
        starts, sums = starts_of(ends), tf.cumsum(tf.pad(characters, [[0, 0], [1, 0], [0, 0]]), 1)
        sizes = tf.cast(tf.maximum(ends - starts, 1), tf.float32)[:, :, None]
        parts = [
            pick(characters, starts),
            pick(characters, tf.maximum(ends - 1, 0)),
            (pick(sums, ends) - pick(sums, starts)) / sizes,
            tf.stop_gradient(words),
        ]
        local = tf.nn.relu(self.word_input(self.dropout(tf.concat(parts, -1), training=training)))
        counts = tf.reduce_sum(tf.cast(ends > 0, tf.int32), 1)
        vectors = self.lstm(local, counts) if training else self.lstm.infer(local, counts)
        return self.dropout(vectors, training=training), local
