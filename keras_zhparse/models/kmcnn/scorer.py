"""A tree's score is the sum of its spans' scores, and CKY finds the best (Zheng et al. 2015)."""

import tensorflow as tf

from keras_zhparse.decoding.cky import FORBIDDEN, chart_values, cky
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import KmcnnConfig
from keras_zhparse.models.contracts import Nodes, TreeScorer
from keras_zhparse.models.kmcnn.span_network import SpanNetwork
from keras_zhparse.models.tensors import same_spans, time_dropout


class KmcnnScorer(TreeScorer):
    def __init__(self, config: KmcnnConfig, width: int) -> None:
        super().__init__()
        self.units, self.kappa = config.hidden, config.kappa
        self.spans = SpanNetwork(config, width)
        self.score = Affine(config.hidden, 1, "zeros")
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def hinge(
        self, vectors: tf.Tensor, lengths: tf.Tensor, wrong: tf.Tensor, training: bool
    ) -> tuple[tf.Tensor, Nodes]:
        """Equation 9. All spans are scored with no gradient, then two trees' with it."""
        vectors = _zero_padding(vectors, lengths)
        chart = tf.stop_gradient(self.spans.chart(tf.stop_gradient(vectors), self.score))
        # A tree that crosses no gold span is one of the correct binarisations.
        right_starts, right_ends = cky(tf.where(wrong, FORBIDDEN, chart), lengths)
        margins = self.kappa * tf.cast(wrong, tf.float32)
        rival_starts, rival_ends = cky(chart + margins, lengths)

        shared = same_spans(right_starts, right_ends, rival_starts, rival_ends)
        rival_ends = tf.where(tf.reduce_any(shared, 1), 0, rival_ends)
        starts = tf.concat([right_starts, rival_starts], 1)
        ends = tf.concat([right_ends, rival_ends], 1)
        nodes = self._nodes(self.dropout(vectors, training=training), starts, ends, training)
        only_right, only_rival = ~tf.reduce_any(shared, 2), rival_ends > 0
        signs = tf.concat([-tf.cast(only_right, tf.float32), tf.cast(only_rival, tf.float32)], 1)
        terms = signs * (self.score(nodes.hidden)[:, :, 0] + chart_values(margins, starts, ends))
        return tf.reduce_sum(tf.where(ends > 0, terms, 0.0), 1), nodes

    def best_tree(
        self, vectors: tf.Tensor, lengths: tf.Tensor, forbidden: tf.Tensor | bool = False
    ) -> Nodes:
        vectors = _zero_padding(vectors, lengths)
        chart = tf.where(forbidden, FORBIDDEN, self.spans.chart(vectors, self.score))
        return self._nodes(vectors, *cky(chart, lengths))

    def _nodes(
        self, vectors: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor, training: bool = False
    ) -> Nodes:
        """Padding costs nothing and gets zeros."""
        where = tf.cast(tf.where(ends > 0), tf.int32)
        spans = (where[:, 0], tf.gather_nd(starts, where), tf.gather_nd(ends, where))
        hidden = self.spans.alone(vectors, *spans, training=training)
        scattered = tf.scatter_nd(where, hidden, tf.concat([tf.shape(ends), [self.units]], 0))
        return Nodes(starts, ends, tf.ensure_shape(scattered, [None, None, self.units]))


def _zero_padding(vectors: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    return vectors * tf.sequence_mask(lengths, tf.shape(vectors)[1], tf.float32)[:, :, None]
