import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.embedding import Select, Substrings, ending_here

_SIZE = 8


class WordListMatches(keras.layers.Layer):
    """A vector for each character, from the listed words of each length that start or end at it.

    Words that training never met share it with those that it did.
    """

    def __init__(self, lists: int, longest: int, width: int) -> None:
        super().__init__()
        self.table = self.add_weight((lists + 1, _SIZE), keras.initializers.RandomNormal(0, 1))
        self.project = Affine(2 * (longest - 1) * _SIZE, width, "zeros")
        self.built = True

    def encode(self, substrings: Substrings, select: Select = tf.identity) -> tf.Tensor:
        starting = tf.unstack(substrings.kinds, axis=2)[1:]
        kinds = select(tf.stack([*starting, *ending_here(starting)], 2))
        shape = [tf.shape(kinds)[0], tf.shape(kinds)[1], kinds.shape[2] * _SIZE]
        return self.project(tf.reshape(tf.gather(self.table.value, kinds), shape))
