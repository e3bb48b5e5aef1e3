"""KMCNN's `chart_labels` and `one_gold_tree`, against enumeration of every tree and label."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.decoding.word_cky import ABOVE_WORDS, INSIDE_WORD, WORD
from keras_zhparse.models.contracts import Analysis, Batch, Features, Gold, Phrases, Words
from keras_zhparse.models.kmcnn.heads import CharacterTreeHead, WordTreeHead
from keras_zhparse.models.kmcnn.scorer import KmcnnScorer
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.request import Request
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.text.constraints import CUT, FREE, JOIN
from tests import reference

LABELS = Labels(((None, "N"), (None, "V"), (None, "P")), (), ((), ("NP",), ("S",)))
PAPER = replace(
    PRESETS["kmcnn-paper"].kmcnn, chart_labels=True, one_gold_tree=False, mean_label_loss=False
)
KAPPA = 0.7
# Each sentence's words as {span: tag}, and its words' and phrases' chains.
SENTENCES = [
    ({(0, 3): 1, (3, 4): 0, (4, 5): 2}, {(0, 3): 1, (0, 5): 2}),
    ({(0, 1): 2, (1, 2): 0, (2, 3): 1, (3, 5): 0}, {(1, 5): 1, (3, 5): 0, (0, 5): 2}),
    ({(0, 1): 1}, {(0, 1): 2}),
    ({(0, 2): 0, (2, 4): 1}, {(0, 2): 0, (2, 4): 1, (0, 4): 2}),
]
LENGTHS = [max(words)[1] for words, _ in SENTENCES]
VECTORS = tf.constant(np.random.default_rng(1).normal(size=(4, 5, 3)), tf.float32)
FEATURES = Features(VECTORS, None, VECTORS)


def padded(rows):
    return tf.ragged.constant(rows).to_tensor()


def batch(gaps=FREE):
    zeros = tf.zeros([4, 5], tf.int32)
    return Batch(padded([[1] * n for n in LENGTHS]), tf.constant(LENGTHS), zeros + gaps, zeros)


def gold(words):
    ends, tags = tf.unstack(padded([[[j, t] for (_, j), t in w.items()] for w in words]), axis=2)
    phrases = padded([[[*span, c] for span, c in chains.items()] for _, chains in SENTENCES])
    return Gold(words=Words(ends, tags, ends, ends), phrases=Phrases(*tf.unstack(phrases, axis=2)))


def make_head(over_words, **settings):
    config = replace(PAPER, filters=3, hidden=6, kappa=KAPPA, centred=True, **settings)
    scorer = KmcnnScorer(config, 3)
    head = WordTreeHead(scorer, LABELS, 1) if over_words else CharacterTreeHead(scorer, LABELS)
    random = np.random.default_rng(0)
    head.set_weights([random.normal(0, 0.5, each.shape) for each in head.weights])
    if over_words:  # each character stands for a word
        head.embed = lambda *_: VECTORS
    return head


def span_scores(head):
    """For each sentence, {span: {(level, tag, chain): score}}, from each span run alone."""
    spans = [(row, i, j) for row, n in enumerate(LENGTHS) for j in range(n + 1) for i in range(j)]
    found = [{} for _ in LENGTHS]
    hiddens = head.scorer.spans.alone(VECTORS, *tf.unstack(tf.constant(spans), axis=1)).numpy()

    def output(layer, hidden):
        return hidden @ layer.kernel.numpy() + layer.bias.numpy()

    for (row, i, j), hidden in zip(spans, hiddens, strict=True):
        chains = output(head.phrase_output, hidden)
        chains -= chains[0]
        labels = {(ABOVE_WORDS, None, c): chains[c] for c in range(3)}
        if isinstance(head, CharacterTreeHead):
            tags = output(head.tag_output, hidden)
            tags -= tags.max()
            levels = reference.log_softmax(output(head.level_output, hidden))
            labels |= {(WORD, t, c): tags[t] + chains[c] for t, c in product(range(3), range(3))}
            labels[INSIDE_WORD, None, None] = 0
            labels = {label: score + levels[label[0]] for label, score in labels.items()}
        own = output(head.scorer.score, hidden)[0]
        found[row][i, j] = {k: own + v * head.scorer.chart_labels for k, v in labels.items()}
    return found


def trees(length, over_words):
    if over_words:
        return [dict.fromkeys(tree, ABOVE_WORDS) for tree in reference.binary_trees(0, length)]
    return list(reference.word_trees(0, length))


def gold_label(span, words, chains):
    if span in words:
        return WORD, words[span], chains.get(span, 0)
    if any(i <= span[0] and span[1] <= j for i, j in words):
        return INSIDE_WORD, None, None
    return ABOVE_WORDS, None, chains.get(span, 0)


def best_labelling(tree, scores):
    """A tree's score, and {span: label}."""
    labels = {
        span: max((each for each in scores[span] if each[0] == level), key=scores[span].get)
        for span, level in tree.items()
    }
    return sum(scores[span][label] for span, label in labels.items()), labels


