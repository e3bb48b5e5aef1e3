import dataclasses

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.config import override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.request import Options
from keras_zhparse.text.constraints import CUT
from keras_zhparse.training.initialisation import continued_network
from keras_zhparse.training.judging import _fitted
from tests import tiny


def decoded(network):
    batch, _ = tiny.batch_and_gold(network, tiny.sentences()[:4])
    last = batch.lengths[:, None] - 1 == np.arange(batch.gaps.shape[1], dtype="int32")
    batch = batch._replace(gaps=tf.where(last, CUT, batch.gaps))
    words, phrases, *_ = network.decode(batch, Options().checked(network.settings, network.labels))
    return [np.where(words.mask, each, 0).tolist() for each in words], np.array(phrases).tolist()


@pytest.mark.parametrize("preset", PRESETS)
def test_new_labels_and_characters_change_no_result_before_a_step(preset, networks):
    parent = networks(preset)
    labels = dataclasses.replace(
        parent.labels,
        tags=(*parent.labels.tags, ("NEW", "NEW"), ("NEWER", "NEWER")),
        relations=(*parent.labels.relations, "new"),
        phrases=(*parent.labels.phrases, ("NEW",)),
    )
    network = continued_network(parent.settings, labels, ["鲸"], parent)
    assert decoded(network) == decoded(parent)


def test_new_strings_and_word_lists_change_no_result_before_a_step(networks):
    parent = networks("joint")
    config = override(parent.settings, {"training": {"replay": 1}})
    unknown = tiny.sentences()[0].text[1:4]
    assert unknown not in parent.strings
    network = continued_network(
        config, parent.labels, [*parent.strings, unknown], parent, [[unknown]]
    )
    assert decoded(network) == decoded(parent)


@pytest.mark.parametrize("preset", ["kmcnn", "stack-lstm"])
def test_new_strings_change_no_result_of_a_papers_parser_before_a_step(preset, networks):
    parent = networks(preset)
    pairs = [each.text[at : at + 2] for each in tiny.sentences()[:4] for at in range(4)]
    assert set(pairs) - set(parent.strings)
    network = continued_network(parent.settings, parent.labels, pairs, parent)
    assert decoded(network) == decoded(parent)


def test_new_strings_change_nothing_that_the_transition_parsers_encoder_gives(networks):
    parent, sentence = networks("stack-tree-lstm"), tiny.sentences()[0]
    assert sentence.text[1:4] not in parent.strings
    network = continued_network(parent.settings, parent.labels, [sentence.text[1:4]], parent)
    batch, _ = tiny.batch_and_gold(parent, [sentence])
    np.testing.assert_array_equal(network.features(batch).vectors, parent.features(batch).vectors)


def test_calibration_recovers_a_known_distortion():
    random = np.random.default_rng(0)
    logits = random.normal(1, 2.5, 20_000)
    right = random.random(len(logits)) < 1 / (1 + np.exp(0.4 - 0.6 * logits))
    outcomes = np.stack([1 / (1 + np.exp(-logits)), right], 1)
    assert _fitted(outcomes) == pytest.approx((0.6, -0.4), abs=0.05)
    assert _fitted(outcomes[:100]) is None
