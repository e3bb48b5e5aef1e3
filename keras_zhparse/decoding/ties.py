"""Choosing among scores that differ only by rounding."""

import tensorflow as tf

ROUNDING = 1e-5


def first_best(scores: tf.Tensor, axis: int = -1) -> tuple[tf.Tensor, tf.Tensor]:
    """The axis's top score, and the first index that is as good.

    Repeated characters give trees of equal score, and rounding varies with a batch's shape, so a
    plain argmax would let a sentence's neighbours choose its tree.
    """
    top = tf.reduce_max(scores, axis)
    good_enough = tf.expand_dims(top - ROUNDING * (1 + tf.abs(top)), axis)
    return top, tf.argmax(tf.minimum(scores, good_enough), axis, output_type=tf.int32)
