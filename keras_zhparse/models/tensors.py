"""Small tensor operations that several systems share. B rows, n characters."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.tasks.labels import Labels

IMPOSSIBLE = -1e9


def same_spans(
    starts: tf.Tensor, ends: tf.Tensor, others: tf.Tensor, stops: tf.Tensor
) -> tf.Tensor:
    """[B, S] and [B, P] -> [B, S, P]"""
    same_start = tf.equal(starts[:, :, None], others[:, None])
    return same_start & tf.equal(ends[:, :, None], stops[:, None])


def starts_of(ends: tf.Tensor) -> tf.Tensor:
    return tf.where(ends > 0, tf.pad(ends, [[0, 0], [1, 0]])[:, :-1], 0)


def pick(values: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
    """Each row's own `positions` [B, ...] out of `values` [B, n, ...]."""
    batch, length = tf.shape(values)[0], tf.shape(values)[1]
    rows = tf.reshape(tf.range(batch) * length, [-1] + [1] * (positions.shape.rank - 1))
    flat = tf.reshape(values, [-1, *values.shape[2:]])
    return tf.gather(flat, rows + positions)


def word_ends(is_last: tf.Tensor) -> tf.Tensor:
    """bool [B, n], true on each word's last character -> Words.ends."""
    seen = tf.cumsum(tf.cast(is_last, tf.int32), 1)
    counts = seen[:, -1:]
    numbers = tf.range(tf.reduce_max(counts))[None] + tf.ones_like(counts)
    return tf.where(numbers <= counts, tf.searchsorted(seen, numbers) + 1, 0)


def tag_penalties(tag_names: tf.Tensor, labels: Labels) -> tf.Tensor:
    """[..., tags]: rules out each tag pair that lacks the name that the dictionary asks for."""
    allowed = [[True] * len(labels.tags)]
    allowed += [[name in pair for pair in labels.tags] for name in labels.tag_names]
    return tf.gather(np.where(allowed, 0, IMPOSSIBLE).astype(np.float32), tag_names)


def best_tags(logits: tf.Tensor, tag_names: tf.Tensor, labels: Labels) -> tf.Tensor:
    return best(logits + tag_penalties(tag_names, labels))


def best(logits: tf.Tensor) -> tf.Tensor:
    return tf.argmax(logits, -1, output_type=tf.int32)


def cross_entropy(logits: tf.Tensor, labels: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    """[B, T, classes] -> [B], summed over the labelled steps within `mask`."""
    counted = mask & (labels >= 0)
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.where(counted, labels, 0), logits)
    return tf.reduce_sum(tf.where(counted, losses, 0.0), 1)


def time_dropout(rate: float) -> keras.layers.Dropout:
    """Dropout on [B, T, width] that drops the same channels at every step."""
    return keras.layers.Dropout(rate, noise_shape=(None, 1, None))


def windows(vectors: tf.Tensor, lengths: tf.Tensor, offsets: Sequence[int]) -> tf.Tensor:
    """[B, n, width] -> the vectors at these offsets side by side, with zeros outside the row.

    One gather is far quicker than pads and slices, above all in the gradient.
    """
    batch, length, width = tf.shape(vectors)[0], tf.shape(vectors)[1], vectors.shape[2]
    positions = tf.range(length)[:, None] + offsets
    inside = (positions >= 0) & (positions < lengths[:, None, None])
    rows = tf.where(inside, 1 + tf.range(batch)[:, None, None] * length + positions, 0)
    flat = tf.pad(tf.reshape(vectors, [-1, width]), [[1, 0], [0, 0]])
    return tf.reshape(tf.gather(flat, rows), [batch, length, len(offsets) * width])


def centred_windows(vectors: tf.Tensor, lengths: tf.Tensor, size: int) -> tf.Tensor:
    return windows(vectors, lengths, [offset - size // 2 for offset in range(size)])
