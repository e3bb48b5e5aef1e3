import itertools
import re

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.config import EmbeddingConfig, GraphConfig
from keras_zhparse.models.embedding import StringEmbedding
from keras_zhparse.models.joint.entities import LEAST_SPAN_LOGIT, EntityTagger
from keras_zhparse.models.joint.graph import GraphHead, _word_chances
from keras_zhparse.models.tensors import IMPOSSIBLE, word_ends
from keras_zhparse.tasks.labels import Labels


def test_a_words_chance_is_that_of_all_segmentations_that_hold_it():
    logits = np.array([1.5, -0.5, -2.0, 0.3, 9.0], np.float32)
    free = np.array([True, True, True, True, False])
    is_last = tf.constant([logits > 0])
    found = _word_chances(logits[None], free[None], is_last, word_ends(is_last))[0]
    expected = dict.fromkeys([(0, 1), (1, 4), (4, 5)], 0.0)
    for cuts in itertools.product([False, True], repeat=4):
        chance = np.prod(1 / (1 + np.exp(np.where(cuts, -logits[:4], logits[:4]))))
        for span in expected.keys() & set(itertools.pairwise([0, *np.flatnonzero(cuts) + 1, 5])):
            expected[span] += chance
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-6)


def test_an_entitys_words_vote_on_its_label_and_none_begins_inside(monkeypatch):
    places = 9 * tf.one_hot([[2, 2, 1, 0, 2, 2]], 3)  # inside, inside, begin, outside, inside
    labels = tf.constant([[[1.0, 0], [0, 5], [3, 0], [9, 0], [0, 1], [9, 0]]])
    tagger = EntityTagger(2, 2, GraphConfig(entity_spans=False))
    monkeypatch.setattr(tagger, "logits", lambda *_: (places, labels, None))
    assert tagger.decode(None, None, tf.sequence_mask([5], 6))[0].numpy().tolist() == [
        [3, 4, 1, 0, 3, 0]
    ]


def test_an_entitys_chance_is_that_of_its_words_places_and_of_their_mean_vote(monkeypatch):
    places, labels = (
        np.log([[[0.2, 0.7, 0.1], [0.3, 0.1, 0.6]]]),
        np.log([[[0.9, 0.1], [0.5, 0.5]]]),
    )
    tagger = EntityTagger(2, 2, GraphConfig())
    monkeypatch.setattr(tagger, "logits", lambda *_: (np.float32(places), np.float32(labels), None))
    _, chances = tagger.decode(None, None, tf.ones([1, 2], tf.bool))
    np.testing.assert_allclose(chances, [[0.8 * 0.6 * 0.75] * 2], 1e-5)


def spans_of(tags):
    """IOB numbers -> (first, last) pairs."""
    letters = "".join("O" if tag <= 0 else "B" if tag % 2 else "I" for tag in tags)
    return {(found.start(), found.end() - 1) for found in re.finditer("BI*", letters)}


def test_a_span_stands_if_it_is_its_first_words_best_and_no_rival_overlaps_it(monkeypatch):
    random, size = np.random.default_rng(0), 7
    logits = np.where(np.tri(size).T, random.normal(-1.5, 1.5, (60, size, size)), IMPOSSIBLE)
    tagger = EntityTagger(2, 1, GraphConfig())
    outputs = None, tf.zeros([60, size, 1]), tf.constant(logits, tf.float32)
    monkeypatch.setattr(tagger, "logits", lambda *_: outputs)
    found = map(np.array, tagger.decode(None, None, tf.ones([60, size], tf.bool)))
    for row, tags, chances in zip(logits, *found, strict=True):
        for first, last in spans_of(tags):
            assert chances[first : last + 1] == pytest.approx(
                1 / (1 + np.exp(-row[first, last])), 1e-5
            )
        offers = [span for span in enumerate(row.argmax(1)) if row[span] > LEAST_SPAN_LOGIT]
        assert spans_of(tags) == {
            span
            for span in offers
            if not any(row[a, b] > row[span] and a <= span[1] and span[0] <= b for a, b in offers)
        }


def test_the_span_loss_sums_over_every_span_of_the_labelled_rows():
    random = np.random.default_rng(0)
    tags = np.array([[1, 2, 3, 0, 1, 2], [0, 3, 4, 4, 0, 0], [-1] * 6], np.int32)
    lengths = [6, 4, 5]
    vectors, mask = random.normal(size=(3, 6, 2)).astype("float32"), tf.sequence_mask(lengths)
    tagger = EntityTagger(4, 2, GraphConfig(entity_weight=1))
    logits = tagger.logits(vectors, vectors, mask)[2].numpy()
    expected = [
        sum(
            np.logaddexp(0, logits[row][span] * (-1 if span in spans_of(tags[row]) else 1))
            for span in itertools.combinations_with_replacement(range(lengths[row]), 2)
        )
        for row in range(2)
    ]
    with_spans = tagger.loss(vectors, vectors, tf.constant(tags), mask)
    tagger.spans = None
    without = tagger.loss(vectors, vectors, tf.constant(tags), mask)
    np.testing.assert_allclose(with_spans - without, [*expected, 0], rtol=1e-4)


def test_each_arc_gains_the_score_of_its_distance():
    config = GraphConfig(units=2, arc_size=3)
    head = GraphHead(config, Labels((("X", "X"),), (), ()), 4, 4)
    head.distance_output.bias.assign(np.arange(16))
    found = head.arc_logits(tf.zeros([1, 20, 4]), tf.ones([1, 20], tf.bool), training=False)[0]
    assert found[3, :9].numpy().tolist() == [5, 6, 7, 0, 8, 9, 10, 11, 12]
    assert (found[19, 0], found[0, 19]) == (0, 15)


def test_a_string_has_its_row_and_its_first_list():
    embedding = StringEmbedding(
        EmbeddingConfig(), ["图", "图书"], [["书馆"], ["书馆", "图书", "图书馆"]]
    )
    substrings = embedding.substrings(tf.constant([list(map(ord, "图书馆"))]), training=False)
    assert substrings.ids[0, :2].numpy().tolist() == [[1, 2, 0, 0], [0, 0, 0, 0]]
    assert substrings.kinds[0, :2].numpy().tolist() == [[0, 2, 2, 0], [0, 1, 0, 0]]


@pytest.mark.parametrize("training", [False, True])
def test_with_no_lists_nothing_matches(training):
    embedding = StringEmbedding(EmbeddingConfig(), ["图", "图书"])
    assert not np.any(embedding.substrings(tf.constant([[ord("图"), ord("书")]]), training).kinds)
