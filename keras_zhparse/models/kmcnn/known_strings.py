"""The vectors of known substrings, for a parser that is given no words."""

import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import EmbeddingConfig
from keras_zhparse.models.contracts import Features, Nodes
from keras_zhparse.models.embedding import ending_here
from keras_zhparse.text.lexicon import UNKNOWN


class KnownStrings(keras.layers.Layer):
    """All unknown strings share one vector, so the network can tell that a string is known."""

    def __init__(self, config: EmbeddingConfig) -> None:
        super().__init__()
        self.size, self.longest = config.size, config.longest
        self.summary = Affine((2 * config.longest - 1) * config.size, config.size)
        self.built = True

    def widen_characters(self, features: Features) -> tf.Tensor:
        """Each character's vector, then `size` more from the strings that start or end with it."""
        starting = tf.unstack(features.substrings.ids, axis=2)
        strings = features.substrings.lookup(tf.stack(starting + ending_here(starting[1:]), 2))
        shape = [tf.shape(strings)[0], tf.shape(strings)[1], self.summary.kernel.shape[0]]
        return tf.concat([features.vectors, self.summary(tf.reshape(strings, shape))], -1)

    def widen_nodes(self, features: Features, nodes: Nodes) -> tf.Tensor:
        """Each node's hidden vector, then that of its own string."""
        ids, widths = features.substrings.ids, nodes.ends - nodes.starts
        cells = nodes.starts * self.longest + tf.clip_by_value(widths, 1, self.longest) - 1
        own = nodes.pick(tf.reshape(ids, [tf.shape(ids)[0], -1]), cells)
        own = features.substrings.lookup(tf.where(widths <= self.longest, own, UNKNOWN))
        return tf.concat([nodes.hidden, own], -1)
