from typing import Any

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("keras_zhparse")
class Affine(keras.layers.Layer):
    """A dense layer that is built at once, and folds leading axes into one matrix product.

    Keras's Dense on three axes is a batched product, whose gradient makes a kernel for each row.
    """

    groups = 1  # where its outputs are labels, the runs of one unit for each

    def __init__(
        self, width: int, units: int, initializer: Any = "glorot_uniform", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._initializer = initializer
        self.kernel = self.add_weight((width, units), initializer, name="kernel")
        self.bias = self.add_weight((units,), "zeros", name="bias")
        self.built = True

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        width, units = self.kernel.shape
        flat = tf.matmul(tf.reshape(inputs, [-1, width]), self.kernel.value)
        outputs = tf.nn.bias_add(flat, self.bias.value)
        if inputs.shape.rank == 2:
            return outputs
        outputs = tf.reshape(outputs, tf.concat([tf.shape(inputs)[:-1], [units]], 0))
        outputs.set_shape([*inputs.shape[:-1], units])
        return outputs

    def get_config(self) -> dict[str, Any]:
        width, units = self.kernel.shape
        initializer = keras.initializers.serialize(keras.initializers.get(self._initializer))
        return super().get_config() | {"width": width, "units": units, "initializer": initializer}
