"""The narrow scorer of word boundaries, and the convolutions that run only where it is unsure."""

import shutil

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse import ZhparseError, load
from keras_zhparse.models.config import override
from keras_zhparse.models.contracts import Batch
from keras_zhparse.models.joint.narrow import NarrowScorer
from keras_zhparse.models.storage import BUNDLED, NARROW, load_network, save_narrow, save_network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.text.folding import fold_strings
from tests import tiny

TEXTS = [each.text for each in tiny.sentences()[:12]] + ["好", "去云杉岭看art，3.5元。"]


def with_scorer(dilations, depth):
    """Random weights: it is sure of half of the gaps, and often wrong."""
    changes = {"convolutions": {"dilations": dilations, "cut_depth": depth}}
    network, random = (
        tiny.untrained(override(tiny.config("joint"), changes)),
        np.random.default_rng(0),
    )
    shapes = NarrowScorer.shapes(network.settings.embedding, 0)
    weights = {name: random.normal(0, 0.2, shape).astype("f4") for name, shape in shapes.items()}
    network.narrow = NarrowScorer(weights)
    batch, _ = tiny.batch_and_gold(network, tiny.sentences()[:8])
    logits = network.narrow.logits(batch, network.features(batch).substrings)[batch.mask]
    weights["output"] *= 5 / np.median(abs(logits), 0)
    return network


@pytest.fixture(scope="module")
def network():
    return with_scorer([1, 2, 1], 2)


@pytest.mark.parametrize(("dilations", "depth"), [([1], 1), ([1, 1, 2, 1], 3), ([4, 1], 2)])
@pytest.mark.parametrize("share", [0, 0.05, 0.5, 1])
def test_convolving_some_characters_gives_what_convolving_all_does(dilations, depth, share):
    network = with_scorer(dilations, depth)
    batch, _ = tiny.batch_and_gold(network, tiny.sentences()[:8])
    features = network.features(batch)
    wanted = batch.mask & (np.random.default_rng(0).random(batch.characters.shape) < share)
    found = network.encoder.shallow_at(wanted, batch, features.substrings)
    np.testing.assert_allclose(found[0], tf.boolean_mask(features.shallow, wanted), atol=1e-4)


@pytest.mark.parametrize(
    "dictionary", [None, [TEXTS[0][1:4], TEXTS[3][:3], "云杉岭", f"{TEXTS[5][:2]} 0"]]
)
def test_every_task_gives_the_same_words(network, dictionary, untraced):
    def words(**options):
        documents = Parser(network, dictionary, **options).parse_many(TEXTS)
        return [[word.text for word in each.words] for each in documents]

    alone = words(tasks="words")
    assert alone == words(tasks="tags") == words(tasks="words", confidence=True)


def test_a_sure_scorer_decides_a_gap_and_an_unsure_one_does_not(network):
    batch, _ = tiny.batch_and_gold(network, tiny.sentences()[:8])
    features, head = network.features(batch), network.heads[0]
    narrow = network.narrow.logits(batch, features.substrings).numpy()[batch.mask]
    full = head.cut_logits(features).numpy()[batch.mask]
    decided = network.narrow.overruling(head, batch, features).cuts.numpy()[batch.mask]
    sure, differs = abs(narrow) >= 5, (narrow > 0) != (full > 0)
    assert min((sure & differs).sum(), (~sure & differs).sum()) > 10
    assert np.array_equal(decided > 0, np.where(sure, narrow, full) > 0)
    assert abs(decided[sure & differs]).max() < 0.5


def test_the_bundled_scorer_settles_most_gaps_and_changes_hardly_any():
    network = load_network(BUNDLED)
    texts = [each.text for each in tiny.sentences()]
    characters = tf.ragged.constant([list(map(ord, each)) for each in fold_strings(texts)])
    padded = characters.to_tensor()
    batch = Batch(padded, tf.cast(characters.row_lengths(), tf.int32), 0 * padded, 0 * padded)
    logits = network.narrow.logits(batch, network.features(batch).substrings).numpy()[batch.mask]
    assert (abs(logits) >= 5).mean() > 0.7
    network.narrow = None
    pairs = zip(
        load(tasks="words").cut_many(texts),
        Parser(network, tasks="words").cut_many(texts),
        strict=True,
    )
    assert np.mean([ours == theirs for ours, theirs in pairs]) > 0.97


def test_a_scorer_is_read_only_beside_the_weights_that_it_was_made_for(network, tmp_path):
    save_network(network, tmp_path, {})
    save_narrow(network.narrow, tmp_path)
    found = load_network(tmp_path).narrow.weights
    for name, weights in network.narrow.weights.items():
        np.testing.assert_allclose(found[name], weights, rtol=1e-3, atol=1e-6)
    shutil.copy(BUNDLED / NARROW, tmp_path)
    assert load_network(tmp_path).narrow is None


def test_a_damaged_scorer_is_named(network, tmp_path):
    save_network(network, tmp_path, {})
    (tmp_path / NARROW).write_bytes((BUNDLED / NARROW).read_bytes()[:1000])
    with pytest.raises(ZhparseError, match=r"narrow\.npz is truncated"):
        load_network(tmp_path)
