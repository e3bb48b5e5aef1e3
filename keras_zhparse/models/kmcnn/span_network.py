"""The KMCNN's hidden vector for a span of characters (Zheng et al. 2015, sections 3.2 to 3.4)."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.decoding.ties import ROUNDING
from keras_zhparse.layers import KMaxPooling, WideConv1D
from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.k_max_pooling import ABSENT, keep_largest
from keras_zhparse.models.config import KmcnnConfig
from keras_zhparse.models.contracts import Nodes, Words

# Spans are run alone in groups of these widths, so that short ones are not padded to long ones.
_EXACT_WIDTHS = (1, 2, 3, 4)
_WIDEST_OF_GROUPS = (*_EXACT_WIDTHS, 8, 18, 40)  # and one more for all the rest
# At their usual scale, weights under a plain sigmoid leave it all but blind to the span.
_SIGMOID_GAIN = 4.0


class _Columns(NamedTuple):
    table: tf.Tensor  # [kinds * B * n, filters]
    offsets: tf.Tensor  # [window * window], by width and then margin: where a kind's rows start
    window: int

    def read(self, lasts: tf.Tensor, widths: tf.Tensor, margins: tf.Tensor | int) -> tf.Tensor:
        """Of spans with these last characters and widths, the column `margins` past that end."""
        kinds = (tf.minimum(widths, self.window) - 1) * self.window + margins
        return tf.gather(self.table, tf.gather(self.offsets, kinds) + lasts)


class SpanNetwork(keras.layers.Layer):
    """`alone` runs the network on chosen spans; `chart` gives the same for all spans."""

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
        if not (config.centred or config.rectified):
            for layer in (self.first, self.hidden):
                layer.kernel.assign(_SIGMOID_GAIN * layer.kernel)
        column = width if config.direct_edges else config.filters
        self.edges = Affine(2 * column, 2 * config.hidden) if config.context else None
        self.built = True

    def alone(
        self,
        vectors: tf.Tensor,
        rows: tf.Tensor,
        starts: tf.Tensor,
        ends: tf.Tensor,
    ) -> tf.Tensor:
        """Spans [S] of `vectors` [B, n, width], whose padding is zero -> [S, hidden]."""
        columns, places = self._first_columns(vectors), rows * tf.shape(vectors)[1] + starts
        widths = ends - starts
        groups = tf.searchsorted(_WIDEST_OF_GROUPS, widths)
        members = tf.dynamic_partition(tf.range(tf.size(rows)), groups, len(_WIDEST_OF_GROUPS) + 1)
        pooled = []
        for width, chosen in zip_longest(_EXACT_WIDTHS, members):
            own_widths = tf.gather(widths, chosen)[:, None]
            longest = width or tf.maximum(tf.reduce_max(own_widths), 1)
            steps = tf.range(longest + self.window - 1)
            lasts = tf.minimum(steps, own_widths - 1)
            margins = tf.minimum(steps - lasts, self.window - 1)
            spans = columns.read(tf.gather(places, chosen)[:, None] + lasts, lasts + 1, margins)
            if width:
                spans.set_shape([None, width + self.window - 1, None])
            mask = None if width else steps < own_widths + self.window - 1
            pooled.append(self.first_pool(spans, mask=mask))
        total = self._upper_layers(tf.dynamic_stitch(members, pooled))
        if self.edges is not None:
            total += _at_edges(self._edge_shares(vectors), rows, starts, ends)
        return self._squash(total)

    def chart(
        self, vectors: tf.Tensor, pieces: Words, score: Callable[[Nodes], tf.Tensor]
    ) -> tf.Tensor:
        """The `score` [N, 1, outputs] of every span of whole pieces, as [B, first piece,
        pieces - 1, outputs]. A cell that is no span costs nothing, and is zero.

        Spans grow a character at a time from each piece's start, with a running k-max. Only one
        that has reached a piece's end goes through the upper layers.
        """
        batch, length, count = tf.shape(vectors)[0], tf.shape(vectors)[1], tf.shape(pieces.ends)[1]
        columns = self._first_columns(vectors)
        edges = None if self.edges is None else self._edge_shares(vectors)
        # With the most room first, the starts that can still grow are always the leading ones.
        room = tf.where(pieces.mask, tf.reduce_max(pieces.ends, 1)[:, None] - pieces.starts, 0)
        room, origins = tf.math.top_k(tf.reshape(room, [-1]), tf.reduce_sum(pieces.counts))
        growing = tf.searchsorted(-room, -tf.range(1, room[0] + 1), side="right")
        places = origins // count * length + tf.gather(tf.reshape(pieces.starts, [-1]), origins)
        # For each character of the batch, the piece that it ends, from 1; or 0.
        lasts = tf.where(pieces.mask, tf.range(batch)[:, None] * length + pieces.ends - 1, -1)
        numbers = tf.broadcast_to(tf.range(1, count + 1), tf.shape(lasts))
        ending = tf.math.unsorted_segment_sum(numbers, lasts, batch * length)

        def widen(
            width: tf.Tensor, kept: list[tf.Tensor], cells: tf.TensorArray, scores: tf.TensorArray
        ) -> tuple:
            lasts = places[: growing[width - 1]] + width - 1
            kept = [each[: tf.size(lasts)] for each in kept]
            kept = keep_largest(kept, columns.read(lasts, width, 0), ROUNDING)
            whole = tf.where(tf.gather(ending, lasts) > 0)[:, 0]
            lasts, origin = tf.gather(lasts, whole), tf.gather(origins, whole)
            pooled = [tf.gather(each, whole) for each in kept]
            for margin in range(1, self.window):
                pooled = keep_largest(pooled, columns.read(lasts, width, margin), ROUNDING)
            spans = tf.stack(pooled, 1)
            if self.k > self.window:
                few = width + self.window <= self.k
                spans = tf.cond(few, partial(_absent_last, spans), partial(tf.identity, spans))
            total = self._upper_layers(spans)
            rows, ends = lasts // length, lasts % length + 1
            if edges is not None:
                total += _at_edges(edges, rows, ends - width, ends)
            hidden = self._squash(total)[:, None]
            row = score(Nodes(ends[:, None] - width, ends[:, None], hidden, rows))[:, 0]
            outputs.append(row.shape[1])
            cell = origin * count + tf.gather(ending, lasts) - 1 - origin % count
            return width + 1, kept, cells.write(width - 1, cell), scores.write(width - 1, row)

        outputs: list[int] = []  # known once the loop is traced
        absent = [tf.fill([tf.size(places), self.first.filters], ABSENT)] * self.k
        arrays = [tf.TensorArray(t, room[0], infer_shape=False) for t in (tf.int32, tf.float32)]
        shape, unknown = tf.TensorShape([None, self.first.filters]), tf.TensorShape(None)
        *_, cells, scores = tf.while_loop(
            lambda width, *_: width <= room[0],
            widen,
            (1, absent, *arrays),
            shape_invariants=(tf.TensorShape([]), [shape] * self.k, unknown, unknown),
            parallel_iterations=2,
        )
        cells, scores = (tf.reshape(cells.concat(), [-1, 1]), scores.concat())
        chart = tf.scatter_nd(cells, scores, [batch * count * count, outputs[0]])
        return tf.reshape(chart, [batch, count, count, outputs[0]])

    def _first_columns(self, vectors: tf.Tensor) -> _Columns:
        """The first convolution, once for all spans. A column is a run of kernel rows that lies
        on the characters up to some last one, and meets zeros elsewhere."""
        flat, window = tf.reshape(vectors, [-1, vectors.shape[2]]), self.window
        taps = [tf.matmul(flat, row) for row in tf.unstack(self.first.kernel.value)]
        sums: list[tf.Tensor] = []
        numbers = np.zeros((window, window), np.int32)
        for margin in range(window):
            total = self.first.bias.value
            for back, tap in enumerate(reversed(taps[: window - margin])):
                # No span reads a column that reaches back into the row before its own.
                total = total + (tf.roll(tap, back, 0) if back else tap)
                numbers[back:, margin] = len(sums)
                sums.append(total)
        table = self.first.activation(tf.concat(sums, 0))
        return _Columns(table, numbers.ravel() * tf.shape(flat)[0], window)

    def _upper_layers(self, pooled: tf.Tensor) -> tf.Tensor:
        pooled = tf.ensure_shape(pooled, [None, self.k, self.first.filters])
        # The activation keeps order, so it can follow the pooling, where there are fewer values.
        top = self.first.activation(self.second_pool(self.second(pooled)))
        top = tf.reshape(top, [-1, self.hidden.kernel.shape[0]])
        return self.hidden(top)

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


def _at_edges(
    shares: list[tf.Tensor], rows: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor
) -> tf.Tensor:
    opening, closing = (
        tf.gather_nd(share, tf.stack([rows, gaps], 1))
        for share, gaps in zip(shares, (starts, ends), strict=True)
    )
    return opening + closing


def _absent_last(spans: tf.Tensor) -> tf.Tensor:
    """A span with fewer than k columns ends in zeros, as KMaxPooling leaves it."""
    return KMaxPooling(spans.shape[1]).call(spans, mask=spans[:, :, 0] > ABSENT)
