from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from keras_zhparse.layers.checks import positive


@keras.saving.register_keras_serializable("keras_zhparse")
class StackTreeLSTMCell(keras.layers.Layer):
    """Merges a head and its dependent into one stack item (Liu et al. 2018, equations 1 to 3).

    Takes `[h_head, c_head, h_dep, c_dep, h_previous]`, each [batch, units], where `h_previous`
    is the item under those two, and returns `(h, c)`. The weights are `kernel[3 units, 5 units]`
    and `bias`, with the gates in the order i, f_head, f_dep, o, candidate.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = positive("units", units)

    def build(self, input_shape: Any = None) -> None:
        shape = (3 * self.units, 5 * self.units)
        self.kernel = self.add_weight(shape, "glorot_uniform", name="kernel")
        self.bias = self.add_weight((5 * self.units,), "zeros", name="bias")

    def call(self, inputs: Sequence[Any]) -> tuple[Any, Any]:
        h_head, c_head, h_dep, c_dep, h_previous = inputs
        gates = ops.matmul(ops.concatenate([h_head, h_dep, h_previous], -1), self.kernel)
        i, f_head, f_dep, o, candidate = ops.split(gates + self.bias, 5, axis=-1)
        c = (
            ops.sigmoid(f_head) * c_head
            + ops.sigmoid(f_dep) * c_dep
            + ops.sigmoid(i) * ops.tanh(candidate)
        )
        return ops.sigmoid(o) * ops.tanh(c), c

    def compute_output_shape(self, input_shape: Sequence[Any]) -> tuple[Any, Any]:
        shape = (input_shape[0][0], self.units)
        return shape, shape

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
