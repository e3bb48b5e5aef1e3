"""Heads that label the nodes of one binary tree, over characters or over words."""

import keras
import tensorflow as tf

from keras_zhparse.decoding.cky import span_grid
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.contracts import (
    UNLABELLED,
    Analysis,
    Batch,
    Features,
    Gold,
    Head,
    Nodes,
    Phrases,
    TreeScorer,
    Words,
)
from keras_zhparse.models.labels import NO_PHRASE, Labels
from keras_zhparse.models.tensors import (
    best,
    best_tags,
    cross_entropy,
    pick,
    same_spans,
    starts_of,
    word_ends,
)
from keras_zhparse.text.constraints import CUT, JOIN

# A node's label has three parts: its level, a word's tag, and its chain of phrases.
ABOVE_WORDS, WORD, INSIDE_WORD = range(3)


class CharacterTreeHead(Head):
    """Words, tags and phrases from one tree over characters (Zheng et al. 2015)."""

    def __init__(self, scorer: TreeScorer, labels: Labels) -> None:
        super().__init__()
        self.labels, self.scorer = labels, scorer
        self.level_output = Affine(scorer.units, 3)
        self.tag_output = Affine(scorer.units, len(labels.tags))
        self.phrase_output = Affine(scorer.units, len(labels.phrases))
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        words, phrases = gold.words, gold.phrases
        wrong = crossing(phrases.starts, phrases.ends, tf.shape(batch.characters)[1])
        hinge, nodes = self.scorer.hinge(features.vectors, batch.lengths, wrong, training)
        starts, ends, hidden = nodes
        as_word = same_spans(starts, ends, words.starts, words.ends)
        is_word = tf.reduce_any(as_word, 2)
        inside = tf.reduce_any(_within(starts, ends, words.starts, words.ends), 2)
        levels = tf.where(is_word, WORD, tf.where(inside, INSIDE_WORD, ABOVE_WORDS))
        chains, real = _gold_chains(nodes, phrases), ends > 0
        label_loss = (
            cross_entropy(self.level_output(hidden), levels, real)
            + cross_entropy(self.tag_output(hidden), _label_of(as_word, words.tags), real & is_word)
            + cross_entropy(self.phrase_output(hidden), chains, real & (is_word | ~inside))
        )
        return {"hinge": hinge, "labels": label_loss}, Analysis(words, phrases)

    def decode(self, features: Features, batch: Batch, found: Analysis | None) -> Analysis:
        forbidden = _breaks_run(batch.gaps)
        starts, ends, hidden = self.scorer.best_tree(features.vectors, batch.lengths, forbidden)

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
        lasts = tf.where(candidate & ~covered, ends - 1, -1)
        last_of = tf.one_hot(lasts, tf.shape(batch.gaps)[1], dtype=tf.int32)
        ends_of_words = word_ends(tf.reduce_sum(last_of, 1) > 0)

        nodes = pick(tf.argmax(last_of, 1, tf.int32), tf.maximum(ends_of_words - 1, 0))
        tag_names = pick(batch.tag_names, starts_of(ends_of_words))
        tags = best_tags(self.tag_output(pick(hidden, nodes)), tag_names, self.labels)
        unknown = tf.fill(tf.shape(tags), UNLABELLED)
        chains = tf.where((ends > 0) & ~covered, best(self.phrase_output(hidden)), NO_PHRASE)
        return Analysis(Words(ends_of_words, tags, unknown, unknown), Phrases(starts, ends, chains))


class WordTreeHead(Head):
    """The second half of a pipeline: a tree over the words and tags that a tagger found."""

    def __init__(self, scorer: TreeScorer, labels: Labels, tag_size: int) -> None:
        super().__init__()
        self.scorer = scorer
        initializer = keras.initializers.RandomNormal(0, 0.5)
        self.tag_table = self.add_weight((len(labels.tags), tag_size), initializer)
        self.phrase_output = Affine(scorer.units, len(labels.phrases))
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        words = gold.words
        phrases = gold.phrases.in_words(words)
        wrong = crossing(phrases.starts, phrases.ends, tf.shape(words.ends)[1])
        hinge, nodes = self.scorer.hinge(
            self._embed(features, words), words.counts, wrong, training
        )
        logits = self.phrase_output(nodes.hidden)
        label_loss = cross_entropy(logits, _gold_chains(nodes, phrases), nodes.ends > 0)
        return {"hinge": hinge, "labels": label_loss}, Analysis(words, gold.phrases)

    def decode(self, features: Features, batch: Batch, found: Analysis | None) -> Analysis:
        assert found is not None
        words = found.words
        starts, ends, hidden = self.scorer.best_tree(self._embed(features, words), words.counts)
        chains = tf.where(ends > 0, best(self.phrase_output(hidden)), NO_PHRASE)
        return found._replace(phrases=Phrases(starts, ends, chains).in_characters(words))

    def _embed(self, features: Features, words: Words) -> tf.Tensor:
        strings = features.substrings.embed(words.starts, words.ends)
        return tf.concat([strings, tf.gather(self.tag_table.value, words.tags)], -1)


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


def _gold_chains(nodes: Nodes, phrases: Phrases) -> tf.Tensor:
    same = same_spans(nodes.starts, nodes.ends, phrases.starts, phrases.ends)
    return _label_of(same, phrases.labels)


def _label_of(same: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(tf.where(same, labels[:, None], 0), 2)


def _within(starts: tf.Tensor, ends: tf.Tensor, others: tf.Tensor, stops: tf.Tensor) -> tf.Tensor:
    return (starts[:, :, None] >= others[:, None]) & (ends[:, :, None] <= stops[:, None])
