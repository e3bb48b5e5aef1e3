import itertools

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.config import EmbeddingConfig
from keras_zhparse.models.embedding import StringEmbedding
from keras_zhparse.models.joint.entities import EntityTagger
from keras_zhparse.models.joint.graph import _word_chances
from keras_zhparse.models.tensors import word_ends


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
    tagger = EntityTagger(2, 2)
    monkeypatch.setattr(tagger, "logits", lambda *_: (places, labels))
    assert tagger.decode(None, None, tf.sequence_mask([5], 6)).numpy().tolist() == [
        [3, 4, 1, 0, 3, 0]
    ]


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
