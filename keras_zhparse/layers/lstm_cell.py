"""One step of an LSTM. The gates lie side by side as input, forget, output and candidate."""

import tensorflow as tf

FORGET_BIAS = 1.0  # it starts the forget gate open


def activated(gates: tf.Tensor) -> tuple[tf.Tensor, ...]:
    i, f, o, candidate = tf.split(gates, 4, axis=-1)
    return tf.sigmoid(i), tf.sigmoid(f + FORGET_BIAS), tf.sigmoid(o), tf.tanh(candidate)


def lstm_update(gates: tf.Tensor, c: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    i, f, o, candidate = activated(gates)
    c = f * c + i * candidate
    return o * tf.tanh(c), c
