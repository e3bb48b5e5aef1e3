"""Adam and subgradient steps on TensorFlow's fused kernels.

Keras's optimizers touch every row of an embedding at each step, and clip before replicas have
summed their gradients. Here only the rows in use move, and every replica is given the same sum.
"""

from collections.abc import Sequence
from typing import TypeAlias

import tensorflow as tf

from keras_zhparse.models.config import TrainingConfig

_BETA_1, _EPSILON = 0.9, 1e-8

Share: TypeAlias = float | tf.Tensor


class Optimizer:
    def __init__(
        self, config: TrainingConfig, variables: Sequence[tf.Variable], shares: Sequence[Share]
    ) -> None:
        """`shares` scale the learning rate, one for each variable, or each row of a table."""
        self._config, self._variables, self._shares = config, variables, shares
        count = 2 if config.optimizer == "adam" else 0
        self._moments = [[tf.Variable(tf.zeros(v.shape)) for _ in range(count)] for v in variables]
        self.state = [moment for moments in self._moments for moment in moments]

    def apply(
        self, gradients: Sequence[tf.Tensor | tf.IndexedSlices], rate: tf.Tensor, step: tf.Tensor
    ) -> None:
        """One update of this replica's own copy. `step` counts from 1."""
        gradients = [_merged(g) if isinstance(g, tf.IndexedSlices) else g for g in gradients]
        if self._config.clip_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, self._config.clip_norm)
        for gradient, variable, moments, share in zip(
            gradients, self._variables, self._moments, self._shares, strict=True
        ):
            update = self._update_rows if isinstance(gradient, tf.IndexedSlices) else self._update
            if isinstance(share, tf.Tensor):
                share = tf.gather(share, gradient.indices)[:, None]
            update(gradient, variable, moments, share * rate, step)

    def _update(
        self,
        gradient: tf.Tensor,
        variable: tf.Variable,
        moments: list[tf.Variable],
        rate: tf.Tensor,
        step: tf.Tensor,
    ) -> None:
        if self._config.l2:
            gradient += self._config.l2 * variable
        if not moments:
            tf.raw_ops.ResourceApplyGradientDescent(var=variable.handle, alpha=rate, delta=gradient)
            return
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=moments[0].handle,
            v=moments[1].handle,
            beta1_power=_BETA_1**step,
            beta2_power=self._config.beta_2**step,
            lr=rate,
            beta1=_BETA_1,
            beta2=self._config.beta_2,
            epsilon=_EPSILON,
            grad=gradient,
        )

    def _update_rows(
        self,
        slices: tf.IndexedSlices,
        variable: tf.Variable,
        moments: list[tf.Variable],
        rate: tf.Tensor,
        step: tf.Tensor,
    ) -> None:
        rows = slices.indices
        values = tf.gather(variable, rows)
        change = slices.values + self._config.l2 * values
        updates = []
        if moments:
            beta_2 = self._config.beta_2
            mean = _BETA_1 * tf.gather(moments[0], rows) + (1 - _BETA_1) * change
            square = beta_2 * tf.gather(moments[1], rows) + (1 - beta_2) * change**2
            updates = [mean, square]
            correction = tf.sqrt(1 - beta_2**step) / (1 - _BETA_1**step)
            change = correction * mean / (tf.sqrt(square) + _EPSILON)
        for target, new in zip(
            [*moments, variable], [*updates, values - rate * change], strict=True
        ):
            tf.raw_ops.ResourceScatterUpdate(resource=target.handle, indices=rows, updates=new)


def _merged(slices: tf.IndexedSlices) -> tf.IndexedSlices:
    """Each row once, without those that only padding looked up."""
    rows, positions = tf.unique(slices.indices)
    values = tf.math.unsorted_segment_sum(slices.values, positions, tf.size(rows))
    used = tf.where(tf.reduce_any(tf.not_equal(values, 0.0), 1))
    return tf.IndexedSlices(tf.gather_nd(values, used), tf.gather_nd(rows, used))
