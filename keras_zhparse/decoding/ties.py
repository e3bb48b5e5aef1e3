"""Choosing among scores that differ only by rounding."""

import tensorflow as tf

ROUNDING = 1e-5


def first_best(scores: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The last axis's top score, and the first index that is as good.

    Repeated characters give trees of equal score, and rounding varies with a batch's shape, so a
    plain argmax would let a sentence's neighbours choose its tree.
    """
    top = tf.reduce_max(scores, -1)
    good_enough = top - ROUNDING * (1 + tf.abs(top))
    return top, tf.argmax(tf.minimum(scores, good_enough[..., None]), -1, output_type=tf.int32)
