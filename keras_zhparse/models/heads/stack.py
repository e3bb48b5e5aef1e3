"""The Stack-Tree LSTM (Liu et al. 2018, section 3.2), for a whole batch at once."""

import keras
import tensorflow as tf

from keras_zhparse.decoding.transitions import APPEND, REDUCE_LEFT, SHIFT
from keras_zhparse.layers import StackTreeLSTMCell
from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.bilstm import lstm_update

# Empty items under each stack, so that the top three can always be read.
FLOOR = 3


def top_indices(depth: tf.Tensor, capacity: tf.Tensor) -> tf.Tensor:
    """[B] -> [B, 3]: where s2, s1 and s0 lie when all stacks share one flat tensor."""
    return (tf.range(tf.size(depth)) * capacity + depth)[:, None] + tf.range(FLOOR)


def depth_after(action: tf.Tensor, depth: tf.Tensor) -> tf.Tensor:
    return tf.maximum(depth + tf.gather([1, 0, -1, -1], action), 0)


class StackTreeLSTM(keras.layers.Layer):
    """An item is `[h, c]`. Each action writes exactly one item: the new top."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.units = units
        self.word_gates = Affine(units, 4 * units)
        self.state_gates = Affine(units, 4 * units)
        self.composition = StackTreeLSTMCell(units)
        self.composition.build()
        self.built = True

    def new_top(self, action: tf.Tensor, word_gates: tf.Tensor, top: tf.Tensor) -> tf.Tensor:
        """`top` is [B, 3, 2 units]; `word_gates` belongs to the word being shifted or grown."""
        s2, s1, s0 = tf.unstack(top, FLOOR, axis=1)
        action = action[:, None]
        h, c = tf.split(tf.where(tf.equal(action, SHIFT), s0, s1), 2, axis=-1)
        pushed = lstm_update(word_gates + self.state_gates(h), c)

        leftward = tf.equal(action, REDUCE_LEFT)
        head, dependent = tf.where(leftward, s0, s1), tf.where(leftward, s1, s0)
        parts = [*tf.split(head, 2, axis=-1), *tf.split(dependent, 2, axis=-1), s2[:, : self.units]]
        merged = self.composition(parts)
        return tf.where(action <= APPEND, tf.concat(pushed, -1), tf.concat(merged, -1))

    def replay(self, actions: tf.Tensor, depths: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
        """With known actions [B, T], the top's h before each: [B, T, units]."""
        batch, time = tf.shape(actions)[0], tf.shape(actions)[1]
        capacity = tf.reduce_max(depths) + FLOOR + 1
        gates = tf.TensorArray(tf.float32, time).unstack(
            self.word_gates(tf.transpose(words, [1, 0, 2]))
        )

        def step(t: tf.Tensor, items: tf.Tensor, tops: tf.TensorArray) -> tuple:
            action, depth = actions[:, t], depths[:, t]
            top = tf.gather_nd(items, top_indices(depth, capacity)[:, :, None])
            item = self.new_top(action, gates.read(t), top)
            written = top_indices(depth_after(action, depth), capacity)[:, -1:]
            items = tf.tensor_scatter_nd_update(items, written, item)
            return t + 1, items, tops.write(t, top[:, -1, : self.units])

        empty = tf.zeros([batch * capacity, 2 * self.units])
        start = (0, empty, tf.TensorArray(tf.float32, time))
        _, _, tops = tf.while_loop(lambda t, *_: t < time, step, start)
        return tf.transpose(tops.stack(), [1, 0, 2])
