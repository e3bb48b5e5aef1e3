"""Choosing a `tf.distribute` strategy from the machine and TF_CONFIG."""

import json
import os

import tensorflow as tf


def choose_strategy(cpu_replicas: int = 1) -> tf.distribute.Strategy:
    """Call this before any other TensorFlow operation, as a cluster requires."""
    if json.loads(os.environ.get("TF_CONFIG") or "{}").get("cluster"):
        return tf.distribute.MultiWorkerMirroredStrategy()
    if cpu_replicas > 1:
        replicas = [tf.config.LogicalDeviceConfiguration()] * cpu_replicas
        tf.config.set_logical_device_configuration(
            tf.config.list_physical_devices("CPU")[0], replicas
        )
        return tf.distribute.MirroredStrategy(tf.config.list_logical_devices("CPU"))
    if len(tf.config.list_physical_devices("GPU")) > 1:
        return tf.distribute.MirroredStrategy()
    return tf.distribute.get_strategy()


def is_chief(strategy: tf.distribute.Strategy) -> bool:
    return not isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy) or bool(
        strategy.extended.should_checkpoint
    )


def agreed(strategy: tf.distribute.Strategy, value: float) -> float:
    """The mean over all replicas, so that workers on unlike hardware stop at the same epoch."""
    if strategy.num_replicas_in_sync == 1:
        return value
    values = strategy.experimental_distribute_values_from_function(lambda _: tf.constant(value))
    return float(strategy.reduce("MEAN", values, axis=None))
