"""Low-rank adapters (Hu et al. 2021) on a BERT that the model names but does not store."""

from collections.abc import Callable

import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import AdapterConfig
from keras_zhparse.models.contracts import Batch, Features
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.joint.bert_files import read_bert
from keras_zhparse.models.joint.bert_tokens import BertTokens
from keras_zhparse.models.joint.matches import WordListMatches
from keras_zhparse.models.joint.transformer import Transformer
from keras_zhparse.models.tensors import time_dropout

# With it, the adapters can share the heads' learning rate.
_SCALE = 0.3
PLAIN_SENTENCE = "他们今年在这里建了一所新的学校。"


class LowRank(keras.layers.Layer):
    def __init__(self, width: int, units: int, rank: int) -> None:
        super().__init__()
        self.down = self.add_weight((width, rank), keras.initializers.RandomNormal(0, width**-0.5))
        self.up = self.add_weight((rank, units), "zeros")
        self.built = True

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return tf.matmul(_SCALE * tf.matmul(inputs, self.down.value), self.up.value)


class AdaptedBertEncoder(keras.layers.Layer):
    def __init__(self, config: AdapterConfig, longest: int, lists: int) -> None:
        super().__init__()
        self.width, self._config = config.width, config
        layers = config.frozen_layers + config.adapted_layers
        files = read_bert(config.source, layers)
        with tf.init_scope():
            self.bert, self._tokens = Transformer(files, layers), BertTokens(files.tokens)
            # Attention rests on [CLS] and [SEP], whose states hardly vary. Fixed ones keep the
            # frozen output to a vector for each character.
            plain = self._lower(tf.constant([list(map(ord, PLAIN_SENTENCE))]))[-1]
            self._markers = plain.numpy()[:, [0, -1]]
        self.adapters = [
            LowRank(width, units, config.rank)
            for _ in range(config.adapted_layers if config.rank else 0)
            for width, units in self.bert.product_shapes
        ]
        self.frozen_width = 2 * self.bert.width
        self.project = Affine(self.frozen_width, config.width)
        self.matches = WordListMatches(lists, longest, config.width) if lists else None
        self.dropout = time_dropout(config.dropout)
        # The trainer's quicker stand-in for `frozen`.
        self.recall: Callable[[tf.Tensor], tf.Tensor] | None = None
        self.built = True

    def frozen(self, characters: tf.Tensor) -> tf.Tensor:
        """[B, n] -> [B, n, frozen_width], all that no weight changes: the mean of the top frozen
        layer and those two and four under it, beside the highest layer with no adapter."""
        outputs = self._lower(characters)
        mixed = outputs[:0:-2][:3]
        top = outputs[-1][:, 1:-1]
        if not self.adapters:
            top = self._upper(top, characters > 0)
        return tf.concat([tf.add_n(mixed)[:, 1:-1] / len(mixed), top], -1)

    def encode(self, batch: Batch, substrings: Substrings, training: bool) -> Features:
        mixed, top = tf.split((self.recall or self.frozen)(batch.characters), 2, axis=-1)
        if self.adapters:
            top = self._upper(top, batch.mask)
        vectors = self.project(self.dropout(tf.concat([mixed, top], -1), training=training))
        if self.matches:
            vectors += self.matches.encode(substrings)
        vectors = self.dropout(tf.nn.relu(vectors), training=training)
        return Features(vectors, substrings, vectors)

    def _lower(self, characters: tf.Tensor) -> list[tf.Tensor]:
        ids, mask = self._tokens.ids_and_mask(characters)
        outputs = [self.bert.embed(ids)]
        for number in range(self._config.frozen_layers):
            outputs.append(self.bert.layer(number, outputs[-1], mask))
        return outputs

    def _upper(self, states: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        states = tf.concat([tf.tile(self._markers, [tf.shape(mask)[0], 1, 1]), states], 1)
        mask = tf.pad(mask, [[0, 0], [2, 0]], constant_values=True)
        each = len(self.bert.product_shapes)
        for number in range(self._config.adapted_layers):
            adapters = self.adapters[number * each : (number + 1) * each]
            states = self.bert.layer(self._config.frozen_layers + number, states, mask, adapters)
        return states[:, 2:]
