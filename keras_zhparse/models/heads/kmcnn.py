"""Words, tags and phrases from one binary tree over characters (Zheng et al. 2015)."""

import tensorflow as tf

from keras_zhparse.decoding.cky import FORBIDDEN, cky, span_grid
from keras_zhparse.labels import NO_PHRASE, Labels
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import KmcnnConfig
from keras_zhparse.models.contracts import (
    UNLABELLED,
    Analysis,
    Batch,
    Features,
    Gold,
    Head,
    Phrases,
    Words,
    best,
    best_tags,
    cross_entropy,
    pick,
    starts_of,
    time_dropout,
    word_ends,
)
from keras_zhparse.models.heads.kmcnn_spans import SpanNetwork
from keras_zhparse.text.constraints import CUT, JOIN

# A node's label has three parts: its level, a word's tag, and its chain of phrases.
ABOVE_WORDS, WORD, INSIDE_WORD = range(3)


class KmcnnHead(Head):
    finds_phrases = True

    def __init__(self, config: KmcnnConfig, labels: Labels, width: int) -> None:
        super().__init__()
        self.labels = labels
        self.kappa = config.kappa
        self.spans = SpanNetwork(config, width)
        self.score = Affine(config.hidden, 1, "zeros")
        self.level_output = Affine(config.hidden, 3)
        self.tag_output = Affine(config.hidden, len(labels.tags))
        self.phrase_output = Affine(config.hidden, len(labels.phrases))
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        """Equation 9's hinge. All spans are scored with no gradient, then two trees' with it."""
        vectors = _zero_padding(features, batch)
        chart = tf.stop_gradient(self.spans.chart(tf.stop_gradient(vectors), self.score))
        wrong = crossing(gold.phrases.starts, gold.phrases.ends, tf.shape(vectors)[1])
        # A tree that crosses no gold span is one of the correct binarisations.
        right_starts, right_ends = cky(tf.where(wrong, FORBIDDEN, chart), batch.lengths)
        margins = self.kappa * tf.cast(wrong, tf.float32)
        rival_starts, rival_ends = cky(chart + margins, batch.lengths)

        shared = _same(right_starts, right_ends, rival_starts, rival_ends)
        rival_ends = tf.where(tf.reduce_any(shared, 1), 0, rival_ends)
        starts = tf.concat([right_starts, rival_starts], 1)
        ends = tf.concat([right_ends, rival_ends], 1)
        hidden = self._hidden(self.dropout(vectors, training=training), starts, ends, training)
        only_right, only_rival = ~tf.reduce_any(shared, 2), rival_ends > 0
        signs = tf.concat([-tf.cast(only_right, tf.float32), tf.cast(only_rival, tf.float32)], 1)
        cells = starts * tf.shape(chart)[1] + tf.maximum(ends - starts - 1, 0)
        penalties = pick(tf.reshape(margins, [tf.shape(chart)[0], -1]), cells)
        terms = signs * (self.score(hidden)[:, :, 0] + penalties)
        losses = {
            "hinge": tf.reduce_sum(tf.where(ends > 0, terms, 0.0), 1),
            "labels": self._label_loss(hidden, starts, ends, gold),
        }
        return losses, Analysis(gold.words, gold.phrases)

    def _label_loss(
        self, hidden: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor, gold: Gold
    ) -> tf.Tensor:
        words, phrases = gold.words, gold.phrases

        def label_of(same: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
            return tf.reduce_max(tf.where(same, labels[:, None], 0), 2)

        as_word = _same(starts, ends, words.starts, words.ends)
        is_word = tf.reduce_any(as_word, 2)
        inside = tf.reduce_any(_within(starts, ends, words.starts, words.ends), 2)
        levels = tf.where(is_word, WORD, tf.where(inside, INSIDE_WORD, ABOVE_WORDS))
        chains = label_of(_same(starts, ends, phrases.starts, phrases.ends), phrases.labels)
        real = ends > 0
        return (
            cross_entropy(self.level_output(hidden), levels, real)
            + cross_entropy(self.tag_output(hidden), label_of(as_word, words.tags), real & is_word)
            + cross_entropy(self.phrase_output(hidden), chains, real & (is_word | ~inside))
        )

    def decode(self, features: Features, batch: Batch, found: Analysis | None) -> Analysis:
        vectors = _zero_padding(features, batch)
        length = tf.shape(vectors)[1]
        chart = self.spans.chart(vectors, self.score)
        starts, ends = cky(tf.where(_breaks_run(batch.gaps), FORBIDDEN, chart), batch.lengths)
        hidden = self._hidden(vectors, starts, ends, training=False)

        # Top-down: a word is the highest node that must be one, or may be and looks like one.
        def gaps_inside(matching: tf.Tensor) -> tf.Tensor:
            before = tf.cumsum(tf.cast(matching, tf.int32), 1, exclusive=True)
            return pick(before, tf.maximum(ends - 1, 0)) - pick(before, starts)

        must = tf.equal(gaps_inside(tf.not_equal(batch.gaps, JOIN)), 0)
        may = tf.equal(gaps_inside(tf.equal(batch.gaps, CUT)), 0)
        looks = tf.nn.softmax(self.level_output(hidden))[:, :, ABOVE_WORDS] < 0.5
        candidate = (ends > 0) & (must | (may & looks))
        holders = _within(starts, ends, starts, ends) & candidate[:, None]
        covered = tf.reduce_sum(tf.cast(holders, tf.int32), 2) > tf.cast(candidate, tf.int32)
        last_of = tf.one_hot(tf.where(candidate & ~covered, ends - 1, -1), length, dtype=tf.int32)
        ends_of_words = word_ends(tf.reduce_sum(last_of, 1) > 0)

        nodes = pick(tf.argmax(last_of, 1, tf.int32), tf.maximum(ends_of_words - 1, 0))
        tag_names = pick(batch.tag_names, starts_of(ends_of_words))
        tags = best_tags(self.tag_output(pick(hidden, nodes)), tag_names, self.labels)
        unknown = tf.fill(tf.shape(tags), UNLABELLED)
        chains = tf.where((ends > 0) & ~covered, best(self.phrase_output(hidden)), NO_PHRASE)
        return Analysis(Words(ends_of_words, tags, unknown, unknown), Phrases(starts, ends, chains))

    def _hidden(
        self, vectors: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor, training: bool
    ) -> tf.Tensor:
        """Nodes [B, S] -> [B, S, hidden]. Padding costs nothing and gets zeros."""
        where = tf.cast(tf.where(ends > 0), tf.int32)
        spans = (where[:, 0], tf.gather_nd(starts, where), tf.gather_nd(ends, where))
        hidden = self.spans.alone(vectors, *spans, training=training)
        units = hidden.shape[1]
        scattered = tf.scatter_nd(where, hidden, tf.concat([tf.shape(ends), [units]], 0))
        return tf.ensure_shape(scattered, [None, None, units])


def crossing(starts: tf.Tensor, ends: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
    """The chart of spans that overlap a given span [B, P], with neither inside the other."""
    gaps = tf.range(length + 1)[:, None]
    around = (starts[:, None] < gaps) & (gaps < ends[:, None])  # [B, n + 1, P]
    nearest_end = tf.reduce_min(tf.where(around, ends[:, None], length), 2)
    nearest_start = tf.reduce_max(tf.where(around, starts[:, None], 0), 2)
    grid_starts, grid_ends = span_grid(length)
    return (grid_ends > nearest_end[:, :-1, None]) | (
        grid_starts < tf.gather(nearest_start, grid_ends, axis=1)
    )


def _breaks_run(gaps: tf.Tensor) -> tf.Tensor:
    """The chart of spans that hold part of an unbreakable run, and something outside it."""
    joined = tf.equal(gaps, JOIN)
    _, grid_ends = span_grid(tf.shape(gaps)[1])
    runs = tf.cumsum(tf.cast(~joined, tf.int32), 1, exclusive=True)
    several_runs = tf.gather(runs, grid_ends - 1, axis=1) > runs[:, :, None]
    starts_inside = tf.pad(joined, [[0, 0], [1, 0]])[:, :-1, None]
    return several_runs & (starts_inside | tf.gather(joined, grid_ends - 1, axis=1))


def _same(starts: tf.Tensor, ends: tf.Tensor, others: tf.Tensor, stops: tf.Tensor) -> tf.Tensor:
    return tf.equal(starts[:, :, None], others[:, None]) & tf.equal(
        ends[:, :, None], stops[:, None]
    )


def _within(starts: tf.Tensor, ends: tf.Tensor, others: tf.Tensor, stops: tf.Tensor) -> tf.Tensor:
    return (starts[:, :, None] >= others[:, None]) & (ends[:, :, None] <= stops[:, None])


def _zero_padding(features: Features, batch: Batch) -> tf.Tensor:
    return features.vectors * tf.cast(batch.mask, tf.float32)[:, :, None]
