"""KMCNN's `prune_below`, against the whole chart and against enumeration."""

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse import ZhparseError
from keras_zhparse.decoding.word_cky import WORD
from keras_zhparse.models.config import KmcnnConfig, override
from keras_zhparse.models.kmcnn.pieces import pieces_of, single_steps
from keras_zhparse.models.kmcnn.span_network import SpanNetwork
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.request import Request
from keras_zhparse.text.constraints import CUT, FREE, JOIN
from tests import reference
from tests.models import test_labelled_chart as whole

POSSIBLE = np.array([[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0] * 5, [0, 0, 1, 1, 1]], bool)


def pruned_head():
    head = whole.make_head(False, chart_labels=True, prune_below=0.1)
    head.boundaries.score_gaps = lambda *_: tf.where(POSSIBLE, -2.0, -2.5)  # chances 0.12 and 0.08
    return head


def trees_over(bounds):
    bounds = sorted(bounds)
    return [
        {(bounds[i], bounds[j]): level for (i, j), level in tree.items()}
        for tree in reference.word_trees(0, len(bounds) - 1)
    ]


def test_a_chart_of_pieces_is_part_of_the_whole_chart():
    random = np.random.default_rng(0)
    network = SpanNetwork(KmcnnConfig(filters=4, hidden=3), 5)
    network.set_weights([random.normal(0, 0.5, each.shape) for each in network.weights])
    lengths = np.array([9, 1, 44], "int32")
    real = np.arange(44) < lengths[:, None]
    vectors = tf.constant(random.normal(size=(3, 44, 5)) * real[..., None], tf.float32)
    last = np.arange(44) == lengths[:, None] - 1
    pieces = pieces_of(tf.constant(real & (random.random(real.shape) < 0.4) | last))
    full, found = (
        network.chart(vectors, each, lambda nodes: nodes.hidden).numpy()
        for each in (single_steps(lengths, 44), pieces)
    )
    expected, spans = np.zeros_like(found), []
    for row, ends in enumerate(pieces.ends.numpy()):
        bounds = [0, *ends[ends > 0]]
        for i, j in zip(*np.triu_indices(len(bounds), 1), strict=True):
            expected[row, i, j - i - 1] = full[row, bounds[i], bounds[j] - bounds[i] - 1]
            spans.append((row, bounds[i], bounds[j]))
    np.testing.assert_allclose(found, expected, atol=1e-5)
    rows, starts, ends = np.array(spans, "int32").T
    alone = network.alone(vectors, *map(tf.constant, (rows, starts, ends)))
    np.testing.assert_allclose(alone, full[rows, starts, ends - starts - 1], atol=1e-4)


@pytest.mark.parametrize("gaps", [[FREE] * 5, [JOIN, FREE, CUT, JOIN, FREE]])
def test_decoding_finds_the_best_tree_over_the_gaps_that_are_left(gaps):
    head = pruned_head()
    found = head.decode(whole.FEATURES, whole.batch(gaps), None, Request(("con",)))
    for row, (n, scores) in enumerate(zip(whole.LENGTHS, whole.span_scores(head), strict=True)):
        cuts = {at for at in range(1, n) if gaps[at - 1] == CUT}
        free = {at for at in range(1, n) if gaps[at - 1] == FREE and POSSIBLE[row, at - 1]}
        allowed = [
            whole.best_labelling(tree, scores)
            for tree in trees_over({0, n} | cuts | free)
            if cuts <= {j for (_, j), level in tree.items() if level == WORD}
        ]
        _, best = max(allowed, key=lambda each: each[0])
        words = sorted((j, tag) for (_, j), (level, tag, _) in best.items() if level == WORD)
        assert [(j, tag) for j, tag in np.stack(found.words[:2], 2)[row] if j] == words
        assert whole.found_phrases(found, row) == {s: c for s, (*_, c) in best.items() if c}


def test_training_keeps_the_gold_boundaries_and_the_doubtful_gaps():
    head = pruned_head()
    gold = whole.gold([words for words, _ in whole.SENTENCES])
    losses, _ = head.loss(whole.FEATURES, whole.batch(), gold, None, False)
    for row, (scores, (words, chains)) in enumerate(
        zip(whole.span_scores(head), whole.SENTENCES, strict=True)
    ):
        n, ends = whole.LENGTHS[row], {j for _, j in words}
        trees = trees_over({0} | ends | {at for at in range(1, n) if POSSIBLE[row, at - 1]})
        right = {span: whole.gold_label(span, words, chains) for span in scores}
        crosses = {span: reference.crosses(span, chains) for span in scores}
        costly = {
            span: {k: v + whole.KAPPA * (crosses[span] or k != right[span]) for k, v in own.items()}
            for span, own in scores.items()
        }
        rival = max(whole.best_labelling(tree, costly)[0] for tree in trees)
        correct = max(sum(scores[s][right[s]] for s in t) for t in trees if t.keys() >= set(chains))
        assert losses["hinge"][row].numpy() == pytest.approx(rival - correct, abs=1e-4)
        chances = reference.sigmoid(np.where(POSSIBLE[row], -2.0, -2.5))
        chances = [chances[at - 1] if at in ends else 1 - chances[at - 1] for at in range(1, n)]
        assert losses["boundaries"][row].numpy() == pytest.approx(-np.log(chances).sum(), abs=1e-4)


def test_a_pipeline_has_no_gaps_to_prune():
    with pytest.raises(ZhparseError, match="prune_below needs"):
        override(PRESETS["kmcnn-pipeline"], {"kmcnn": {"prune_below": 0.1}})
