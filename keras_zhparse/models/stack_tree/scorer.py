"""The scores of a configuration's transitions (Liu et al. 2018, equations 4, 6, 7 and 9)."""

from typing import NamedTuple

import keras
import tensorflow as tf

from keras_zhparse.decoding.transitions import ACTION_COUNT, APPEND, FIRST_SLOT, SHIFT, Step
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import TransitionConfig
from keras_zhparse.models.contracts import Batch, Features
from keras_zhparse.models.labels import Labels
from keras_zhparse.models.stack_tree.compositions import COMPOSITIONS
from keras_zhparse.models.stack_tree.dropout import make_dropout
from keras_zhparse.models.stack_tree.stack import Stack, StackLSTM, StackTreeLSTM
from keras_zhparse.models.tensors import best, pick


class Scores(NamedTuple):
    """The softmax of equation 7, factored into an action and then its label."""

    actions: tf.Tensor
    tags: tf.Tensor
    right_relations: tf.Tensor
    left_relations: tf.Tensor


class TransitionScorer(keras.layers.Layer):
    def __init__(
        self, config: TransitionConfig, labels: Labels, width: int, word_size: int
    ) -> None:
        super().__init__()
        self.labels = labels
        self.hidden = hidden = config.hidden
        relations = max(len(labels.relations), 1)
        self.slot_count, self.gold_tags = config.features, config.gold_tags
        self.flat_softmax, self.full_dropout = config.flat_softmax, config.full_dropout
        self.stack = _make_stack(config)
        self.tag_table = None
        if self.stack:
            self.word_input = Affine(word_size + config.tag_size, config.units)
        if self.stack and config.tag_size:
            self.tag_table = self.add_weight((len(labels.tags), config.tag_size), "random_normal")
        self.slots = Affine(width, self.slot_count * hidden)
        self.empty_slots = self.add_weight((self.slot_count, hidden), "zeros")
        self.second = Affine(hidden, hidden)
        self.combine = Affine(hidden + (config.units if self.stack else 0), hidden)
        self.outputs = [
            Affine(hidden, size) for size in (ACTION_COUNT, len(labels.tags), relations, relations)
        ]
        self.dropout = make_dropout(config)
        self.built = True

    def score_steps(
        self, features: Features, batch: Batch, gold_steps: tf.Tensor, training: bool
    ) -> Scores:
        """With the actions known, only the stack has to run step by step."""
        steps = Step(*tf.unstack(gold_steps, len(Step._fields), axis=2))
        slot_table, slots = self.slot_table(features), gold_steps[:, :, FIRST_SLOT:]

        def scores(tags: tf.Tensor, training: bool) -> Scores:
            tops = None
            if self.stack:
                words = self.word(features, batch, steps.action, steps.s0, steps.b0, tags, training)
                tops = self.stack.replay(steps, self.dropout(words, training=training))
            return self.classify(slot_table, batch, slots, tops, training)

        tags = tf.where(steps.action <= APPEND, steps.label, 0)
        if training and self.tag_table is not None and not self.gold_tags:
            # A gold tag gives away where its word ends, and the parser would come to lean on it.
            shifted = tf.cumsum(tf.cast(tf.equal(steps.action, SHIFT), tf.int32), 1)
            tags = pick(best(scores(tags, False).tags), tf.searchsorted(shifted, shifted))
        return scores(tags, training)

    def word(
        self,
        features: Features,
        batch: Batch,
        action: tf.Tensor,
        s0: tf.Tensor,
        b0: tf.Tensor,
        tags: tf.Tensor,
        training: bool = False,
    ) -> tf.Tensor:
        """Equation 9, for the word as it stands once b0 is shifted or appended. All are [B, T]."""
        last = tf.minimum(b0, batch.lengths[:, None] - 1)
        inputs = features.substrings.embed(tf.where(tf.equal(action, APPEND), s0, last), last + 1)
        if self.tag_table is not None:
            inputs = tf.concat([inputs, tf.gather(self.tag_table.value, tags)], -1)
        if self.full_dropout:
            inputs = self.dropout(inputs, training=training)
        return tf.nn.relu(self.word_input(inputs))

    def slot_table(self, features: Features) -> tf.Tensor:
        """The first layer's share from each character in each slot, after the empty slots'."""
        projected = tf.reshape(self.slots(features.vectors), [-1, self.hidden])
        return tf.concat([self.empty_slots.value, projected], 0)

    def classify(
        self,
        slot_table: tf.Tensor,
        batch: Batch,
        slots: tf.Tensor,
        tops: tf.Tensor | None,
        training: bool,
    ) -> Scores:
        """Equations 4, 6 and 7. `slots` is [B, T, 8] and `tops` [B, T, units]."""
        slots = slots[:, :, : self.slot_count]
        rows, length = tf.shape(batch.characters)[0], tf.shape(batch.characters)[1]
        filled = (slots >= 0) & (slots < batch.lengths[:, None, None])
        characters = tf.where(filled, 1 + tf.range(rows)[:, None, None] * length + slots, 0)
        shares = tf.gather(slot_table, characters * self.slot_count + tf.range(self.slot_count))
        h1 = tf.nn.relu(tf.reduce_sum(shares, 2))
        h2 = tf.nn.relu(self.second(self.dropout(h1, training=training)))
        both = h2 if tops is None else tf.concat([h2, tops], -1)
        h3 = tf.nn.relu(self.combine(self.dropout(both, training=training)))
        if self.full_dropout:
            h3 = self.dropout(h3, training=training)
        scores = Scores(*(output(h3) for output in self.outputs))
        if not self.flat_softmax:
            return scores
        # With SH as the sum of every SH(t), the action's and the tag's softmax multiply into one.
        actions, tags = (tf.tensordot(h3, each.kernel.value, 1) for each in self.outputs[:2])
        return scores._replace(
            actions=with_shift(actions, tf.reduce_logsumexp(tags, -1)), tags=tags
        )


def with_shift(actions: tf.Tensor, shift: tf.Tensor) -> tf.Tensor:
    """`actions` [..., ACTION_COUNT] with another score [...] for SH."""
    return tf.where(tf.equal(tf.range(ACTION_COUNT), SHIFT), shift[..., None], actions)


def _make_stack(config: TransitionConfig) -> Stack | None:
    if config.composition in COMPOSITIONS:
        return StackLSTM(COMPOSITIONS[config.composition](config.units))
    return StackTreeLSTM(config.units) if config.composition == "tree-lstm" else None
