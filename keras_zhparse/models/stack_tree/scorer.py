"""The scores of a configuration's transitions (Liu et al. 2018, equations 4, 6, 7 and 9)."""

from typing import NamedTuple

import keras
import tensorflow as tf

from keras_zhparse.decoding.transitions import ACTION_COUNT, APPEND, FIRST_SLOT, SHIFT, Step
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import TransitionConfig
from keras_zhparse.models.contracts import Batch, Features
from keras_zhparse.models.stack_tree.compositions import COMPOSITIONS
from keras_zhparse.models.stack_tree.dropout import make_dropout
from keras_zhparse.models.stack_tree.stack import Stack, StackLSTM, StackTreeLSTM
from keras_zhparse.models.tensors import best, pick
from keras_zhparse.tasks.labels import Labels

_S1, _S0, _S1_LAST, _S0_LAST = (
    Step._fields.index(name) - FIRST_SLOT for name in ("s1", "s0", "s1_last", "s0_last")
)
# In characters. A length or a distance is told by which of these it reaches.
_MARKS = (1, 2, 3, 4, 5, 7, 10, 15, 25)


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
        self._read = (*range(config.features), *(_S1_LAST, _S0_LAST) * config.last_characters)
        self.slot_count, self.beam = len(self._read), config.beam
        self.flat_softmax, self.full_dropout = config.flat_softmax, config.full_dropout
        self.stack = _make_stack(config)
        self.tag_table = None
        if self.stack:
            self.word_input = Affine(word_size + config.tag_size, config.units)
        if self.stack and config.tag_size:
            self.tag_table = self.add_weight((len(labels.tags), config.tag_size), "random_normal")
        self.slots = Affine(width, self.slot_count * hidden)
        self.empty_slots = self.add_weight((self.slot_count, hidden), "zeros")
        self.head_words = None
        if config.head_words:
            self.head_words = Affine(3 * (word_size + len(_MARKS)), hidden)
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
        slots = gold_steps[:, :, FIRST_SLOT:]
        h1 = self.read_slots(self.slot_table(features), features, batch, slots, training)

        def scores(tags: tf.Tensor, training: bool) -> Scores:
            tops = None
            if self.stack:
                words = self.word(features, batch, steps.action, steps.s0, steps.b0, tags, training)
                tops = self.stack.replay(steps, self.dropout(words, training=training))
            return self.classify(h1, tops, training)

        tags = tf.where(steps.action <= APPEND, steps.label, 0)
        if training and self.tag_table is not None:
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

    def read_slots(
        self,
        slot_table: tf.Tensor,
        features: Features,
        batch: Batch,
        slots: tf.Tensor,
        training: bool,
    ) -> tf.Tensor:
        """Equation 4 and the first hidden layer. `slots` [B, T, 10] are a Step's."""
        read = tf.gather(slots, self._read, axis=2)
        rows, length = tf.shape(batch.characters)[0], tf.shape(batch.characters)[1]
        filled = (read >= 0) & (read < batch.lengths[:, None, None])
        characters = tf.where(filled, 1 + tf.range(rows)[:, None, None] * length + read, 0)
        shares = tf.gather(slot_table, characters * self.slot_count + tf.range(self.slot_count))
        total = tf.reduce_sum(shares, 2)
        if self.head_words is not None:
            total += self.head_words(self._describe_heads(features, batch, slots, training))
        return tf.nn.relu(total)

    def _describe_heads(
        self, features: Features, batch: Batch, slots: tf.Tensor, training: bool
    ) -> tf.Tensor:
        """The head words of s1 and s0, and that of s0 with one more character. Then the two
        words' lengths, and the characters between them."""
        s1, s0, s1_last, s0_last = (slots[:, :, at] for at in (_S1, _S0, _S1_LAST, _S0_LAST))
        starts = tf.stack([s1, s0, s0], 2)
        ends = tf.stack([s1_last + 1, s0_last + 1, s0_last + 2], 2)
        rows, time = tf.shape(slots)[0], tf.shape(slots)[1]
        inside = (tf.maximum(starts, 0), tf.minimum(ends, batch.lengths[:, None, None]))
        words = features.substrings.embed(*(tf.reshape(each, [rows, -1]) for each in inside))
        words *= tf.reshape(tf.cast(starts >= 0, tf.float32), [rows, -1, 1])
        words = tf.reshape(words, [rows, time, 3 * words.shape[2]])
        measures = tf.stack([s1_last - s1, s0_last - s0, s0 - s1_last - 1], 2)
        reached = tf.cast(measures[..., None] >= _MARKS, tf.float32)
        reached = tf.reshape(reached, [rows, time, 3 * len(_MARKS)])
        return tf.concat([self.dropout(words, training=training), reached], -1)

    def classify(self, h1: tf.Tensor, tops: tf.Tensor | None, training: bool) -> Scores:
        """Equations 6 and 7. `tops` is [B, T, units]."""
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
