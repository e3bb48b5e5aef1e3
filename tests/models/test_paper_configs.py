"""The presets that hold each paper's own choices. Other tests parse with every preset."""

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.config import override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.training.rates import plain_rates
from keras_zhparse.training.stepper import Stepper
from tests import tiny

NEITHER_HAS = {
    "training": {"clip_norm": 0, "decay": False, "embedding_rate": 1},
    "embedding": {"forget": 0},
    "convolutions": None,
}
# The first paper's Table 1, and the second's sections 3.5 and 5.1.
PUBLISHED = {
    "kmcnn-paper": [
        {"kmcnn": {"context": False, "centred": False, "rectified": False, "substrings": False}},
        {"kmcnn": {"windows": [5, 3], "k": [5, 3], "filters": 200, "hidden": 300, "kappa": 0.05}},
        {"embedding": {"size": 50}, "training": {"learning_rate": 0.02, "l2": 0.0001}},
    ],
    "stack-tree-lstm-paper": [
        {"embedding": {"size": 200}, "ngrams": {"units": 200, "orders": 4, "dropout": 0.5}},
        {"transitions": {"units": 200, "tag_size": 32, "hidden": 400, "dropout": 0.5}},
        {"training": {"optimizer": "adam", "learning_rate": 0.001, "beta_2": 0.999}},
    ],
}


@pytest.mark.parametrize("preset", PUBLISHED)
def test_a_papers_config_has_its_published_values(preset):
    config = PRESETS[preset]
    for values in (NEITHER_HAS, *PUBLISHED[preset]):
        assert override(config, values) == config


@pytest.mark.parametrize("preset", PUBLISHED)
def test_a_papers_config_takes_a_step(preset):
    network = tiny.untrained(tiny.config(preset))
    sentences = tiny.sentences()[:3]
    examples, before = tiny.examples(network, sentences), network.embedding.table.numpy()
    stepper = Stepper(network, tf.distribute.get_strategy(), examples[0], plain_rates(network, ()))
    stepper.step(examples, 0.001, 1, 1.0)
    assert all(np.isfinite(each).all() for each in network.get_weights())
    assert not np.array_equal(network.embedding.table.numpy(), before)


def test_kmcnn_averages_its_label_loss_over_a_trees_nodes_and_sums_its_hinge():
    config, sentences = tiny.config("kmcnn-paper"), tiny.sentences()[:3]
    networks = [
        tiny.untrained(override(config, {"kmcnn": {"mean_label_loss": x}})) for x in (False, True)
    ]
    networks[1].set_weights(networks[0].get_weights())
    batch, gold = tiny.batch_and_gold(networks[0], sentences)
    summed, mean = (each.sentence_losses(batch, gold, training=False) for each in networks)
    nodes = np.float32([2 * len("".join(each.text.split())) - 1 for each in sentences])
    np.testing.assert_allclose(mean["labels"] * nodes, summed["labels"], rtol=1e-5)
    np.testing.assert_allclose(mean["hinge"], summed["hinge"], rtol=1e-5)
