import numpy as np
import tensorflow as tf

from keras_zhparse.models.config import override
from keras_zhparse.models.storage import load_network, save_network
from tests import tiny


def test_a_fixed_encoder_neither_learns_nor_drops_and_is_saved(tmp_path):
    changes = {"training": {"fixed_encoder": True}, "transitions": {"dropout": 0}}
    network = tiny.untrained(override(tiny.config("stack-tree-lstm"), changes))
    learning = network.trainable_variables
    assert list(map(id, learning)) == list(map(id, network.heads[0].trainable_variables))
    batch, gold = tiny.batch_and_gold(network, tiny.sentences()[:2])
    with tf.GradientTape() as tape:
        losses = network.sentence_losses(batch, gold)
    assert np.any(tape.gradient(losses, network.heads[0].scorer.slots.kernel.value))
    save_network(network, tmp_path, {})
    again = load_network(tmp_path).sentence_losses(batch, gold)
    np.testing.assert_array_equal(again["actions"], losses["actions"])
