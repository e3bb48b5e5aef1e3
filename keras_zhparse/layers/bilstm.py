from typing import Any

import keras
import tensorflow as tf


def lstm_update(gates: tf.Tensor, c: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    i, f, o, candidate = tf.split(gates, 4, axis=-1)
    # The 1 starts the forget gate open.
    c = tf.sigmoid(f + 1.0) * c + tf.sigmoid(i) * tf.tanh(candidate)
    return tf.sigmoid(o) * tf.tanh(c), c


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
        def reverse(steps: tf.Tensor) -> tf.Tensor:
            return tf.reverse_sequence(steps, lengths, seq_axis=0, batch_axis=1)

        steps = tf.transpose(inputs, [1, 0, 2])
        forward, backward = self._run([steps, reverse(steps)])
        return tf.transpose(tf.concat([forward, reverse(backward)], -1), [1, 0, 2])

    def _run(self, directions: list[tf.Tensor]) -> list[tf.Tensor]:
        """Both directions share one loop, so that they can run side by side."""
        time, batch, _ = tf.unstack(tf.shape(directions[0]), 3)
        projected = []
        for steps, kernel, bias in zip(directions, self.kernels, self.biases, strict=True):
            flat = tf.matmul(tf.reshape(steps, [-1, kernel.shape[0]]), kernel.value)
            gates = tf.reshape(tf.nn.bias_add(flat, bias.value), [time, batch, 4 * self.units])
            projected.append(tf.TensorArray(tf.float32, time).unstack(gates))
        recurrent = [tf.convert_to_tensor(kernel.value) for kernel in self.recurrent_kernels]

        def step(t: tf.Tensor, states: list[Any]) -> tuple[tf.Tensor, list[Any]]:
            updated = []
            for gates, kernel, (h, c, outputs) in zip(projected, recurrent, states, strict=True):
                h, c = lstm_update(gates.read(t) + tf.matmul(h, kernel), c)
                updated.append((h, c, outputs.write(t, h)))
            return t + 1, updated

        zeros = tf.zeros([batch, self.units])
        start = [(zeros, zeros, tf.TensorArray(tf.float32, time)) for _ in directions]
        _, states = tf.while_loop(lambda t, _: t < time, step, (0, start))
        return [outputs.stack() for _, _, outputs in states]
