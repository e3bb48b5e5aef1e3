"""Pieces: runs of characters inside which no word can end. A chart's spans are whole pieces."""

import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.contracts import Batch, Words
from keras_zhparse.models.tensors import windows, word_ends
from keras_zhparse.text.constraints import CUT, JOIN

_HIDDEN = 64


def pieces_of(may_end: tf.Tensor) -> Words:
    """`may_end` [B, n] is true on each piece's last character. They are words with no labels."""
    return Words.bare(word_ends(may_end))


def single_steps(lengths: tf.Tensor, length: tf.Tensor) -> Words:
    """The pieces of a chart that has every span."""
    return pieces_of(tf.sequence_mask(lengths, length))


class BoundaryScorer(keras.layers.Layer):
    """Rules out the gaps where a word is sure not to end. CKY decides all the others."""

    def __init__(self, least_chance: float, width: int) -> None:
        super().__init__()
        self.least_chance = least_chance
        self.hidden = Affine(2 * width, _HIDDEN)
        self.logit = Affine(_HIDDEN, 1)
        self.built = True

    def score_gaps(self, vectors: tf.Tensor, batch: Batch) -> tf.Tensor:
        """[B, n]: the logit that a word ends with each character."""
        return self.logit(tf.nn.relu(self.hidden(windows(vectors, batch.lengths, [0, 1]))))[..., 0]

    def loss(self, vectors: tf.Tensor, batch: Batch, words: Words) -> tuple[tf.Tensor, Words]:
        """The loss [B], and pieces that end at the gold boundaries and at the doubtful gaps."""
        logits = self.score_gaps(vectors, batch)
        cuts = tf.reduce_sum(tf.one_hot(words.ends - 1, tf.shape(logits)[1]), 1)
        losses = tf.nn.sigmoid_cross_entropy_with_logits(cuts, logits)
        loss = tf.reduce_sum(tf.where(_inner_gaps(batch), losses, 0.0), 1)
        return loss, _cut_at(self._possible(logits) | (cuts > 0), batch)

    def decode(self, vectors: tf.Tensor, batch: Batch) -> Words:
        possible = self._possible(self.score_gaps(vectors, batch)) & tf.not_equal(batch.gaps, JOIN)
        return _cut_at(possible | tf.equal(batch.gaps, CUT), batch)

    def _possible(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(logits) >= self.least_chance


def _inner_gaps(batch: Batch) -> tf.Tensor:
    return tf.sequence_mask(batch.lengths - 1, tf.shape(batch.characters)[1])


def _cut_at(gaps: tf.Tensor, batch: Batch) -> Words:
    return pieces_of(batch.mask & (gaps | ~_inner_gaps(batch)))
