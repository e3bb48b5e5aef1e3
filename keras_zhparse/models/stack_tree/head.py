"""The greedy transition parser of Liu et al. 2018, with relation labels added."""

from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.decoding.transitions import (
    ACTION_COUNT,
    APPEND,
    FIRST_SLOT,
    NOTHING,
    REDUCE_LEFT,
    REDUCE_RIGHT,
    SHIFT,
    Step,
    legal_actions,
)
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import TransitionConfig
from keras_zhparse.models.contracts import Analysis, Batch, Features, Gold, Head, Words
from keras_zhparse.models.labels import Labels
from keras_zhparse.models.stack_tree.compositions import COMPOSITIONS
from keras_zhparse.models.stack_tree.stack import (
    FLOOR,
    Stack,
    StackLSTM,
    StackTreeLSTM,
    depth_after,
    top_indices,
)
from keras_zhparse.models.tensors import (
    IMPOSSIBLE,
    best,
    best_tags,
    cross_entropy,
    pick,
    starts_of,
    time_dropout,
    word_ends,
)


class Scores(NamedTuple):
    """The softmax of equation 7, factored into an action and then its label."""

    actions: tf.Tensor
    tags: tf.Tensor
    right_relations: tf.Tensor
    left_relations: tf.Tensor


class State(NamedTuple):
    """Every row's configuration. A word goes by the position of its first character."""

    position: tf.Tensor  # [B] of b0
    depth: tf.Tensor
    word_open: tf.Tensor
    tag: tf.Tensor  # of the word last shifted
    items: tf.Tensor  # [B * capacity, the stack's width]
    subtrees: tf.Tensor  # [B * capacity, 3]: the head word, and its outermost dependents


