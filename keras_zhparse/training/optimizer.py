"""Adam and subgradient steps on TensorFlow's fused kernels.

Keras's optimizers touch every row of an embedding at each step, and clip before replicas have
summed their gradients. Here only the rows in use move, and every replica is given the same sum.
"""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_zhparse.models.config import TrainingConfig
from keras_zhparse.training.rates import Share

_BETA_1, _EPSILON = 0.9, 1e-8


class Optimizer:
    def __init__(
        self, config: TrainingConfig, variables: Sequence[tf.Variable], shares: Sequence[Share]
    ) -> None:
        """`shares` scale the learning rate, one for each variable."""
        self._config, self._variables = config, variables
        self._shares = [tf.constant(np.asarray(share, np.float32)) for share in shares]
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
            if isinstance(gradient, tf.IndexedSlices):
                share = tf.gather(share, gradient.indices) if share.shape.rank else share
                self._update_rows(gradient, variable, moments, share * rate, step)
            elif share.shape.rank:  # the fused kernels take one rate
                olds = [tf.convert_to_tensor(each) for each in (*moments, variable)]
                news = self._stepped(gradient, olds, share * rate, step)
                for target, new in zip([*moments, variable], news, strict=True):
                    tf.raw_ops.AssignVariableOp(resource=target.handle, value=new)
            else:
                self._update(gradient, variable, moments, share * rate, step)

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
        targets, rows = [*moments, variable], slices.indices
        news = self._stepped(slices.values, [tf.gather(each, rows) for each in targets], rate, step)
        for target, new in zip(targets, news, strict=True):
            tf.raw_ops.ResourceScatterUpdate(resource=target.handle, indices=rows, updates=new)

    def _stepped(
        self, gradient: tf.Tensor, olds: list[tf.Tensor], rate: tf.Tensor, step: tf.Tensor
    ) -> list[tf.Tensor]:
        """Any moments and then the weights, after one step."""
        *moments, values = olds
        change = gradient + self._config.l2 * values
        if moments:
            beta_2 = self._config.beta_2
            mean = _BETA_1 * moments[0] + (1 - _BETA_1) * change
            square = beta_2 * moments[1] + (1 - beta_2) * change**2
            moments = [mean, square]
            correction = tf.sqrt(1 - beta_2**step) / (1 - _BETA_1**step)
            change = correction * mean / (tf.sqrt(square) + _EPSILON)
        return [*moments, values - rate * change]


def _merged(slices: tf.IndexedSlices) -> tf.IndexedSlices:
    """Each row once, without those that only padding looked up."""
    rows, positions = tf.unique(slices.indices)
    values = tf.math.unsorted_segment_sum(slices.values, positions, tf.size(rows))
    used = tf.where(tf.reduce_any(tf.not_equal(values, 0.0), 1))
    return tf.IndexedSlices(tf.gather_nd(values, used), tf.gather_nd(rows, used))
