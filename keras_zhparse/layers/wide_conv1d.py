from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from keras_zhparse.layers.checks import positive


@keras.saving.register_keras_serializable("keras_zhparse")
class WideConv1D(keras.layers.Layer):
    """Wide convolution (Zheng et al. 2015, equations 2 and 3): every weight reaches every step.

    [batch, time, channels] -> [batch, time + kernel_size - 1, filters]. Masked and out-of-range
    steps count as zeros. An output step is masked, and zero, if its window holds no real step.
    """

    def __init__(
        self,
        filters: int,
        kernel_size: int,
        activation: str | Callable[..., Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.filters = positive("filters", filters)
        self.kernel_size = positive("kernel_size", kernel_size)
        self.activation = keras.activations.get(activation)
        self.input_spec = keras.InputSpec(ndim=3)

    def build(self, input_shape: tuple[Any, ...]) -> None:
        shape = (self.kernel_size, input_shape[-1], self.filters)
        self.kernel = self.add_weight(shape, "glorot_uniform", name="kernel")
        self.bias = self.add_weight((self.filters,), "zeros", name="bias")

    def call(self, inputs: Any, mask: Any = None) -> Any:
        if mask is not None:
            inputs = ops.where(mask[:, :, None], inputs, ops.zeros_like(inputs))
        margin = self.kernel_size - 1
        # A product for each kernel row spends nothing on the zero margins of short spans.
        steps = ops.reshape(inputs, (-1, self.kernel.shape[1]))
        shape = (*ops.shape(inputs)[:2], self.filters)
        total = self.bias
        for row, weights in enumerate(ops.unstack(self.kernel)):
            shares = ops.reshape(ops.matmul(steps, weights), shape)
            total = total + ops.pad(shares, [(0, 0), (margin - row, row), (0, 0)])
        outputs = self.activation(total)
        if mask is None:
            return outputs
        return outputs * ops.cast(self.compute_mask(inputs, mask), outputs.dtype)[:, :, None]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return None
        margin = self.kernel_size - 1
        real = ops.cast(mask, "int32")
        return sum(ops.pad(real, [(0, 0), (i, margin - i)]) for i in range(self.kernel_size)) > 0

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        batch, time, _ = input_shape
        return batch, None if time is None else time + self.kernel_size - 1, self.filters

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "filters": self.filters,
            "kernel_size": self.kernel_size,
            "activation": keras.activations.serialize(self.activation),
        }
