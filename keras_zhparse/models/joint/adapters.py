"""Low-rank adapters (Hu et al. 2021) on a BERT that the model names but does not store."""

import keras
import tensorflow as tf

from keras_zhparse.models.config import AdapterConfig
from keras_zhparse.models.joint.bert import BertEncoder
from keras_zhparse.models.joint.bert_files import read_bert
from keras_zhparse.models.joint.matches import WordListMatches
from keras_zhparse.models.joint.transformer import Transformer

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


class AdaptedBertEncoder(BertEncoder):
    """BERT's weights are constants, which Keras does not save."""

    def __init__(self, config: AdapterConfig, longest: int, lists: int) -> None:
        super().__init__(config.width)
        files = read_bert(config.source, config.frozen_layers + config.adapted_layers)
        self.digest = files.digest
        with tf.init_scope():
            bert = Transformer(files.heads, list(map(tf.constant, files.arrays)))
        self._use(config, bert, files.tokens)
        with tf.init_scope():
            # Attention rests on [CLS] and [SEP], whose states hardly vary. Fixed ones keep the
            # frozen output to a vector for each character.
            plain = self._lower(tf.constant([list(map(ord, PLAIN_SENTENCE))]))[-1]
            self._markers = plain.numpy()[:, [0, -1]]
        self.adapters = [
            LowRank(width, units, config.rank)
            for _ in range(config.adapted_layers if config.rank else 0)
            for width, units in bert.product_shapes
        ]
        self.matches = WordListMatches(lists, longest, config.width) if lists else None
        self.built = True

    def _upper(self, states: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        states = tf.concat([tf.tile(self._markers, [tf.shape(mask)[0], 1, 1]), states], 1)
        mask = tf.pad(mask, [[0, 0], [2, 0]], constant_values=True)
        return super()._upper(states, mask)[:, 2:]
