from itertools import accumulate
from typing import Any

import keras
from keras import ops

from keras_zhparse.layers.checks import positive

ABSENT = float("-inf")
# Up to this many surplus steps, dropping them one by one is quicker than sorting.
_MOST_DROPS = 6


def keep_largest(kept: list[Any], column: Any, tolerance: float) -> list[Any]:
    """Running k-max: append a column to the k kept, and drop the last of the smallest values."""
    values = [*kept, column]
    smallest, *smallest_after = reversed(list(accumulate(reversed(values), ops.minimum)))
    as_small = smallest + tolerance if tolerance else smallest
    return [
        ops.where(later <= as_small, values[index], values[index + 1])
        for index, later in enumerate(smallest_after)
    ]


@keras.saving.register_keras_serializable("keras_zhparse")
class KMaxPooling(keras.layers.Layer):
    """The k largest values of each channel, in their order (Zheng et al. 2015, equation 4).

    [batch, time, channels] -> [batch, k, channels]. Among values that are equal, to within
    `tolerance`, the earlier wins. A row with fewer than k unmasked steps is filled out with
    masked zeros.
    """

    def __init__(self, k: int, tolerance: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not tolerance >= 0:
            raise ValueError(f"`tolerance` must not be negative. Received: {tolerance!r}")
        self.k, self.tolerance = positive("k", k), tolerance
        self.input_spec = keras.InputSpec(ndim=3)

    def call(self, inputs: Any, mask: Any = None) -> Any:
        time = inputs.shape[1]
        if mask is None and time is not None and self.k <= time <= self.k + _MOST_DROPS:
            columns = ops.unstack(inputs, axis=1)
            kept = columns[: self.k]
            for column in columns[self.k :]:
                kept = keep_largest(kept, column, self.tolerance)
            return ops.stack(kept, axis=1)

        if mask is not None:
            inputs = ops.where(mask[:, :, None], inputs, ABSENT)
        padded = ops.pad(inputs, [(0, 0), (0, self.k), (0, 0)], constant_values=ABSENT)
        channels = ops.transpose(padded, (0, 2, 1))
        steps = self._kept_steps(ops.stop_gradient(channels))
        pooled = ops.transpose(ops.take_along_axis(channels, steps, axis=-1), (0, 2, 1))
        return ops.where(pooled == ABSENT, ops.zeros_like(pooled), pooled)

    def _kept_steps(self, channels: Any) -> Any:
        """[batch, channels, time] -> [batch, channels, k], in order, with absent values last."""
        least = ops.top_k(channels, self.k)[0][:, :, -1:]
        above = ops.cast(channels > least + self.tolerance, "float32")
        level = ops.cast((channels >= least - self.tolerance) & (channels > ABSENT), "float32")
        level -= above
        room = self.k - ops.sum(above, axis=-1, keepdims=True)
        kept = above + ops.where(ops.cumsum(level, axis=-1) <= room, level, 0.0)
        return ops.top_k(kept, self.k)[1]  # equal values come in their order

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if mask is None:
            return None
        steps = ops.sum(ops.cast(mask, "int32"), axis=1, keepdims=True)
        return ops.less(ops.arange(self.k)[None], steps)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return input_shape[0], self.k, input_shape[2]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"k": self.k, "tolerance": self.tolerance}
