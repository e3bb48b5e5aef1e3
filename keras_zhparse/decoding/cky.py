"""Batched CKY over unlabelled span scores."""

import tensorflow as tf

from keras_zhparse.decoding.ties import first_best

FORBIDDEN = float("-inf")


def span_grid(length: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The starts [n, 1] and ends [n, n] of a chart's cells. Ends are clipped to the length."""
    starts = tf.range(length)[:, None]
    return starts, tf.minimum(starts + tf.range(1, length + 1), length)


def chart_values(chart: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor) -> tf.Tensor:
    """Each row's own spans [B, S] out of a chart. A span that is padding gets any value."""
    batch, length = tf.shape(chart)[0], tf.shape(chart)[1]
    cells = tf.minimum(starts, length - 1) * length + tf.maximum(ends - starts - 1, 0)
    return tf.gather(tf.reshape(chart, [batch, length * length]), cells, batch_dims=1)


@tf.function(
    input_signature=[tf.TensorSpec([None, None, None]), tf.TensorSpec([None], tf.int32)],
    autograph=False,
)
def cky(scores: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The binary tree whose spans' scores have the largest sum.

    `scores` is a chart [B, start, width - 1]. Returns starts and exclusive ends, [B, 2n - 1]:
    the n leaves, then the node that splits at each gap. A row's padding is (0, 0).
    """
    return tree_of(_best_splits(tf.stop_gradient(scores)), lengths)


def tree_of(splits: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The nodes, as `cky` gives them, from a chart of the width of each span's left child."""
    batch, length = tf.shape(splits)[0], tf.shape(splits)[1]
    splits = tf.reshape(splits, [batch, length * length])
    gaps = tf.range(1, length)[None]
    real = gaps < lengths[:, None]

    def split_of(starts: tf.Tensor, ends: tf.Tensor) -> tf.Tensor:
        cells = starts * length + ends - starts - 1
        return tf.where(real, starts + tf.gather(splits, cells, batch_dims=1), gaps)

    def descend(starts: tf.Tensor, ends: tf.Tensor, split: tf.Tensor) -> tuple[tf.Tensor, ...]:
        # Every gap walks down from the root at once, until it meets the node that it splits.
        starts, ends = tf.where(split < gaps, split, starts), tf.where(split > gaps, split, ends)
        return starts, ends, split_of(starts, ends)

    starts = tf.zeros([batch, length - 1], tf.int32)
    ends = starts + lengths[:, None]
    starts, ends, _ = tf.while_loop(
        lambda _starts, _ends, split: tf.reduce_any(tf.not_equal(split, gaps)),
        descend,
        (starts, ends, split_of(starts, ends)),
        shape_invariants=(tf.TensorShape([None, None]),) * 3,
    )
    leaves = tf.range(length)[None]
    real_leaves = leaves < lengths[:, None]
    return (
        tf.concat([tf.where(real_leaves, leaves, 0), tf.where(real, starts, 0)], 1),
        tf.concat([tf.where(real_leaves, leaves + 1, 0), tf.where(real, ends, 0)], 1),
    )


def _best_splits(scores: tf.Tensor) -> tf.Tensor:
    """The width of each span's best left child, as a chart."""
    # In float32, a long sentence's sums round by enough to reorder trees that nearly tie.
    scores = tf.cast(scores, tf.float64)
    batch, length = tf.shape(scores)[0], tf.shape(scores)[1]
    # The cells that are spans, by width and then start. With the batch as the last axis, each
    # step copies and reduces long runs of memory.
    counts = tf.range(length, 0, -1)
    spans = tf.where(tf.range(length) < counts[:, None])
    cells = tf.gather_nd(tf.transpose(scores, [2, 1, 0]), spans)
    by_width = tf.TensorArray(tf.float64, length, infer_shape=False).split(cells, counts)

    def widen(done: tf.Tensor, left: tf.Tensor, right: tf.Tensor, splits: tf.TensorArray) -> tuple:
        # left and right are [split, start, B]: the best subtrees on either side of each split.
        left, right = left[:, :-1], right[:, 1:]
        best, split = first_best(left + right, axis=0)
        best = tf.expand_dims(best + by_width.read(done), 0)
        left, right = tf.concat([left, best], 0), tf.concat([best, right], 0)
        return done + 1, left, right, splits.write(done, split)

    leaves = cells[None, :length]
    splits = tf.TensorArray(tf.int32, length, infer_shape=False, element_shape=[None, None])
    any_shape = tf.TensorShape([None, None, None])
    *_, splits = tf.while_loop(
        lambda done, *_: done < length,
        widen,
        (1, leaves, leaves, splits.write(0, tf.fill([length, batch], -1))),
        shape_invariants=(tf.TensorShape([]), any_shape, any_shape, tf.TensorShape(None)),
    )
    chart = tf.scatter_nd(spans, splits.concat() + 1, tf.cast([length, length, batch], tf.int64))
    return tf.transpose(chart, [2, 1, 0])
