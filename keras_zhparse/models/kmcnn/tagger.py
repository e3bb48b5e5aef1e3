"""Words and tags from a window network and transition scores (Zheng et al. 2013)."""

import numpy as np
import tensorflow as tf

from keras_zhparse.decoding.viterbi import BEGIN, END, INSIDE, SINGLE, log_partition, viterbi
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import TaggerConfig
from keras_zhparse.models.contracts import Analysis, Batch, Features, Gold, Head, Words
from keras_zhparse.models.request import Request
from keras_zhparse.models.tensors import (
    IMPOSSIBLE,
    centred_windows,
    pick,
    starts_of,
    tag_penalties,
    time_dropout,
    word_ends,
)
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.text.constraints import CUT, JOIN

_POSITIONS = 4  # of a character in its word


class TaggerHead(Head):
    def __init__(self, config: TaggerConfig, labels: Labels, width: int) -> None:
        super().__init__()
        self.labels, self.window = labels, config.window
        self.hidden = Affine(config.window * width, config.hidden)
        self.emit = Affine(config.hidden, _POSITIONS * len(labels.tags))
        self.emit.groups = _POSITIONS
        self.transitions = self.add_weight((len(labels.tags),) * 2, "zeros")
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        """The sentence-level log-likelihood."""
        words, emissions = gold.words, self.score_characters(features, batch, training)
        places = tf.minimum(tf.range(tf.shape(emissions)[1]), batch.lengths[:, None] - 1)
        owners = tf.searchsorted(tf.where(words.mask, words.ends, tf.int32.max), places + 1)
        first = tf.equal(pick(words.starts, owners), places)
        last = tf.equal(pick(words.ends, owners), places + 1)
        roles = tf.where(first, tf.where(last, SINGLE, BEGIN), tf.where(last, END, INSIDE))
        emitted = tf.gather_nd(emissions, tf.stack([roles, pick(words.tags, owners)], 2), 2)
        transitions = tf.convert_to_tensor(self.transitions.value)
        moved = tf.gather_nd(transitions, tf.stack([words.tags[:, :-1], words.tags[:, 1:]], 2))
        score = tf.reduce_sum(tf.where(batch.mask, emitted, 0.0), 1)
        score += tf.reduce_sum(tf.where(words.mask[:, 1:], moved, 0.0), 1)
        loss = log_partition(emissions, transitions, batch.lengths) - score
        return {"tags": loss}, Analysis(words)

    def decode(
        self, features: Features, batch: Batch, found: Analysis | None, request: Request
    ) -> Analysis:
        cut, join = tf.equal(batch.gaps, CUT), tf.equal(batch.gaps, JOIN)
        forbidden = tf.stack([cut, cut, join, join], 2)[..., None]
        emissions = self.score_characters(features, batch, training=False)
        emissions += tag_penalties(batch.tag_names, self.labels)[:, :, None]
        emissions = tf.where(forbidden, IMPOSSIBLE, emissions)
        is_last, tags = viterbi(emissions, self.transitions.value, batch.lengths)
        ends = word_ends(is_last)
        return Analysis(Words.bare(ends, pick(tags, starts_of(ends))))

    def grow(self, old: "TaggerHead") -> None:
        more = len(self.labels.tags) - len(old.labels.tags)
        if more > 0:
            self.transitions.assign(np.pad(old.transitions.numpy(), (0, more), "mean"))

    def score_characters(self, features: Features, batch: Batch, training: bool) -> tf.Tensor:
        """The emissions [B, n, place in a word, tag], to which a path adds `transitions`."""
        vectors = self.dropout(features.vectors, training=training)
        hidden = tf.tanh(self.hidden(centred_windows(vectors, batch.lengths, self.window)))
        shape = [tf.shape(vectors)[0], tf.shape(vectors)[1], _POSITIONS, len(self.labels.tags)]
        return tf.reshape(self.emit(hidden), shape)
