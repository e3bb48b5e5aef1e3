"""The best dependency tree with one root and no crossing arcs (Eisner 1996), for a batch.

A half is a head with all its descendants on one side. A link is an arc with the words under it.
"""

import tensorflow as tf

from keras_zhparse.decoding.ties import first_best


@tf.function(
    input_signature=[tf.TensorSpec([None, None, None]), tf.TensorSpec([None], tf.int32)],
    autograph=False,
)
def eisner(scores: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """`scores` is [B, dependent, head], with each word's score as the root on the diagonal.
    Returns each word's head [B, n]; the root and padding point at themselves."""
    scores = tf.cast(scores, tf.float64)
    size = tf.shape(scores)[1]
    right, left, last_right, last_left, meeting = _charts(scores)
    words = tf.zeros_like(lengths)[:, None] + tf.range(size)
    final = tf.maximum(lengths - 1, 0)[:, None]

    def between(chart: tf.Tensor, one: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
        cells = tf.abs(one - other) * size + tf.minimum(one, other)
        return tf.gather(chart, cells, batch_dims=1)

    whole = tf.linalg.diag_part(scores) + between(left, words, 0) + between(right, words, final)
    root = first_best(tf.where(words <= final, whole, tf.float64.min))[1][:, None]
    settled = (words > final) | tf.equal(words, root)

    def descend(head: tf.Tensor, edge: tf.Tensor, done: tf.Tensor) -> tuple[tf.Tensor, ...]:
        # Every word walks down through the halves that hold it, until it is the outermost child.
        child = tf.where(
            edge > head,
            head + 1 + between(last_right, head, edge),
            edge + between(last_left, head, edge),
        )
        child = tf.where(done, head, child)
        done |= tf.equal(child, words)
        beyond = (words - child) * (edge - head) > 0
        low, high = tf.minimum(head, child), tf.maximum(head, child)
        split = low + between(meeting, low, high)
        next_head = tf.where(beyond, child, tf.where(words <= split, low, high))
        next_edge = tf.where(words <= split, split, split + 1)
        return tf.where(done, head, next_head), tf.where(done | beyond, edge, next_edge), done

    heads, *_ = tf.while_loop(
        lambda _head, _edge, done: ~tf.reduce_all(done),
        descend,
        (tf.where(settled, words, root), tf.where(words < root, 0, final), settled),
        shape_invariants=(tf.TensorShape([None, None]),) * 3,
    )
    return heads


def _charts(scores: tf.Tensor) -> list[tf.Tensor]:
    """Flattened [B, width * start]: the scores of right and left halves, the place of each one's
    outermost child, and where a link's two halves meet."""
    batch, size = tf.shape(scores)[0], tf.shape(scores)[1]
    flat = tf.reshape(scores, [batch, size * size])

    def widen(width: tf.Tensor, starting: list, ending: list, charts: list) -> tuple:
        # Each is [B, start, split]: the parts that start or end with the span.
        right_from, left_from, links_from = (each[:, :-1] for each in starting)
        right_to, left_to, links_to = (each[:, 1:] for each in ending)
        starts = tf.range(size - width)
        under, meeting = first_best(right_from + left_to)
        rightward = under + tf.gather(flat, (starts + width) * size + starts, axis=1)
        leftward = under + tf.gather(flat, starts * size + starts + width, axis=1)
        links_from = tf.concat([links_from, rightward[:, :, None]], 2)
        links_to = tf.concat([leftward[:, :, None], links_to], 2)
        right, last_right = first_best(links_from + right_to)
        left, last_left = first_best(left_from + links_to)
        found = (right, left, last_right, last_left, meeting)
        right, left = right[:, :, None], left[:, :, None]
        return (
            width + 1,
            [tf.concat([right_from, right], 2), tf.concat([left_from, left], 2), links_from],
            [tf.concat([right, right_to], 2), tf.concat([left, left_to], 2), links_to],
            [
                chart.write(width, tf.pad(row, [[0, 0], [0, width]]))
                for chart, row in zip(charts, found, strict=True)
            ],
        )

    leaves = [tf.zeros([batch, size, depth], tf.float64) for depth in (1, 1, 0)]
    charts = [
        tf.TensorArray(kind, size).write(0, tf.zeros([batch, size], kind))
        for kind in (tf.float64, tf.float64, tf.int32, tf.int32, tf.int32)
    ]
    parts = [tf.TensorShape([None, None, None])] * 3
    *_, charts = tf.while_loop(
        lambda width, *_: width < size,
        widen,
        (1, leaves, leaves, charts),
        shape_invariants=(tf.TensorShape([]), parts, parts, [tf.TensorShape(None)] * 5),
    )
    return [
        tf.reshape(tf.transpose(each.stack(), [1, 0, 2]), [batch, size * size]) for each in charts
    ]
