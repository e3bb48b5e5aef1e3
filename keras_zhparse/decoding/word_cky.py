"""Batched CKY over characters that also chooses which nodes are words."""

import tensorflow as tf

from keras_zhparse.decoding.cky import chart_values, span_grid, tree_of
from keras_zhparse.decoding.ties import first_best

ABOVE_WORDS, WORD, INSIDE_WORD = LEVELS = range(3)


@tf.function(
    input_signature=[
        tf.TensorSpec([None, None, None, len(LEVELS)]),
        tf.TensorSpec([None], tf.int32),
    ],
    autograph=False,
)
def word_cky(scores: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The best binary tree that has exactly one word on each path from its root to a leaf.

    `scores` is a chart [B, start, width - 1, level]. Returns the starts and ends that `cky` would,
    and each node's level.
    """
    outer_splits, inner_splits, best_as_word = _best_choices(tf.stop_gradient(scores))
    length = tf.shape(scores)[1]

    # This tree is right down to its words, which is enough to tell where they are.
    starts, ends = tree_of(outer_splits, lengths)
    is_word = chart_values(best_as_word, starts, ends) > 0
    gaps = tf.range(length + 1)[:, None]
    joined = tf.reduce_any(is_word[:, None] & (starts[:, None] < gaps) & (gaps < ends[:, None]), 2)
    owners = tf.cumsum(tf.cast(~joined, tf.int32), 1)  # [B, n + 1]: each character's word

    _, grid_ends = span_grid(length)
    in_one_word = tf.equal(owners[:, :-1, None], tf.gather(owners, grid_ends - 1, axis=1))
    whole = ~joined[:, :-1, None] & ~tf.gather(joined, grid_ends, axis=1)
    levels = tf.where(in_one_word, tf.where(whole, WORD, INSIDE_WORD), ABOVE_WORDS)
    starts, ends = tree_of(tf.where(in_one_word, inner_splits, outer_splits), lengths)
    return starts, ends, chart_values(levels, starts, ends)


def _best_choices(scores: tf.Tensor) -> list[tf.Tensor]:
    """Three charts: the width of a span's best left child above words, the same within a word,
    and 1 where the span does better as one word than as several."""
    scores = tf.cast(scores, tf.float64)  # as in `cky`
    batch, length = tf.shape(scores)[0], tf.shape(scores)[1]
    by_width = tf.TensorArray(tf.float64, length).unstack(tf.transpose(scores, [2, 3, 0, 1]))

    def widen(width: tf.Tensor, left: tf.Tensor, right: tf.Tensor, kept: tf.TensorArray) -> tuple:
        # left and right are [2, B, start, split]: subtrees of whole words, then of a word's parts.
        left, right = left[:, :, :-1], right[:, :, 1:]
        children, splits = first_best(left + right)
        own = by_width.read(width - 1)[:, :, : length - width + 1]
        ways = [children[0] + own[ABOVE_WORDS], children[1] + own[WORD]]
        outer, as_word = first_best(tf.stack(ways, -1))
        best = tf.stack([outer, children[1] + own[INSIDE_WORD]])[..., None]
        choices = tf.pad(
            tf.concat([splits + 1, as_word[None]], 0), [[0, 0], [0, 0], [0, width - 1]]
        )
        left, right = tf.concat([left, best], 3), tf.concat([best, right], 3)
        return width + 1, left, right, kept.write(width - 1, choices)

    leaves = tf.stack([scores[:, :, :1, WORD], scores[:, :, :1, INSIDE_WORD]])
    kept = tf.TensorArray(tf.int32, length, infer_shape=False)
    any_shape = tf.TensorShape([2, None, None, None])
    *_, kept = tf.while_loop(
        lambda width, *_: width <= length,
        widen,
        (2, leaves, leaves, kept.write(0, tf.zeros([3, batch, length], tf.int32))),
        shape_invariants=(tf.TensorShape([]), any_shape, any_shape, tf.TensorShape(None)),
    )
    return tf.unstack(tf.transpose(kept.stack(), [1, 2, 3, 0]), 3)
