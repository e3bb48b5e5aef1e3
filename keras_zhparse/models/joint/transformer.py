"""BERT's arithmetic, over weights that are never trained."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from keras_zhparse.models.joint.bert_files import PARTS
from keras_zhparse.models.tensors import IMPOSSIBLE

Adapter = Callable[[tf.Tensor], tf.Tensor]


class Transformer:
    def __init__(self, heads: int, arrays: Sequence[Any]) -> None:
        """`arrays` are constants or variables, in the order of `BertFiles.arrays`."""
        pairs = list(zip(arrays[::2], arrays[1::2], strict=True))
        (self._words, self._positions), self._norm = pairs[:2]
        layers = [pairs[at : at + len(PARTS)] for at in range(2, len(pairs), len(PARTS))]
        self._products = [[layer[at] for at in (0, 1, 3, 4)] for layer in layers]
        self._norms = [(layer[2], layer[5]) for layer in layers]
        self.width, self.depth, self._heads = self._words.shape[1], len(layers), heads
        self.product_shapes = [tuple(kernel.shape) for kernel, _ in self._products[0]]

    def embed(self, ids: tf.Tensor) -> tf.Tensor:
        states = tf.gather(self._words, ids) + self._positions[: tf.shape(ids)[1]]
        return _normalised(states, *self._norm)

    def layer(
        self, number: int, states: tf.Tensor, mask: tf.Tensor, adapters: Sequence[Adapter] = ()
    ) -> tf.Tensor:
        """[B, T, width]. Each of the four `adapters` adds to one of the layer's products."""

        def product(which: int, inputs: tf.Tensor) -> tf.Tensor:
            kernel, bias = self._products[number][which]
            outputs = tf.nn.bias_add(tf.matmul(inputs, kernel), bias)
            return outputs + adapters[which](inputs) if adapters else outputs

        batch, time, size = tf.shape(mask)[0], tf.shape(mask)[1], self.width // self._heads
        flat = tf.reshape(states, [-1, self.width])
        parts = tf.reshape(product(0, flat), [batch, time, 3, self._heads, size])
        queries, keys, values = tf.unstack(tf.transpose(parts, [2, 0, 3, 1, 4]), 3)
        scores = tf.matmul(queries * size**-0.5, keys, transpose_b=True)
        attention = tf.nn.softmax(scores + tf.where(mask, 0.0, IMPOSSIBLE)[:, None, None])
        context = tf.transpose(tf.matmul(attention, values), [0, 2, 1, 3])
        first_norm, second_norm = self._norms[number]
        flat = _normalised(flat + product(1, tf.reshape(context, [-1, self.width])), *first_norm)
        flat = _normalised(flat + product(3, _gelu(product(2, flat))), *second_norm)
        return tf.reshape(flat, [batch, time, self.width])


def _normalised(states: tf.Tensor, scale: tf.Tensor, offset: tf.Tensor) -> tf.Tensor:
    centred = states - tf.reduce_mean(states, -1, keepdims=True)
    variance = tf.reduce_mean(tf.square(centred), -1, keepdims=True)
    return centred * tf.math.rsqrt(variance + 1e-12) * scale + offset


def _gelu(inputs: tf.Tensor) -> tf.Tensor:
    """The tanh approximation, in fewer passes over its inputs."""
    return inputs * tf.sigmoid(inputs * (1.5957691 + 0.0713548 * tf.square(inputs)))
