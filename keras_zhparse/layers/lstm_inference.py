"""A BiLSTM's forward pass alone, in the two forms that are quickest on a CPU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_zhparse.layers.lstm_cell import FORGET_BIAS, lstm_update

# Up to this many rows, starting each step's ops costs more than padding wastes.
FEW_ROWS = 16


class Direction(NamedTuple):
    kernel: tf.Tensor  # [width, 4 units]
    recurrent_kernel: tf.Tensor  # [units, 4 units]
    bias: tf.Tensor


def both_ways(inputs: tf.Tensor, lengths: tf.Tensor, sides: Sequence[Direction]) -> tf.Tensor:
    """[B, T, width] and lengths of at least 1 -> [B, T, 2 units]."""
    outputs = tf.cond(
        tf.size(lengths) <= FEW_ROWS,
        lambda: _fused(inputs, lengths, sides),
        lambda: _packed(inputs, lengths, sides),
    )
    outputs.set_shape([None, None, 2 * sides[0].recurrent_kernel.shape[0]])
    return outputs


def _for_block_lstm(side: Direction) -> list[tf.Tensor]:
    """One kernel and a bias, with the gates in the op's order. Constant weights are reordered now,
    since Grappler would leave that to every call."""
    known = [tf.get_static_value(weights) for weights in side]
    ops, (*kernels, bias) = (tf, side) if any(each is None for each in known) else (np, known)
    by_gate = (ops.split(each, 4, axis=-1) for each in (ops.concat(kernels, axis=0), bias))
    return [ops.concat([i, candidate, f, o], axis=-1) for i, f, o, candidate in by_gate]


def _fused(inputs: tf.Tensor, lengths: tf.Tensor, sides: Sequence[Direction]) -> tf.Tensor:
    """One op for each direction."""
    units = sides[0].recurrent_kernel.shape[0]
    zeros, no_peephole = tf.zeros([tf.size(lengths), units]), tf.zeros([units])

    def run(steps: tf.Tensor, side: Direction) -> tf.Tensor:
        kernel, bias = _for_block_lstm(side)
        return tf.raw_ops.BlockLSTM(
            seq_len_max=tf.cast(tf.shape(steps)[0], tf.int64),
            x=steps,
            cs_prev=zeros,
            h_prev=zeros,
            w=kernel,
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            b=bias,
            forget_bias=FORGET_BIAS,
            cell_clip=-1.0,
        ).h

    def reverse(steps: tf.Tensor) -> tf.Tensor:
        return tf.reverse_sequence(steps, lengths, seq_axis=0, batch_axis=1)

    steps = tf.transpose(inputs, [1, 0, 2])
    outputs = [run(steps, sides[0]), reverse(run(reverse(steps), sides[1]))]
    return tf.transpose(tf.concat(outputs, -1), [1, 0, 2])


def _packed(inputs: tf.Tensor, lengths: tf.Tensor, sides: Sequence[Direction]) -> tf.Tensor:
    """With the longest rows first, each step takes only the leading rows that still run."""
    batch, time = tf.shape(inputs)[0], tf.shape(inputs)[1]
    sorted_lengths, order = tf.math.top_k(lengths, batch)
    steps = tf.range(time)[:, None]
    running = steps < sorted_lengths  # [T, B]
    counts, real = tf.reduce_sum(tf.cast(running, tf.int32), 1), tf.where(running)
    flat = tf.reshape(inputs, [-1, inputs.shape[2]])
    outputs = [
        _recur(tf.gather(flat, tf.gather_nd(order * time + positions, real)), counts, side)
        for positions, side in zip((steps, sorted_lengths - 1 - steps), sides, strict=True)
    ]
    # Each position's row among the forward outputs, and among the backward ones after them.
    ranks, firsts = tf.math.invert_permutation(order)[:, None], tf.cumsum(counts, exclusive=True)
    last = lengths[:, None] - 1
    positions = tf.minimum(tf.range(time), last)
    forward = tf.gather(firsts, positions) + ranks
    backward = tf.gather(firsts, last - positions) + ranks + tf.shape(real)[0]
    both = tf.gather(tf.concat(outputs, 0), tf.stack([forward, backward], -1))
    return tf.reshape(both, [batch, time, 2 * both.shape[-1]])


def _recur(inputs: tf.Tensor, counts: tf.Tensor, side: Direction) -> tf.Tensor:
    """[N, width] -> [N, units], where step t has the next `counts[t]` rows."""
    projected = tf.nn.bias_add(tf.matmul(inputs, side.kernel), side.bias)
    time, units = tf.size(counts), side.recurrent_kernel.shape[0]

    def step(
        t: tf.Tensor, at: tf.Tensor, h: tf.Tensor, c: tf.Tensor, kept: tf.TensorArray
    ) -> tuple:
        count = counts[t]
        gates = tf.matmul(h[:count], side.recurrent_kernel) + projected[at : at + count]
        h, c = lstm_update(gates, c[:count])
        return t + 1, at + count, h, c, kept.write(t, h)

    zeros, scalar, state = tf.zeros([counts[0], units]), *map(tf.TensorShape, ([], [None, units]))
    kept = tf.TensorArray(tf.float32, time, infer_shape=False, element_shape=state)
    shapes = (scalar, scalar, state, state, tf.TensorShape(None))
    *_, kept = tf.while_loop(lambda t, *_: t < time, step, (0, 0, zeros, zeros, kept), shapes)
    return tf.reshape(kept.concat(), [-1, units])
