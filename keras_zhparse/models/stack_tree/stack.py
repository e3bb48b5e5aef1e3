"""The subtree feature layer (Liu et al. 2018, section 3.2), for a whole batch at once."""

import keras
import tensorflow as tf

from keras_zhparse.decoding.transitions import APPEND, REDUCE_LEFT, SHIFT, Step
from keras_zhparse.layers import StackTreeLSTMCell
from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.lstm_cell import lstm_update
from keras_zhparse.models.stack_tree.compositions import Composition

# Empty items under each stack, so that the top three can always be read.
FLOOR = 3


def top_indices(depth: tf.Tensor, capacity: tf.Tensor) -> tf.Tensor:
    """[B] -> [B, 3]: where s2, s1 and s0 lie when all stacks share one flat tensor."""
    return (tf.range(tf.size(depth)) * capacity + depth)[:, None] + tf.range(FLOOR)


def depth_after(action: tf.Tensor, depth: tf.Tensor) -> tf.Tensor:
    return tf.maximum(depth + tf.gather([1, 0, -1, -1], action), 0)


class Stack(keras.layers.Layer):
    """An item is `width` numbers, of which the first `units` are its h. Each action writes exactly
    one item: the new top."""

    units: int
    width: int

    def prepare(self, words: tf.Tensor) -> tf.Tensor:
        """The work on words [..., units] that needs no item."""
        return words

    def new_top(
        self, action: tf.Tensor, word: tf.Tensor, top: tf.Tensor, distance: tf.Tensor
    ) -> tf.Tensor:
        """`word` is the prepared word being shifted or grown, `top` is [B, 3, width], and
        `distance` runs from the head word of s1 to that of s0."""
        raise NotImplementedError

    def replay(self, steps: Step[tf.Tensor], words: tf.Tensor) -> tf.Tensor:
        """With known steps [B, T], the top's h before each: [B, T, units]."""
        batch, time = tf.shape(words)[0], tf.shape(words)[1]
        capacity = tf.reduce_max(steps.depth) + FLOOR + 1
        distances = steps.s0 - steps.s1
        prepared = self.prepare(tf.transpose(words, [1, 0, 2]))
        prepared = tf.TensorArray(tf.float32, time).unstack(prepared)

        def step(t: tf.Tensor, items: tf.Tensor, tops: tf.TensorArray) -> tuple:
            action, depth = steps.action[:, t], steps.depth[:, t]
            top = tf.gather_nd(items, top_indices(depth, capacity)[:, :, None])
            item = self.new_top(action, prepared.read(t), top, distances[:, t])
            written = top_indices(depth_after(action, depth), capacity)[:, -1:]
            items = tf.tensor_scatter_nd_update(items, written, item)
            return t + 1, items, tops.write(t, top[:, -1, : self.units])

        start = (0, tf.zeros([batch * capacity, self.width]), tf.TensorArray(tf.float32, time))
        _, _, tops = tf.while_loop(lambda t, *_: t < time, step, start)
        return tf.transpose(tops.stack(), [1, 0, 2])


class StackTreeLSTM(Stack):
    """An item is `[h, c]`. A word goes through an LSTM cell, a reduction through a tree cell."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.units, self.width = units, 2 * units
        self.word_gates = Affine(units, 4 * units)
        self.state_gates = Affine(units, 4 * units)
        self.composition = StackTreeLSTMCell(units)
        self.composition.build()
        self.built = True

    def prepare(self, words: tf.Tensor) -> tf.Tensor:
        return self.word_gates(words)

    def new_top(
        self, action: tf.Tensor, word: tf.Tensor, top: tf.Tensor, distance: tf.Tensor
    ) -> tf.Tensor:
        s2, s1, s0 = tf.unstack(top, FLOOR, axis=1)
        action = action[:, None]
        h, c = tf.split(tf.where(tf.equal(action, SHIFT), s0, s1), 2, axis=-1)
        pushed = lstm_update(word + self.state_gates(h), c)

        leftward = tf.equal(action, REDUCE_LEFT)
        head, dependent = tf.where(leftward, s0, s1), tf.where(leftward, s1, s0)
        parts = [*tf.split(head, 2, axis=-1), *tf.split(dependent, 2, axis=-1), s2[:, : self.units]]
        merged = self.composition(parts)
        return tf.where(action <= APPEND, tf.concat(pushed, -1), tf.concat(merged, -1))


class StackLSTM(Stack):
    """An item is `[h, c, subtree]`. A reduction pops two subtrees and pushes their composition
    through the same LSTM cell as a word (Dyer et al. 2015)."""

    def __init__(self, composition: Composition) -> None:
        super().__init__()
        self.units = units = composition.units
        self.width = 2 * units + composition.width
        self.composition = composition
        self.gates = Affine(2 * units, 4 * units)
        self.built = True

    def new_top(
        self, action: tf.Tensor, word: tf.Tensor, top: tf.Tensor, distance: tf.Tensor
    ) -> tf.Tensor:
        states, subtrees = tf.split(top, [2 * self.units, self.composition.width], -1)
        _, s1, s0 = tf.unstack(subtrees, FLOOR, axis=1)
        leftward = tf.equal(action, REDUCE_LEFT)
        head, dependent = (tf.where(leftward[:, None], *pair) for pair in ((s0, s1), (s1, s0)))
        merged = self.composition.merge(head, dependent, tf.where(leftward, -distance, distance))
        action = action[:, None]
        subtree = tf.where(action <= APPEND, self.composition.leaf(word), merged)
        s2, s1, s0 = tf.unstack(states, FLOOR, axis=1)
        under = tf.where(action > APPEND, s2, tf.where(tf.equal(action, SHIFT), s0, s1))
        h, c = tf.split(under, 2, axis=-1)
        pushed = lstm_update(self.gates(tf.concat([subtree[:, : self.units], h], -1)), c)
        return tf.concat([*pushed, subtree], -1)
