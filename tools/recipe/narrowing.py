"""Teaching a narrow scorer the word boundaries of a finished model."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.models.contracts import Batch
from keras_zhparse.models.joint.narrow import NarrowScorer
from keras_zhparse.models.network import Network
from recipe.rows import CHARACTER, RULED_CUT, UNKNOWN, Rows

log = logging.getLogger(__name__)
_ROWS_IN_ROUND, _ROWS_IN_BATCH = 1280, 64
_SIZE_POWER = 0.5  # so that small genres are heard
_NO_FINAL_MARK = 0.2


def narrow_scorer(
    network: Network, sets: Sequence[Rows], steps: int, learning_rate: float
) -> NarrowScorer:
    random = np.random.default_rng(0)
    shapes = NarrowScorer.shapes(network.settings.embedding, len(network.word_lists))
    weights = {
        name: tf.Variable(random.normal(0, shape[0] ** -0.5, shape), dtype=tf.float32)
        for name, shape in shapes.items()
    }
    scorer, variables = NarrowScorer(weights), list(weights.values())
    optimizer = keras.optimizers.Adam(
        keras.optimizers.schedules.PolynomialDecay(learning_rate, steps, 0), beta_2=0.99
    )

    @tf.function(input_signature=[tf.TensorSpec([None, None, 2], tf.int32)], autograph=False)
    def step(cells: tf.Tensor) -> tf.Tensor:
        characters, ruled = tf.unstack(cells, axis=2)
        lengths = tf.math.count_nonzero(characters, 1, dtype=tf.int32)
        batch = Batch(characters, lengths, *[tf.zeros_like(characters)] * 2)
        features = network.features(batch)
        chances = tf.sigmoid(network.heads[0].cut_logits(features))
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(variables)
            logits = scorer.logits(batch, features.substrings)
            losses = tf.nn.sigmoid_cross_entropy_with_logits(chances, logits)
            free = tf.cast(tf.equal(ruled, UNKNOWN), tf.float32)[:, :, None]
            loss = tf.reduce_sum(losses * free) / tf.maximum(tf.reduce_sum(free), 1)
        optimizer.apply(tape.gradient(loss, variables), variables)
        return loss

    losses = [step(cells) for cells in islice(_batches(sets), steps)]
    log.info("narrow: loss %.4f", np.mean(losses[-steps // 10 :]))
    return NarrowScorer({name: each.numpy() for name, each in weights.items()})


def _batches(sets: Sequence[Rows]) -> Iterator[np.ndarray]:
    """[B, n, 2]: characters and the rules' cuts, for rows of like length."""
    random, shares = Random(0), [len(each.cells) ** _SIZE_POWER for each in sets]
    while True:
        drawn = []
        for rows in random.choices(sets, shares, k=_ROWS_IN_ROUND):
            cells = rows[random.randrange(len(rows))].cells[:, [CHARACTER, RULED_CUT]]
            cells = cells[: max(len(cells) - (random.random() < _NO_FINAL_MARK), 1)]
            cells[-1, 1] = 1
            drawn.append(cells)
        drawn.sort(key=len)
        starts = range(0, _ROWS_IN_ROUND, _ROWS_IN_BATCH)
        for start in random.sample(starts, len(starts)):
            yield keras.utils.pad_sequences(drawn[start : start + _ROWS_IN_BATCH], padding="post")
