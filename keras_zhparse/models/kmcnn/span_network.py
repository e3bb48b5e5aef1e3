"""The KMCNN's hidden vector for a span of characters (Zheng et al. 2015, sections 3.2 to 3.4)."""

from collections.abc import Callable

import keras
import tensorflow as tf

from keras_zhparse.decoding.ties import ROUNDING
from keras_zhparse.layers import KMaxPooling, WideConv1D
from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.k_max_pooling import ABSENT, keep_largest
from keras_zhparse.models.config import KmcnnConfig
from keras_zhparse.models.contracts import Nodes

# Spans are run alone in groups of these widths, so that short ones are not padded to long ones.
_EXACT_WIDTHS = (1, 2, 3, 4)
_MIDDLE_WIDTH = 12


class SpanNetwork(keras.layers.Layer):
    """`alone` runs the plain layers on chosen spans; `chart` gives the same for all spans."""

    def __init__(self, config: KmcnnConfig, width: int) -> None:
        super().__init__()
        self.window, self.k = config.windows[0], config.k[0]
        self.units, self.centred = config.hidden, config.centred
        self.first = WideConv1D(config.filters, config.windows[0], config.activation)
        # A repeated phrase gives equal columns, and which of them is kept changes their order.
        self.first_pool = KMaxPooling(config.k[0], ROUNDING)
        self.second = WideConv1D(config.filters, config.windows[1])
        self.second_pool = KMaxPooling(config.k[1], ROUNDING)
        self.first.build((None, None, width))
        self.second.build((None, None, config.filters))
        self.first_pool.build(None)
        self.second_pool.build(None)
        self.hidden = Affine(config.k[1] * config.filters, config.hidden)
        self.direct_edges, self.rectified = config.direct_edges, config.rectified
        column = width if config.direct_edges else config.filters
        self.edges = Affine(2 * column, 2 * config.hidden) if config.context else None
        self.dropout = keras.layers.Dropout(config.dropout)
        self.built = True

    def alone(
        self,
        vectors: tf.Tensor,
        rows: tf.Tensor,
        starts: tf.Tensor,
        ends: tf.Tensor,
        training: bool = False,
    ) -> tf.Tensor:
        """Spans [S] of `vectors` [B, n, width], whose padding is zero -> [S, hidden]."""
        length = tf.shape(vectors)[1]
        flat = tf.reshape(vectors, [-1, vectors.shape[2]])
        widths = ends - starts
        longer = len(_EXACT_WIDTHS) + tf.cast(widths > _MIDDLE_WIDTH, tf.int32)
        groups = tf.where(widths <= _EXACT_WIDTHS[-1], widths - 1, longer)
        members = tf.dynamic_partition(tf.range(tf.size(rows)), groups, len(_EXACT_WIDTHS) + 2)
        pooled = []
        for width, chosen in zip((*_EXACT_WIDTHS, None, None), members, strict=True):
            own_widths = tf.gather(widths, chosen)
            offsets = tf.range(width or tf.maximum(tf.reduce_max(own_widths), 1))
            mask = None if width else offsets < own_widths[:, None]
            firsts = tf.gather(rows * length + starts, chosen)[:, None]
            spans = tf.gather(flat, firsts + tf.minimum(offsets, own_widths[:, None] - 1))
            columns = self.first(spans, mask=mask)
            pooled.append(self.first_pool(columns, mask=self.first.compute_mask(spans, mask)))
        total = self._upper_layers(tf.dynamic_stitch(members, pooled), training)
        if self.edges is not None:
            opening, closing = self._edge_shares(vectors)
            total += tf.gather_nd(opening, tf.stack([rows, starts], 1))
            total += tf.gather_nd(closing, tf.stack([rows, ends], 1))
        return self._squash(total)

    def chart(self, vectors: tf.Tensor, score: Callable[[Nodes], tf.Tensor]) -> tf.Tensor:
        """Every span's `score` [B, S, outputs], as [B, start, width - 1, outputs]."""
        batch, length = tf.shape(vectors)[0], tf.shape(vectors)[1]
        window = self.window
        # taps[t][:, c] is character c's share of the column in which it meets kernel row t.
        taps = [tf.tensordot(vectors, row, 1) for row in tf.unstack(self.first.kernel.value)]

        def column(last_tap: int, size: int) -> tf.Tensor:
            """[B, n, filters], by last character: the column that sees just `size` characters."""
            shares = [
                tf.pad(taps[last_tap - back], [[0, 0], [back, 0], [0, 0]])[:, :length]
                for back in range(size)
            ]
            return self.first.activation(tf.add_n(shares) + self.first.bias)

        # For a span of each width up to the window (a wider one is no different), the columns
        # that its last character completes: one more from the left, then the right margin.
        completed = tf.stack(
            [
                [column(tap, min(width, tap + 1)) for tap in reversed(range(window))]
                for width in range(1, window + 1)
            ]
        )
        edges = None if self.edges is None else self._edge_shares(vectors)

        def widen(width: tf.Tensor, kept: list[tf.Tensor], scores: tf.TensorArray) -> tuple:
            columns = completed[tf.minimum(width, window) - 1, :, :, width - 1 :]
            inner, *margin = tf.unstack(columns, window)
            pooled = kept = keep_largest(kept, inner, ROUNDING)
            for each in margin:
                pooled = keep_largest(pooled, each, ROUNDING)
            spans = tf.reshape(tf.stack(pooled, 2), [-1, self.k, self.first.filters])
            if self.k > window:
                spans = _absent_last(spans)
            total = self._upper_layers(spans, training=False)
            if edges is not None:
                total += tf.reshape(edges[0][:, :-width] + edges[1][:, width:], tf.shape(total))
            hidden = tf.reshape(self._squash(total), [batch, -1, self.units])
            starts = tf.tile(tf.range(length - width + 1)[None], [batch, 1])
            row = score(Nodes(starts, starts + width, hidden))
            scores = scores.write(width - 1, tf.pad(row, [[0, 0], [0, width - 1], [0, 0]]))
            return width + 1, [each[:, :-1] for each in kept], scores

        shape = tf.TensorShape([None, None, self.first.filters])
        *_, scores = tf.while_loop(
            lambda width, *_: width <= length,
            widen,
            (1, [tf.fill(tf.shape(taps[0]), ABSENT)] * self.k, tf.TensorArray(tf.float32, length)),
            shape_invariants=(tf.TensorShape([]), [shape] * self.k, tf.TensorShape(None)),
            parallel_iterations=2,
        )
        return tf.transpose(scores.stack(), [1, 2, 0, 3])

    def _upper_layers(self, pooled: tf.Tensor, training: bool) -> tf.Tensor:
        pooled = tf.ensure_shape(pooled, [None, self.k, self.first.filters])
        # The activation keeps order, so it can follow the pooling, where there are fewer values.
        top = self.first.activation(self.second_pool(self.second(pooled)))
        top = tf.reshape(top, [-1, self.hidden.kernel.shape[0]])
        return self.hidden(self.dropout(top, training=training))

    def _squash(self, total: tf.Tensor) -> tf.Tensor:
        if self.rectified:
            return tf.nn.leaky_relu(total, 0.1)
        return 4 * tf.sigmoid(total) - 2 if self.centred else tf.sigmoid(total)

    def _edge_shares(self, vectors: tf.Tensor) -> list[tf.Tensor]:
        """Two of [B, n + 1, hidden]: each gap's share as a span's start, and as its end."""
        assert self.edges is not None
        if self.direct_edges:
            centred = tf.pad(vectors, [[0, 0], [1, 0], [0, 0]])
        else:
            centred = self.first(vectors)[:, max(self.window // 2 - 1, 0) :]
        centred = tf.pad(centred, [[0, 0], [0, 2], [0, 0]])
        gaps = tf.shape(vectors)[1] + 1
        around = tf.concat([centred[:, :gaps], centred[:, 1 : gaps + 1]], -1)
        return tf.split(self.edges(around), 2, axis=-1)


def _absent_last(spans: tf.Tensor) -> tf.Tensor:
    """A span with fewer than k columns ends in zeros, as KMaxPooling leaves it."""
    return KMaxPooling(spans.shape[1]).call(spans, mask=spans[:, :, 0] > ABSENT)
