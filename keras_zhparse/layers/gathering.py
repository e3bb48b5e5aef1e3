from collections.abc import Callable

import tensorflow as tf


def gather_once(values: tf.Tensor, order: tf.Tensor, cells: tf.Tensor) -> tf.Tensor:
    """`tf.gather(values, order)`, where row i of `values` matters only at the flat place
    `cells[i]` of `order`. Its gradient is then a gather too, and not a slow sum of segments."""

    @tf.custom_gradient
    def gather(rows: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        def gradient(from_above: tf.Tensor) -> tf.Tensor:
            return tf.gather(tf.reshape(from_above, [-1, rows.shape[1]]), cells)

        return tf.gather(rows, order), gradient

    return gather(values)
