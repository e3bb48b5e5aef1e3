from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from keras_zhparse.layers.gathering import gather_once
from keras_zhparse.layers.lstm_cell import activated, lstm_update
from keras_zhparse.layers.lstm_inference import Direction, both_ways


@keras.saving.register_keras_serializable("keras_zhparse")
class BiLSTM(keras.layers.Layer):
    """[B, T, width] and lengths [B] -> [B, T, 2 units]; steps past a row's length hold junk.

    Keras's LSTM bakes a cuDNN op into a graph traced near a GPU, which a CPU server cannot run.
    """

    def __init__(self, width: int, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.kernels, self.recurrent_kernels = (
            [
                self.add_weight((rows, 4 * units), keras.initializers.RandomNormal(0, rows**-0.5))
                for _ in range(2)
            ]
            for rows in (width, units)
        )
        self.biases = [self.add_weight((4 * units,), "zeros") for _ in range(2)]
        self.built = True

    def call(self, inputs: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        lengths, time = tf.maximum(lengths, 1), tf.shape(inputs)[1]
        # Most of the work is the inputs' projection, so padding is left out of it.
        real = tf.where(tf.reshape(tf.sequence_mask(lengths, time), [-1]))[:, 0]
        packed = tf.gather(tf.reshape(inputs, [-1, inputs.shape[2]]), real)
        stops, steps = tf.cumsum(lengths), tf.minimum(tf.range(time)[:, None], lengths - 1)
        rows, places = (tf.cast(real, tf.int32) // time, tf.cast(real, tf.int32) % time)
        batch, mirrored = tf.size(lengths), tf.gather(lengths, rows) - 1 - places
        forward = self._run(packed, stops - lengths + steps, places * batch + rows, 0)
        backward = self._run(packed, stops - 1 - steps, mirrored * batch + rows, 1)
        backward = tf.reverse_sequence(backward, lengths, seq_axis=0, batch_axis=1)
        return tf.transpose(tf.concat([forward, backward], -1), [1, 0, 2])

    def infer(self, inputs: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The same, and quicker, where no gradient is needed."""
        weights = zip(self.kernels, self.recurrent_kernels, self.biases, strict=True)
        sides = [Direction(*(tf.convert_to_tensor(w.value) for w in side)) for side in weights]
        return both_ways(inputs, tf.maximum(lengths, 1), sides)

    def _run(self, packed: tf.Tensor, order: tf.Tensor, cells: tf.Tensor, side: int) -> tf.Tensor:
        """`order` [T, B] names the row of `packed` that each step reads, and `cells` each row's
        place in the flattened `order`."""
        gates = tf.nn.bias_add(tf.matmul(packed, self.kernels[side].value), self.biases[side].value)
        recurrent = tf.convert_to_tensor(self.recurrent_kernels[side].value)
        return _recurrence(gather_once(gates, order, cells), recurrent)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"width": self.kernels[0].shape[0], "units": self.units}


@tf.custom_gradient
def _recurrence(inputs: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Callable[..., Any]]:
    """The inputs' share of the gates [T, B, 4 units] -> h [T, B, units].

    The gradient is written out so that only the true recurrence runs step by step; the kernel's
    gradient is then one large product, not a small one and a sum at every step.
    """
    time, units = tf.shape(inputs)[0], kernel.shape[0]
    zeros = tf.zeros([tf.shape(inputs)[1], units])

    def step(t: tf.Tensor, h: tf.Tensor, c: tf.Tensor, kept: list[tf.TensorArray]) -> tuple:
        gates = inputs[t] + tf.matmul(h, kernel)
        h, c = lstm_update(gates, c)
        return t + 1, h, c, [a.write(t, x) for a, x in zip(kept, (h, c, gates), strict=True)]

    arrays = [tf.TensorArray(tf.float32, time) for _ in range(3)]
    *_, arrays = tf.while_loop(lambda t, *_: t < time, step, (0, zeros, zeros, arrays))
    outputs = arrays[0].stack()

    def gradient(from_above: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        transposed = tf.transpose(kernel)

        def step_back(t: tf.Tensor, dh: tf.Tensor, dc: tf.Tensor, kept: tf.TensorArray) -> tuple:
            i, f, o, candidate = activated(arrays[2].read(t))
            squashed = tf.tanh(arrays[1].read(t))
            c_before = arrays[1].read(tf.maximum(t - 1, 0)) * tf.cast(t > 0, tf.float32)
            dh += from_above[t]
            dc += tf.raw_ops.TanhGrad(y=squashed, dy=dh * o)
            parts = [
                tf.raw_ops.SigmoidGrad(y=i, dy=dc * candidate),
                tf.raw_ops.SigmoidGrad(y=f, dy=dc * c_before),
                tf.raw_ops.SigmoidGrad(y=o, dy=dh * squashed),
                tf.raw_ops.TanhGrad(y=candidate, dy=dc * i),
            ]
            d_gates = tf.concat(parts, -1)
            return t - 1, tf.matmul(d_gates, transposed), dc * f, kept.write(t, d_gates)

        start = (time - 1, zeros, zeros, tf.TensorArray(tf.float32, time))
        d_inputs = tf.while_loop(lambda t, *_: t >= 0, step_back, start)[-1].stack()
        before, after = (
            tf.reshape(outputs[:-1], [-1, units]),
            tf.reshape(d_inputs[1:], [-1, 4 * units]),
        )
        return d_inputs, tf.matmul(before, after, transpose_a=True)

    return outputs, gradient