def expected_hinge(scores, length, words, chains, scorer):
    def right_score(tree):
        return sum(scores[span][gold_label(span, words, chains)] for span in tree)

    def cost(span, label):
        absent = span not in right if scorer.one_gold_tree else reference.crosses(span, chains)
        return KAPPA * (
            absent or (scorer.chart_labels and label != gold_label(span, words, chains))
        )

    right = max((t for t in reference.binary_trees(0, length) if t >= set(chains)), key=right_score)
    costly = {s: {k: v + cost(s, k) for k, v in labels.items()} for s, labels in scores.items()}
    return max(best_labelling(t, costly)[0] for t in trees(length, not words)) - right_score(right)


def one_character_words():
    return [{(at, at + 1): 0 for at in range(length)} for length in LENGTHS]


@pytest.mark.parametrize(
    ("over_words", "chart_labels", "one_gold_tree"),
    [(False, True, True), (False, True, False), (False, False, True), (True, True, True)],
)
def test_the_hinge_charges_each_wrong_labelled_span(over_words, chart_labels, one_gold_tree):
    head = make_head(over_words, chart_labels=chart_labels, one_gold_tree=one_gold_tree)
    given = gold(one_character_words() if over_words else [words for words, _ in SENTENCES])
    with tf.GradientTape() as tape:
        hinges = head.loss(FEATURES, batch(), given, None, False)[0]["hinge"]
    expected = [
        expected_hinge(scores, length, {} if over_words else words, chains, head.scorer)
        for scores, length, (words, chains) in zip(
            span_scores(head), LENGTHS, SENTENCES, strict=True
        )
    ]
    np.testing.assert_allclose(hinges, expected, atol=1e-4)
    gradient = tape.gradient(hinges, head.phrase_output.kernel.value, unconnected_gradients="zero")
    assert np.isfinite(gradient).all()
    assert np.any(gradient) == chart_labels


def found_phrases(analysis, row):
    return {(i, j): chain for i, j, chain in np.stack(analysis.phrases, 2)[row] if chain and j}


@pytest.mark.parametrize(
    "gaps", [[FREE] * 5, [JOIN, FREE, CUT, JOIN, FREE], [CUT, CUT, JOIN, FREE, FREE]]
)
def test_decoding_finds_the_best_labelled_tree_that_the_gaps_allow(gaps):
    head = make_head(False, chart_labels=True)
    found = head.decode(FEATURES, batch(gaps), None, Request(("con",)))
    for row, (length, scores) in enumerate(zip(LENGTHS, span_scores(head), strict=True)):
        allowed = []
        for tree in trees(length, False):
            cuts = {j for (_, j), level in tree.items() if level == WORD}
            if all(gaps[at - 1] != (JOIN if at in cuts else CUT) for at in range(1, length)):
                allowed.append(best_labelling(tree, scores))
        _, best = max(allowed, key=lambda each: each[0])
        words = sorted((j, tag) for (_, j), (level, tag, _) in best.items() if level == WORD)
        assert [(j, tag) for j, tag in np.stack(found.words[:2], 2)[row] if j] == words
        assert found_phrases(found, row) == {span: c for span, (*_, c) in best.items() if c}


def test_decoding_over_words_finds_the_best_labelled_tree():
    head = make_head(True, chart_labels=True)
    found = head.decode(
        FEATURES, batch(), Analysis(gold(one_character_words()).words), Request(("con",))
    )
    for row, (length, scores) in enumerate(zip(LENGTHS, span_scores(head), strict=True)):
        _, best = max((best_labelling(t, scores) for t in trees(length, True)), key=lambda e: e[0])
        assert found_phrases(found, row) == {span: c for span, (*_, c) in best.items() if c}
