"""A tree's score is the sum of its spans' scores, and CKY finds the best (Zheng et al. 2015)."""

from collections.abc import Callable

import tensorflow as tf

from keras_zhparse.decoding.cky import FORBIDDEN, chart_values, cky
from keras_zhparse.decoding.word_cky import word_cky
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import KmcnnConfig
from keras_zhparse.models.contracts import Nodes, TreeScorer, Words
from keras_zhparse.models.kmcnn.pieces import single_steps
from keras_zhparse.models.kmcnn.span_network import SpanNetwork
from keras_zhparse.models.tensors import pick, same_spans

# Adds to the scores of nodes [B, S]. Trees over words have one level; over characters, three.
LabelScores = Callable[[Nodes], tf.Tensor]


class KmcnnScorer(TreeScorer):
    """Charts and CKY count in pieces, and Nodes in the steps of the vectors."""

    def __init__(self, config: KmcnnConfig, width: int) -> None:
        super().__init__()
        self.units, self.kappa = config.hidden, config.kappa
        self.chart_labels, self.one_gold_tree = config.chart_labels, config.one_gold_tree
        self.width, self.prune_below = width, config.prune_below
        self.mean_label_loss = config.mean_label_loss
        self.spans = SpanNetwork(config, width)
        self.score = Affine(config.hidden, 1, "zeros")
        self.built = True

    def chart(
        self, vectors: tf.Tensor, pieces: Words, labels: LabelScores | None = None
    ) -> tf.Tensor:
        """Every span's score, [B, start, width - 1, 1], or its sum with each of `labels`."""

        def score(nodes: Nodes) -> tf.Tensor:
            return self.score(nodes.hidden) + labels(nodes) if labels else self.score(nodes.hidden)

        return self.spans.chart(_zero_padding(vectors, pieces), pieces, score)

    def hinge(
        self, vectors: tf.Tensor, lengths: tf.Tensor, wrong: tf.Tensor
    ) -> tuple[tf.Tensor, Nodes]:
        def one_label(nodes: Nodes) -> tf.Tensor:
            return tf.constant([0.0, FORBIDDEN])

        pieces = single_steps(lengths, tf.shape(vectors)[1])
        return self.labelled_hinge(vectors, pieces, wrong, one_label)

    def labelled_hinge(
        self,
        vectors: tf.Tensor,
        pieces: Words,
        wrong: tf.Tensor,
        labels: LabelScores,
    ) -> tuple[tf.Tensor, Nodes]:
        """Equation 9. All spans are scored with no gradient, then two trees' with it.

        `labels` gives [B, S, 2 levels]: at each level the right label's score, then at each the
        best wrong one's, with FORBIDDEN where there is no such label.
        """
        lengths = pieces.counts
        chart = tf.stop_gradient(self.chart(tf.stop_gradient(vectors), pieces, labels))
        # A tree that crosses no gold span is one of the correct binarisations.
        right_starts, right_ends = cky(tf.where(wrong, FORBIDDEN, _as_right(chart)), lengths)
        if self.one_gold_tree:
            wrong = ~_cells_of(right_starts, right_ends, tf.shape(chart)[1])
        rival_starts, rival_ends, levels = _search(self._with_costs(chart, wrong), lengths)

        # A span of both trees is run once, in the right tree's half.
        shared = tf.reduce_any(same_spans(rival_starts, rival_ends, right_starts, right_ends), 2)
        starts = tf.concat([right_starts, rival_starts], 1)
        ends = tf.concat([right_ends, tf.where(shared, 0, rival_ends)], 1)
        vectors = _zero_padding(vectors, pieces)
        nodes = self._nodes(vectors, pieces, starts, ends)
        scores = self.score(nodes.hidden) + labels(nodes)

        places = tf.argmax(same_spans(rival_starts, rival_ends, starts, ends), 2, tf.int32)
        rival = self._with_costs(
            pick(scores, places), chart_values(wrong, rival_starts, rival_ends)
        )
        rival = tf.gather(rival, levels, batch_dims=2)
        right = _as_right(scores[:, : tf.shape(right_ends)[1]])
        return tf.reduce_sum(tf.where(right_ends > 0, rival - right, 0.0), 1), nodes

    def best_tree(
        self, vectors: tf.Tensor, lengths: tf.Tensor, forbidden: tf.Tensor | bool = False
    ) -> Nodes:
        pieces = single_steps(lengths, tf.shape(vectors)[1])
        chart = tf.where(forbidden, FORBIDDEN, self.chart(vectors, pieces)[..., 0])
        return self._nodes(_zero_padding(vectors, pieces), pieces, *cky(chart, lengths))

    def best_labelled_tree(
        self, vectors: tf.Tensor, pieces: Words, labels: LabelScores
    ) -> tuple[Nodes, tf.Tensor]:
        """The nodes and their levels. `labels` gives [B, S, levels]: each level's best score."""
        starts, ends, levels = _search(self.chart(vectors, pieces, labels), pieces.counts)
        return self._nodes(_zero_padding(vectors, pieces), pieces, starts, ends), levels

    def _with_costs(self, scores: tf.Tensor, wrong: tf.Tensor) -> tf.Tensor:
        """Equation 6: each level's best score, with kappa once for a wrong span or label."""
        right_label, wrong_label = tf.split(scores, 2, -1)
        costs = self.kappa * tf.cast(wrong, tf.float32)[..., None]
        return tf.maximum(right_label + costs, wrong_label + self.kappa)

    def _nodes(
        self,
        vectors: tf.Tensor,
        pieces: Words,
        starts: tf.Tensor,
        ends: tf.Tensor,
    ) -> Nodes:
        """Padding costs nothing and gets zeros."""
        where = tf.cast(tf.where(ends > 0), tf.int32)
        starts, ends = (
            pick(pieces.starts, starts),
            pick(tf.pad(pieces.ends, [[0, 0], [1, 0]]), ends),
        )
        spans = (where[:, 0], tf.gather_nd(starts, where), tf.gather_nd(ends, where))
        hidden = self.spans.alone(vectors, *spans)
        scattered = tf.scatter_nd(where, hidden, tf.concat([tf.shape(ends), [self.units]], 0))
        return Nodes(starts, ends, tf.ensure_shape(scattered, [None, None, self.units]))


def _search(chart: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    if chart.shape[3] > 1:
        return word_cky(chart, lengths)
    starts, ends = cky(chart[..., 0], lengths)
    return starts, ends, tf.zeros_like(ends)


def _as_right(scores: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(tf.split(scores, 2, -1)[0], -1)


def _cells_of(starts: tf.Tensor, ends: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
    """The chart that is true on the spans [B, S]."""
    at, wide = tf.one_hot(starts, length), tf.one_hot(ends - starts - 1, length)
    return tf.matmul(at, wide, transpose_a=True) > 0


def _zero_padding(vectors: tf.Tensor, pieces: Words) -> tf.Tensor:
    lengths = tf.reduce_max(pieces.ends, 1)
    return vectors * tf.sequence_mask(lengths, tf.shape(vectors)[1], tf.float32)[:, :, None]