class TransitionHead(Head):
    def __init__(
        self, config: TransitionConfig, labels: Labels, width: int, word_size: int
    ) -> None:
        super().__init__()
        self.labels = labels
        self.hidden = hidden = config.hidden
        self.word_width = 2 * width
        relations = max(len(labels.relations), 1)
        self.slot_count, self.gold_tags = config.features, config.gold_tags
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
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        steps = Step(*tf.unstack(gold.steps, len(Step._fields), axis=2))
        real = tf.sequence_mask(batch.lengths + gold.words.counts - 1, tf.shape(gold.steps)[1])
        scores = self.score_steps(features, batch, gold.steps, training)

        def label_loss(logits: tf.Tensor, action: int) -> tf.Tensor:
            return cross_entropy(logits, steps.label, real & tf.equal(steps.action, action))

        # Training ignores the gap constraints, since a treebank may break them.
        legal = legal_actions(
            steps.depth, steps.word_open > 0, steps.b0 < batch.lengths[:, None], 0
        )
        losses = {
            "actions": cross_entropy(
                tf.where(legal, scores.actions, IMPOSSIBLE), steps.action, real
            ),
            "tags": label_loss(scores.tags, SHIFT),
            "relations": label_loss(scores.right_relations, REDUCE_RIGHT)
            + label_loss(scores.left_relations, REDUCE_LEFT),
        }
        return losses, _analysis(features, gold.words)

    def score_steps(
        self, features: Features, batch: Batch, gold_steps: tf.Tensor, training: bool
    ) -> Scores:
        """With the actions known, only the stack has to run step by step."""
        steps = Step(*tf.unstack(gold_steps, len(Step._fields), axis=2))
        slot_table, slots = self._slot_table(features), gold_steps[:, :, FIRST_SLOT:]

        def scores(tags: tf.Tensor, training: bool) -> Scores:
            tops = None
            if self.stack:
                words = self._word(features, batch, steps.action, steps.s0, steps.b0, tags)
                tops = self.stack.replay(steps, self.dropout(words, training=training))
            return self._classify(slot_table, batch, slots, tops, training)

        tags = tf.where(steps.action <= APPEND, steps.label, 0)
        if training and self.tag_table is not None and not self.gold_tags:
            # A gold tag gives away where its word ends, and the parser would come to lean on it.
            shifted = tf.cumsum(tf.cast(tf.equal(steps.action, SHIFT), tf.int32), 1)
            tags = pick(best(scores(tags, False).tags), tf.searchsorted(shifted, shifted))
        return scores(tags, training)

    def decode(self, features: Features, batch: Batch, found: Analysis | None) -> Analysis:
        history = self._run(features, batch)
        rows, length = tf.shape(batch.characters)[0], tf.shape(batch.characters)[1]
        action, subject, governor, label = tf.unstack(history, 4, axis=2)
        cells = subject + tf.range(rows) * length

        def by_first_character(values: tf.Tensor, where: tf.Tensor) -> tf.Tensor:
            """[B, n]: each value plus one, and 0 where there is none."""
            table = tf.math.unsorted_segment_sum(
                values + 1, tf.where(where, cells, -1), rows * length
            )
            return tf.reshape(table, [rows, length])

        tags = by_first_character(label, tf.equal(action, SHIFT))
        governors, relations = (
            by_first_character(each, action > APPEND) for each in (governor, label)
        )
        begins = tags > 0
        ends = word_ends(batch.mask & tf.roll(begins | ~batch.mask, -1, 1))
        starts = starts_of(ends)
        numbers = tf.pad(tf.cumsum(tf.cast(begins, tf.int32), 1), [[0, 0], [1, 0]])
        words = Words(
            ends,
            tags=pick(tags, starts) - 1,
            heads=pick(numbers, pick(governors, starts)),
            relations=pick(relations, starts) - 1,
        )
        return _analysis(features, words)

    def _run(self, features: Features, batch: Batch) -> tf.Tensor:
        """Greedy decoding. Returns each step's action, the word that it shifts or attaches, that
        word's head and its label, [T, B, 4]."""
        slot_table = self._slot_table(features)
        features.substrings.prefix_sums  # noqa: B018  (made here, outside the loop)
        rows, length = tf.shape(batch.characters)[0], tf.shape(batch.characters)[1]
        capacity = length + FLOOR + 1

        def unfinished(state: State) -> tf.Tensor:
            return (state.position < batch.lengths) | (state.depth > 1)

        def step(t: tf.Tensor, state: State, history: tf.TensorArray) -> tuple:
            where = top_indices(state.depth, capacity)
            top, subtrees = tf.gather(state.items, where), tf.gather(state.subtrees, where)
            children = tf.reshape(subtrees[:, 1:, 1:], [-1, 4])
            slots = tf.concat([subtrees[:, :, 0], state.position[:, None], children], 1)[:, None]
            tops = top[:, -1:, : self.stack.units] if self.stack else None
            scores = self._classify(slot_table, batch, slots, tops, False)
            action, label = self._choose(Scores(*(each[:, 0] for each in scores)), state, batch)
            _, s1, s0 = tf.unstack(subtrees[:, :, 0], FLOOR, axis=1)
            shifts, leftward = tf.equal(action, SHIFT), tf.equal(action, REDUCE_LEFT)
            tag = tf.where(shifts, label, state.tag)
            live = unfinished(state)
            depth = tf.where(live, depth_after(action, state.depth), state.depth)
            written = top_indices(depth, capacity)[:, -1:]
            items = state.items
            if self.stack:
                columns = (each[:, None] for each in (action, s0, state.position, tag))
                word = self.stack.prepare(self._word(features, batch, *columns)[:, 0])
                item = self.stack.new_top(action, word, top, s0 - s1)
                items = tf.tensor_scatter_nd_update(items, written, item)
            subtree = _new_subtree(action, state.position, subtrees)
            subject = tf.where(shifts, state.position, tf.where(leftward, s1, s0))
            record = tf.stack([tf.where(live, action, APPEND), subject, subtree[:, 0], label], 1)
            consumes = live & (action <= APPEND)
            state = State(
                position=state.position + tf.cast(consumes, tf.int32),
                depth=depth,
                word_open=consumes,
                tag=tag,
                items=items,
                subtrees=tf.tensor_scatter_nd_update(state.subtrees, written, subtree),
            )
            return t + 1, state, history.write(t, record)

        zeros = tf.zeros([rows], tf.int32)
        items = tf.zeros([rows * capacity, self.stack.width if self.stack else 1])
        start = State(zeros, zeros, zeros > 0, zeros, items, tf.fill([rows * capacity, 3], NOTHING))
        history = tf.TensorArray(tf.int32, 0, dynamic_size=True)
        _, _, history = tf.while_loop(
            lambda _t, state, *_: tf.reduce_any(unfinished(state)), step, (0, start, history)
        )
        return history.stack()

    def _choose(self, scores: Scores, state: State, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        gap = pick(batch.gaps, tf.maximum(state.position - 1, 0))
        legal = legal_actions(state.depth, state.word_open, state.position < batch.lengths, gap)
        action = best(tf.where(legal, scores.actions, IMPOSSIBLE))
        tag_name = pick(batch.tag_names, tf.minimum(state.position, batch.lengths - 1))
        leftward = tf.equal(action, REDUCE_LEFT)[:, None]
        relation = best(tf.where(leftward, scores.left_relations, scores.right_relations))
        tag = best_tags(scores.tags, tag_name, self.labels)
        return action, tf.where(action <= APPEND, tag, relation)

    def _word(
        self,
        features: Features,
        batch: Batch,
        action: tf.Tensor,
        s0: tf.Tensor,
        b0: tf.Tensor,
        tags: tf.Tensor,
    ) -> tf.Tensor:
        """Equation 9, for the word as it stands once b0 is shifted or appended. All are [B, T]."""
        last = tf.minimum(b0, batch.lengths[:, None] - 1)
        inputs = features.substrings.embed(tf.where(tf.equal(action, APPEND), s0, last), last + 1)
        if self.tag_table is not None:
            inputs = tf.concat([inputs, tf.gather(self.tag_table.value, tags)], -1)
        return tf.nn.relu(self.word_input(inputs))

    def _slot_table(self, features: Features) -> tf.Tensor:
        """The first layer's share from each character in each slot, after the empty slots'."""
        projected = tf.reshape(self.slots(features.vectors), [-1, self.hidden])
        return tf.concat([self.empty_slots.value, projected], 0)

    def _classify(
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
        return Scores(*(output(h3) for output in self.outputs))


def _make_stack(config: TransitionConfig) -> Stack | None:
    if config.composition in COMPOSITIONS:
        return StackLSTM(COMPOSITIONS[config.composition](config.units))
    return StackTreeLSTM(config.units) if config.composition == "tree-lstm" else None


def _new_subtree(action: tf.Tensor, position: tf.Tensor, top: tf.Tensor) -> tf.Tensor:
    """The top entry of `State.subtrees` after an action, from the top three [B, 3, 3] before."""
    _, s1, s0 = tf.unstack(top, FLOOR, axis=1)
    nothing = tf.fill(tf.shape(position), NOTHING)
    shifted = tf.stack([position, nothing, nothing], 1)
    rightward = tf.concat([s1[:, :2], s0[:, :1]], 1)
    leftward = tf.stack([s0[:, 0], s1[:, 0], s0[:, 2]], 1)
    return pick(tf.stack([shifted, s0, rightward, leftward], 1), action)


def _analysis(features: Features, words: Words) -> Analysis:
    edges = (words.starts, tf.maximum(words.ends - 1, 0))
    return Analysis(words, word_vectors=tf.concat([pick(features.vectors, at) for at in edges], -1))
