"""One training step from fixed weights. Run as a module, it is one worker of a cluster."""

import sys
from pathlib import Path

import numpy as np

from keras_zhparse.models.config import override
from keras_zhparse.training.corpus import Corpus
from keras_zhparse.training.distribution import choose_strategy
from keras_zhparse.training.rates import plain_rates
from keras_zhparse.training.run import Run, train
from keras_zhparse.training.stepper import Stepper
from tests import tiny

# Replicas draw their own dropout. Adam would hide a wrongly scaled gradient, so this is SGD.
PLAIN = override(
    tiny.config("joint"),
    {
        "embedding": {"forget": 0},
        "convolutions": {"dropout": 0},
        "graph": {"dropout": 0},
        "training": {"optimizer": "sgd", "clip_norm": 1.0},
    },
)


def update(strategy):
    """The change in all weights, after a batch of five and then a batch of one."""
    with strategy.scope():
        network = tiny.untrained(PLAIN)
    examples = tiny.examples(network, tiny.sentences()[:5])
    before = np.concatenate([each.ravel() for each in network.get_weights()])
    stepper = Stepper(network, strategy, examples[0], plain_rates(network, ()))
    stepper.step(examples, rate=1.0, number=1, scale=1.0)
    stepper.step(examples[:1], rate=1.0, number=2, scale=0.001)
    return np.concatenate([each.ravel() for each in network.get_weights()]) - before


if __name__ == "__main__":
    cluster, out = choose_strategy(), Path(sys.argv[1])
    np.save(out.with_suffix(".npy"), update(cluster))
    train(PLAIN, Corpus(tiny.sentences()[:20], tiny.sentences()[:5]), Run(out, epochs=1), cluster)
