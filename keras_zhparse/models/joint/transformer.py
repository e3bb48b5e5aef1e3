"""BERT's layers as constants, which Keras neither trains nor saves."""

import hashlib
import json
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from keras_zhparse.models.joint.bert_files import BertFiles
from keras_zhparse.models.tensors import IMPOSSIBLE

_ATTENTION = [f"attention.self.{name}" for name in ("query", "key", "value")]
_PRODUCTS = (_ATTENTION, ["attention.output.dense"], ["intermediate.dense"], ["output.dense"])
_NORMS = ("attention.output.LayerNorm", "output.LayerNorm")
Adapter = Callable[[tf.Tensor], tf.Tensor]


class Transformer:
    def __init__(self, files: BertFiles, layers: int) -> None:
        weights = files.weights

        def joined(layer: int, names: Sequence[str]) -> tuple[tf.Tensor, ...]:
            return tuple(
                tf.constant(
                    np.concatenate(
                        [weights[f"encoder.layer.{layer}.{name}.{part}"] for name in names]
                    ).T
                )
                for part in ("weight", "bias")
            )

        words, positions, segments = (
            weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        self.width, self._heads = words.shape[1], files.heads
        self.digest = _digest(files)
        self._sample = hashlib.sha256(words[:256].astype(np.float16).tobytes()).hexdigest()[:16]
        self._words, self._positions = tf.constant(words), tf.constant(positions + segments[0])
        self._norm = [weights[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias")]
        self._products = [[joined(at, names) for names in _PRODUCTS] for at in range(layers)]
        self._norms = [[joined(at, [name]) for name in _NORMS] for at in range(layers)]
        self.product_shapes = [tuple(kernel.shape) for kernel, _ in self._products[0]]

    def has_digest(self, digest: str) -> bool:
        """A model saved by release 0.1 holds the digest of a sample of the embeddings."""
        return digest in (self.digest, self._sample)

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


def _digest(files: BertFiles) -> str:
    """Of all that is used, however the files name and order it."""
    digest = hashlib.sha256(json.dumps([files.heads, files.tokens]).encode())
    for name in sorted(files.weights):
        if name.endswith((".weight", ".bias")):
            digest.update(np.ascontiguousarray(files.weights[name]).data)
    return digest.hexdigest()


def _normalised(states: tf.Tensor, scale: tf.Tensor, offset: tf.Tensor) -> tf.Tensor:
    centred = states - tf.reduce_mean(states, -1, keepdims=True)
    variance = tf.reduce_mean(tf.square(centred), -1, keepdims=True)
    return centred * tf.math.rsqrt(variance + 1e-12) * scale + offset


def _gelu(inputs: tf.Tensor) -> tf.Tensor:
    """The tanh approximation, in fewer passes over its inputs."""
    return inputs * tf.sigmoid(inputs * (1.5957691 + 0.0713548 * tf.square(inputs)))
