"""Heads that label the nodes of one binary tree, over characters or over words."""

from typing import TypeGuard

import keras
import tensorflow as tf

from keras_zhparse.decoding.cky import FORBIDDEN, span_grid
from keras_zhparse.decoding.word_cky import ABOVE_WORDS, INSIDE_WORD, LEVELS, WORD
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.contracts import (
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
from keras_zhparse.models.kmcnn.known_strings import KnownStrings
from keras_zhparse.models.kmcnn.node_labels import (
    Parts,
    best_by_level,
    chain_scores,
    gold_chains,
    gold_parts,
    right_and_wrong,
    right_and_wrong_by_level,
    within,
)
from keras_zhparse.models.kmcnn.pieces import BoundaryScorer, single_steps
from keras_zhparse.models.kmcnn.scorer import KmcnnScorer, LabelScores
from keras_zhparse.models.request import Request
from keras_zhparse.models.tensors import best, best_tags, cross_entropy, pick, starts_of, word_ends
from keras_zhparse.tasks import CONSTITUENTS
from keras_zhparse.tasks.labels import NO_PHRASE, Labels
from keras_zhparse.text.constraints import CUT, JOIN


class CharacterTreeHead(Head):
    """Words, tags and phrases from one tree over characters (Zheng et al. 2015)."""

    def __init__(
        self, scorer: TreeScorer, labels: Labels, known: KnownStrings | None = None
    ) -> None:
        super().__init__()
        self.labels, self.scorer, self.known = labels, scorer, known
        self.tells_unknown_strings = known is not None
        width = scorer.units + (known.size if known else 0)
        self.level_output = Affine(width, len(LEVELS))
        self.tag_output = Affine(width, len(labels.tags))
        self.phrase_output = Affine(width, len(labels.phrases))
        self.boundaries = None
        if isinstance(scorer, KmcnnScorer) and scorer.prune_below:
            self.boundaries = BoundaryScorer(scorer.prune_below, scorer.width)
        self.built = True

    def embed(self, features: Features) -> tf.Tensor:
        return self.known.widen_characters(features) if self.known else features.vectors

    def score_labels(self, features: Features, nodes: Nodes) -> Parts:
        """The nodes' logits. The spans' own scores are the scorer's."""
        hidden = self.known.widen_nodes(features, nodes) if self.known else nodes.hidden
        return Parts(self.level_output(hidden), self.tag_output(hidden), self.phrase_output(hidden))

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        words, phrases = gold.words, gold.phrases

        def judged(nodes: Nodes) -> tf.Tensor:
            logits = self.score_labels(features, nodes)
            return right_and_wrong_by_level(logits, gold_parts(nodes, words, phrases))

        vectors, losses = self.embed(features), {}
        if self.boundaries:
            losses["boundaries"], pieces = self.boundaries.loss(vectors, batch, words)
        else:
            pieces = single_steps(batch.lengths, tf.shape(vectors)[1])
        hinge, nodes = _hinge(self.scorer, vectors, pieces, phrases.in_words(pieces), judged)
        logits, labels = self.score_labels(features, nodes), gold_parts(nodes, words, phrases)
        real = nodes.ends > 0
        label_loss = (
            cross_entropy(logits.levels, labels.levels, real)
            + cross_entropy(logits.tags, labels.tags, real & tf.equal(labels.levels, WORD))
            + cross_entropy(logits.chains, labels.chains, real & (labels.levels < INSIDE_WORD))
        )
        label_loss /= _label_divisor(self.scorer, pieces)
        return {"hinge": hinge, "labels": label_loss} | losses, Analysis(words, phrases)

    def decode(
        self, features: Features, batch: Batch, found: Analysis | None, request: Request
    ) -> Analysis:
        tree, like_word = self._tree(features, batch)
        starts, ends, logits = tree.starts, tree.ends, self.score_labels(features, tree)
        # A word is the highest node that is like one.
        candidate = (ends > 0) & like_word
        holders = within(starts, ends, starts, ends) & candidate[:, None]
        covered = tf.reduce_sum(tf.cast(holders, tf.int32), 2) > tf.cast(candidate, tf.int32)
        lasts = tf.where(candidate & ~covered, ends - 1, -1)
        last_of = tf.one_hot(lasts, tf.shape(batch.gaps)[1], dtype=tf.int32)
        ends_of_words = word_ends(tf.reduce_sum(last_of, 1) > 0)

        nodes = pick(tf.argmax(last_of, 1, tf.int32), tf.maximum(ends_of_words - 1, 0))
        tag_names = pick(batch.tag_names, starts_of(ends_of_words))
        tags = best_tags(pick(logits.tags, nodes), tag_names, self.labels)
        chains = tf.where((ends > 0) & ~covered, best(logits.chains), NO_PHRASE)
        return Analysis(Words.bare(ends_of_words, tags), Phrases(starts, ends, chains))

    def _tree(self, features: Features, batch: Batch) -> tuple[Nodes, tf.Tensor]:
        """The best tree's nodes, and which of them are like words."""

        def allowed_labels(nodes: Nodes) -> tf.Tensor:
            barred = _cannot_be_word(nodes, batch)[..., None] & [each == WORD for each in LEVELS]
            return tf.where(barred, FORBIDDEN, best_by_level(self.score_labels(features, nodes)))

        vectors = self.embed(features)
        if _labels_chart(self.scorer):
            if self.boundaries:
                pieces = self.boundaries.decode(vectors, batch)
            else:
                pieces = single_steps(batch.lengths, tf.shape(vectors)[1])
            nodes, levels = self.scorer.best_labelled_tree(vectors, pieces, allowed_labels)
            return nodes, tf.equal(levels, WORD)
        nodes = self.scorer.best_tree(vectors, batch.lengths, _breaks_run(batch.gaps))
        must = ~_holds(nodes, tf.not_equal(batch.gaps, JOIN))
        may = ~_holds(nodes, tf.equal(batch.gaps, CUT))
        looks = tf.nn.softmax(self.score_labels(features, nodes).levels)[:, :, ABOVE_WORDS] < 0.5
        return nodes, must | (may & looks)


class WordTreeHead(Head):
    """The second half of a pipeline: a tree over the words and tags that a tagger found."""

    def __init__(self, scorer: TreeScorer, labels: Labels, tag_size: int) -> None:
        super().__init__()
        self.scorer = scorer
        initializer = keras.initializers.RandomNormal(0, 0.5)
        self.tag_table = self.add_weight((len(labels.tags), tag_size), initializer)
        self.phrase_output = Affine(scorer.units, len(labels.phrases))
        self.built = True

    def score_labels(self, hidden: tf.Tensor) -> tf.Tensor:
        """The chains' logits for nodes [B, S, units]. The spans' own scores are the scorer's."""
        return self.phrase_output(hidden)

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        words = gold.words
        phrases = gold.phrases.in_words(words)

        def judged(nodes: Nodes) -> tf.Tensor:
            scores = chain_scores(self.score_labels(nodes.hidden))
            return tf.stack(right_and_wrong(scores, gold_chains(nodes, phrases)), -1)

        vectors = self.embed(features, words)
        pieces = single_steps(words.counts, tf.shape(vectors)[1])
        hinge, nodes = _hinge(self.scorer, vectors, pieces, phrases, judged)
        logits = self.score_labels(nodes.hidden)
        label_loss = cross_entropy(logits, gold_chains(nodes, phrases), nodes.ends > 0)
        label_loss /= _label_divisor(self.scorer, pieces)
        return {"hinge": hinge, "labels": label_loss}, Analysis(words, gold.phrases)

    def decode(
        self, features: Features, batch: Batch, found: Analysis | None, request: Request
    ) -> Analysis:
        assert found is not None
        if not request.needs(CONSTITUENTS):
            return found
        words = found.words
        vectors = self.embed(features, words)

        def best_chain(nodes: Nodes) -> tf.Tensor:
            return tf.reduce_max(chain_scores(self.score_labels(nodes.hidden)), -1, keepdims=True)

        if _labels_chart(self.scorer):
            pieces = single_steps(words.counts, tf.shape(vectors)[1])
            nodes, _ = self.scorer.best_labelled_tree(vectors, pieces, best_chain)
        else:
            nodes = self.scorer.best_tree(vectors, words.counts)
        starts, ends, hidden, _ = nodes
        chains = tf.where(ends > 0, best(self.score_labels(hidden)), NO_PHRASE)
        return found._replace(phrases=Phrases(starts, ends, chains).in_characters(words))

    def embed(self, features: Features, words: Words) -> tf.Tensor:
        strings = features.substrings.embed(words.starts, words.ends)
        return tf.concat([strings, tf.gather(self.tag_table.value, words.tags)], -1)


def _labels_chart(scorer: TreeScorer) -> TypeGuard[KmcnnScorer]:
    return isinstance(scorer, KmcnnScorer) and scorer.chart_labels


def _label_divisor(scorer: TreeScorer, pieces: Words) -> tf.Tensor | float:
    if isinstance(scorer, KmcnnScorer) and scorer.mean_label_loss:
        return tf.cast(2 * pieces.counts - 1, tf.float32)
    return 1.0


def _hinge(
    scorer: TreeScorer,
    vectors: tf.Tensor,
    pieces: Words,
    gold: Phrases,
    labels: LabelScores,
) -> tuple[tf.Tensor, Nodes]:
    """`gold` counts in pieces."""
    wrong = crossing(gold.starts, gold.ends, tf.shape(pieces.ends)[1])
    if _labels_chart(scorer):
        return scorer.labelled_hinge(vectors, pieces, wrong, labels)
    return scorer.hinge(vectors, pieces.counts, wrong)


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


def _cannot_be_word(nodes: Nodes, batch: Batch) -> tf.Tensor:
    inner = tf.sequence_mask(batch.lengths - 1, tf.shape(batch.gaps)[1])
    joined = tf.pad(inner & tf.equal(batch.gaps, JOIN), [[0, 0], [1, 0]])
    splits_run = nodes.pick(joined, nodes.starts) | nodes.pick(joined, nodes.ends)
    return splits_run | _holds(nodes, tf.equal(batch.gaps, CUT))


def _holds(nodes: Nodes, gaps: tf.Tensor) -> tf.Tensor:
    """Whether any of the marked gaps [B, n] lies inside each node."""
    before = tf.cumsum(tf.cast(gaps, tf.int32), 1, exclusive=True)
    return nodes.pick(before, tf.maximum(nodes.ends - 1, 0)) > nodes.pick(before, nodes.starts)
