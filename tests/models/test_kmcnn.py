from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.config import KmcnnConfig, override
from keras_zhparse.models.contracts import Batch, Nodes
from keras_zhparse.models.kmcnn.pieces import single_steps
from keras_zhparse.models.kmcnn.span_network import SpanNetwork
from keras_zhparse.text.folding import code_points_of
from keras_zhparse.training.annotation import annotate
from tests import reference, tiny

PLAIN = KmcnnConfig(
    filters=4, hidden=3, context=False, direct_edges=False, centred=False, rectified=False
)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"activation": "sigmoid"},
        {"k": (1, 1), "centred": True},
        {"windows": (2, 2), "k": (4, 2)},
        {"context": True},
        {"rectified": True},
        {"context": True, "direct_edges": True},
    ],
)
def test_shared_work_equals_each_span_alone(settings):
    random = np.random.default_rng(0)
    config = replace(PLAIN, **settings)
    network = SpanNetwork(config, 5)
    network.set_weights([random.normal(0, 0.5, each.shape) for each in network.weights])
    vectors = random.normal(size=(2, 15, 5)).astype("float32")
    vectors[1, 3:11] = vectors[1, 2]  # repeats make ties
    spans = np.array([(r, i, j) for r in range(2) for j in range(16) for i in range(j)], "int32")
    rows, starts, ends = spans.T
    alone = network.alone(tf.constant(vectors), *map(tf.constant, spans.T)).numpy()
    pieces = single_steps(tf.constant([15, 15]), 15)
    chart = network.chart(tf.constant(vectors), pieces, lambda nodes: nodes.hidden).numpy()
    np.testing.assert_allclose(chart[rows, starts, ends - starts - 1], alone, atol=1e-4)
    if config.context:
        return
    activation = {"tanh": np.tanh, "sigmoid": reference.sigmoid}[config.activation]
    for (row, start, end), hidden in zip(spans, alone, strict=True):
        values = vectors[row, start:end]
        for convolution, k in zip((network.first, network.second), config.k, strict=True):
            columns = reference.wide_conv(values, *convolution.get_weights())
            values = reference.k_max(activation(columns), k)
        kernel, bias = network.hidden.get_weights()
        total = values.ravel() @ kernel + bias
        expected = 4 * reference.sigmoid(total) - 2 if config.centred else reference.sigmoid(total)
        expected = np.maximum(total, total / 10) if config.rectified else expected
        np.testing.assert_allclose(hidden, expected, atol=1e-4)


def test_direct_edges_read_the_characters_on_both_sides_of_each_edge():
    network = SpanNetwork(replace(PLAIN, filters=2, context=True, direct_edges=True), 5)
    network.hidden.set_weights([np.zeros(each.shape) for each in network.hidden.weights])
    vectors = np.random.default_rng(0).normal(size=(1, 4, 5)).astype("float32")
    around = np.pad(vectors[0], [[1, 1], [0, 0]])
    opening, closing = np.split(network.edges.kernel.numpy(), 2, 1)
    spans = np.array([(0, i, j) for j in range(5) for i in range(j)], "int32")
    expected = [
        around[i : i + 2].ravel() @ opening + around[j : j + 2].ravel() @ closing
        for _, i, j in spans
    ]
    found = network.alone(tf.constant(vectors), *map(tf.constant, spans.T))
    np.testing.assert_allclose(found, reference.sigmoid(np.array(expected)), atol=1e-5)


def test_rounding_does_not_reorder_a_repeated_clause():
    random = np.random.default_rng(0)
    network = SpanNetwork(replace(PLAIN, filters=8), 5)
    network.set_weights([random.normal(0, 0.3, each.shape) for each in network.weights])
    exact = np.tile(random.normal(size=(1, 7, 5)), (1, 4, 1))
    ends = tf.range(1, 29)

    def outputs(vectors):
        vectors = tf.constant(vectors, tf.float32)
        chart = network.chart(
            vectors, single_steps(tf.constant([28]), 28), lambda nodes: nodes.hidden
        )
        return chart, network.alone(vectors, ends * 0, ends * 0, ends)

    rounded = exact * random.normal(1, 2e-7, exact.shape)
    for one, other in zip(outputs(exact), outputs(rounded), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


def test_hinge_is_the_best_rival_less_the_best_correct_binarisation():
    unlabelled = {"kmcnn": {"chart_labels": False, "substrings": False}}
    network = tiny.untrained(override(tiny.config("kmcnn"), unlabelled))
    head = network.heads[0].scorer
    sentences = [each for each in tiny.sentences() if len(each.text) <= 8][:6]
    batch, gold = tiny.batch_and_gold(network, sentences)
    hinges = network.sentence_losses(batch, gold, training=False)["hinge"]
    pieces = single_steps(batch.lengths, batch.gaps.shape[1])
    charts = head.chart(network.features(batch).vectors, pieces).numpy()[..., 0]
    expected = []
    for chart, each in zip(charts, annotate(sentences, network.settings, {}), strict=True):
        spans = [phrase[:2] for phrase in each.phrases]
        trees = [
            (sum(chart[i, j - i - 1] for i, j in t), sum(reference.crosses(s, spans) for s in t))
            for t in reference.binary_trees(0, len(each.text))
        ]
        rival = max(score + head.kappa * wrong for score, wrong in trees)
        expected.append(rival - max(score for score, wrong in trees if not wrong))
    assert max(expected) > 0
    np.testing.assert_allclose(hinges, expected, atol=1e-4)


def test_word_structures_fix_the_tree_inside_a_word():
    sentence = next(s for s in tiny.sentences() if "图书馆" in [word.text for word in s.words])
    start = sentence.text.index("图书馆")
    plain, structured = (
        set(annotate([sentence], tiny.config("kmcnn"), structures)[0].phrases)
        for structures in ({}, {"图书馆": [(0, 2)]})
    )
    assert structured - plain == {(start, start + 2, ())}


def test_characters_and_spans_read_the_known_strings_that_they_should(networks):
    network = networks("kmcnn")
    known, table = network.heads[0].known, network.embedding.table.numpy()
    rows = {string: row for row, string in enumerate(network.strings, 1)}
    text = "我们图书馆好"
    assert {"我们", "图书馆"} <= rows.keys()
    characters = tf.constant([code_points_of(text)])
    features = network.features(Batch(characters, tf.constant([len(text)]), None, None))

    def vector(start, end):
        return table[rows.get(text[start:end], 0) if start >= 0 and end <= len(text) else 0]

    kernel, bias = known.summary.get_weights()
    for at, found in enumerate(known.widen_characters(features)[0]):
        spans = [(at, at + n) for n in (1, 2, 3, 4)] + [(at + 1 - n, at + 1) for n in (2, 3, 4)]
        summary = np.concatenate([vector(*span) for span in spans]) @ kernel + bias
        np.testing.assert_allclose(found, [*features.vectors[0, at], *summary], atol=1e-5)
    spans = [(start, end) for end in range(len(text) + 1) for start in range(end)]
    nodes = Nodes(*tf.unstack(tf.constant([spans]), axis=2), tf.zeros([1, len(spans), 0]))
    found = known.widen_nodes(features, nodes)[0]
    np.testing.assert_array_equal(found, [vector(*span) for span in spans])
