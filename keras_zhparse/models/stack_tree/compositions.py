"""The three ways to merge subtrees that Liu et al. 2018 compare with theirs, in Table 1.

A subtree is [B, width]; its first `units` numbers are what the stack's LSTM reads. `distance` [B]
runs from the head word to the dependent word, in characters.
"""

import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.lstm_cell import lstm_update

_EMBEDDING_SIZE = 32
_FARTHEST = 16


class Composition(keras.layers.Layer):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.units = self.width = units
        self.built = True

    def leaf(self, word: tf.Tensor) -> tf.Tensor:
        return word

    def merge(self, head: tf.Tensor, dependent: tf.Tensor, distance: tf.Tensor) -> tf.Tensor:
        raise NotImplementedError


class RecursiveComposition(Composition):
    """The Stack LSTM's own (Dyer et al. 2015), with the arc's direction for its relation."""

    def __init__(self, units: int) -> None:
        super().__init__(units)
        self.parent = Affine(2 * units + 1, units)

    def merge(self, head: tf.Tensor, dependent: tf.Tensor, distance: tf.Tensor) -> tf.Tensor:
        direction = tf.cast(tf.sign(distance), tf.float32)[:, None]
        return tf.tanh(self.parent(tf.concat([head, dependent, direction], -1)))


class BiLSTMComposition(Composition):
    """Two LSTMs read the pair in opposite orders, from a state that the arc's direction picks
    (after Dyer et al. 2016)."""

    def __init__(self, units: int) -> None:
        super().__init__(units)
        half = -(-units // 2)
        self.first_states = self.add_weight((2, 4 * half), "random_normal")
        self.gates = [Affine(units + half, 4 * half) for _ in range(2)]
        self.parent = Affine(2 * half, units)

    def merge(self, head: tf.Tensor, dependent: tf.Tensor, distance: tf.Tensor) -> tf.Tensor:
        leftward = distance[:, None] < 0
        pair = [tf.where(leftward, dependent, head), tf.where(leftward, head, dependent)]
        states = tf.where(leftward, *tf.unstack(self.first_states.value))
        finals = []
        for gates, state, order in zip(self.gates, tf.split(states, 2, 1), (1, -1), strict=True):
            h, c = tf.split(state, 2, 1)
            for child in pair[::order]:
                h, c = lstm_update(gates(tf.concat([child, h], -1)), c)
            finals.append(h)
        return tf.tanh(self.parent(tf.concat(finals, -1)))


class ConvolutionComposition(Composition):
    """A filter sees the head word, one child's subtree and their distance, and the subtree is the
    maximum over its children (Zhu et al. 2015). It is kept as [vector, maximum, head word]."""

    def __init__(self, units: int) -> None:
        super().__init__(units)
        self.width = 3 * units
        self.distances = Affine(2 * _FARTHEST + 1, _EMBEDDING_SIZE)
        self.filter = Affine(2 * units + _EMBEDDING_SIZE, units)

    def leaf(self, word: tf.Tensor) -> tf.Tensor:
        return tf.concat([word, -tf.ones_like(word), word], -1)  # tanh is never below -1

    def merge(self, head: tf.Tensor, dependent: tf.Tensor, distance: tf.Tensor) -> tf.Tensor:
        _, pooled, word = tf.split(head, 3, -1)
        clipped = tf.clip_by_value(distance, -_FARTHEST, _FARTHEST) + _FARTHEST
        how_far = self.distances(tf.one_hot(clipped, 2 * _FARTHEST + 1))
        inputs = tf.concat([word, dependent[:, : self.units], how_far], -1)
        pooled = tf.maximum(pooled, tf.tanh(self.filter(inputs)))
        return tf.concat([pooled, pooled, word], -1)


COMPOSITIONS = {
    "recursive": RecursiveComposition,
    "bilstm": BiLSTMComposition,
    "rcnn": ConvolutionComposition,
}
