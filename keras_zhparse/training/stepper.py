"""One optimisation step, on one device or across the replicas of a `tf.distribute` strategy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import tensorflow as tf

from keras_zhparse.models.network import Network
from keras_zhparse.training.batching import pad, unpack
from keras_zhparse.training.examples import Example
from keras_zhparse.training.optimizer import Optimizer
from keras_zhparse.training.rates import Rates


class Stepper:
    """Every worker sees the whole global batch, and each replica takes its own rows of it."""

    def __init__(
        self, network: Network, strategy: tf.distribute.Strategy, sample: Example, rates: Rates
    ) -> None:
        self._network, self._strategy = network, strategy
        shares, self._losses = rates
        pairs = zip(network.trainable_variables, shares, strict=True)
        self._variables = [variable.value for variable, share in pairs if np.any(share)]
        shares = [share for share in shares if np.any(share)]
        with strategy.scope():
            self._optimizer = Optimizer(network.settings.training, self._variables, shares)
        averages = network.settings.training.average_epochs > 0
        self._averages = [tf.Variable(v.numpy()) for v in self._variables if averages]
        specs = {
            name: tf.TensorSpec([None, None, *a.shape[1:]], a.dtype) for name, a in sample.items()
        }
        scalar = tf.TensorSpec([])
        self._run = tf.function(
            lambda *arguments: strategy.experimental_local_results(
                strategy.run(self._replica_step, arguments)
            )[0],
            input_signature=[specs, scalar, scalar, scalar],
            autograph=False,
        )

    @property
    def state(self) -> list[Any]:
        """All that training changes, the dropout seeds included."""
        seeds = [v.value for v in self._network.variables if "seed_generator" in v.path]
        return [*self._variables, *seeds, *self._optimizer.state, *self._averages]

    def step(
        self, examples: Sequence[Example], rate: float, number: int, scale: float
    ) -> dict[str, float]:
        """Descend on `scale` times the batch's summed losses, and return those sums."""
        losses = self._run(pad(examples), np.float32(rate), np.float32(number), np.float32(scale))
        return {name: float(loss) for name, loss in losses.items()}

    def _replica_step(
        self, padded: Example, rate: tf.Tensor, number: tf.Tensor, scale: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        context = tf.distribute.get_replica_context()
        replicas, size = context.num_replicas_in_sync, tf.shape(padded["characters"])[0]
        counted = tf.ones([size])
        if replicas > 1:
            # A replica with no row of its own repeats the last, and that counts for nothing.
            rows = tf.range((size + replicas - 1) // replicas) * replicas
            rows += tf.cast(context.replica_id_in_sync_group, tf.int32)
            counted = tf.cast(rows < size, tf.float32)
            padded = {name: tf.gather(a, tf.minimum(rows, size - 1)) for name, a in padded.items()}
        batch, gold = unpack(padded)
        with tf.GradientTape() as tape:
            by_sentence = self._network.sentence_losses(batch, gold)
            losses = {
                name: tf.reduce_sum(loss * counted)
                for name, loss in by_sentence.items()
                if self._losses is None or name in self._losses
            }
            total = scale * tf.add_n(list(losses.values()))
        gradients = tape.gradient(total, self._variables, unconnected_gradients="zero")
        if replicas > 1:
            gradients, losses = context.all_reduce("SUM", (gradients, losses))
        self._optimizer.apply(gradients, rate, number)
        return losses

    def average(self, share: float) -> None:
        """Move the running average of the weights this share of the way to them."""
        for average, variable in zip(self._averages, self._variables, strict=False):
            average.assign_add(share * (variable - average))

    @contextmanager
    def averaged_weights(self) -> Iterator[None]:
        pairs = list(zip(self._averages, self._variables, strict=False))
        originals = [variable.numpy() for _, variable in pairs]
        for average, variable in pairs:
            variable.assign(average.numpy())
        try:
            yield
        finally:
            for original, (_, variable) in zip(originals, pairs, strict=True):
                variable.assign(original)
