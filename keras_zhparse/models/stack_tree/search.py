"""Greedy decoding, with a whole batch stepped together in one loop."""

from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.decoding.transitions import APPEND, NOTHING, REDUCE_LEFT, SHIFT, legal_actions
from keras_zhparse.models.contracts import Batch, Features, Words
from keras_zhparse.models.stack_tree.scorer import Scores, TransitionScorer, with_shift
from keras_zhparse.models.stack_tree.stack import FLOOR, depth_after, top_indices
from keras_zhparse.models.tensors import IMPOSSIBLE, best, pick, starts_of, tag_penalties, word_ends


class State(NamedTuple):
    """Every row's configuration. A word goes by the position of its first character."""

    position: tf.Tensor  # [B] of b0
    depth: tf.Tensor
    word_open: tf.Tensor
    tag: tf.Tensor  # of the word last shifted
    items: tf.Tensor  # [B * capacity, the stack's width]
    subtrees: tf.Tensor  # [B * capacity, 3]: the head word, and its outermost dependents


def greedy_words(scorer: TransitionScorer, features: Features, batch: Batch) -> Words:
    history = _run(scorer, features, batch)
    rows, length = tf.shape(batch.characters)[0], tf.shape(batch.characters)[1]
    action, subject, governor, label = tf.unstack(history, 4, axis=2)
    cells = subject + tf.range(rows) * length

    def by_first_character(values: tf.Tensor, where: tf.Tensor) -> tf.Tensor:
        """[B, n]: each value plus one, and 0 where there is none."""
        table = tf.math.unsorted_segment_sum(values + 1, tf.where(where, cells, -1), rows * length)
        return tf.reshape(table, [rows, length])

    tags = by_first_character(label, tf.equal(action, SHIFT))
    governors, relations = (by_first_character(each, action > APPEND) for each in (governor, label))
    begins = tags > 0
    ends = word_ends(batch.mask & tf.roll(begins | ~batch.mask, -1, 1))
    starts = starts_of(ends)
    numbers = tf.pad(tf.cumsum(tf.cast(begins, tf.int32), 1), [[0, 0], [1, 0]])
    return Words(
        ends,
        tags=pick(tags, starts) - 1,
        heads=pick(numbers, pick(governors, starts)),
        relations=pick(relations, starts) - 1,
    )


def _run(scorer: TransitionScorer, features: Features, batch: Batch) -> tf.Tensor:
    """Each step's action, the word that it shifts or attaches, that word's head and its label,
    [T, B, 4]."""
    slot_table = scorer.slot_table(features)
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
        tops = top[:, -1:, : scorer.stack.units] if scorer.stack else None
        scores = scorer.classify(slot_table, batch, slots, tops, False)
        action, label = _choose(scorer, Scores(*(each[:, 0] for each in scores)), state, batch)
        _, s1, s0 = tf.unstack(subtrees[:, :, 0], FLOOR, axis=1)
        shifts, leftward = tf.equal(action, SHIFT), tf.equal(action, REDUCE_LEFT)
        tag = tf.where(shifts, label, state.tag)
        live = unfinished(state)
        depth = tf.where(live, depth_after(action, state.depth), state.depth)
        written = top_indices(depth, capacity)[:, -1:]
        items = state.items
        if scorer.stack:
            columns = (each[:, None] for each in (action, s0, state.position, tag))
            word = scorer.stack.prepare(scorer.word(features, batch, *columns)[:, 0])
            item = scorer.stack.new_top(action, word, top, s0 - s1)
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
    items = tf.zeros([rows * capacity, scorer.stack.width if scorer.stack else 1])
    start = State(zeros, zeros, zeros > 0, zeros, items, tf.fill([rows * capacity, 3], NOTHING))
    history = tf.TensorArray(tf.int32, 0, dynamic_size=True)
    _, _, history = tf.while_loop(
        lambda _t, state, *_: tf.reduce_any(unfinished(state)), step, (0, start, history)
    )
    return history.stack()


def _choose(
    scorer: TransitionScorer, scores: Scores, state: State, batch: Batch
) -> tuple[tf.Tensor, tf.Tensor]:
    gap = pick(batch.gaps, tf.maximum(state.position - 1, 0))
    legal = legal_actions(state.depth, state.word_open, state.position < batch.lengths, gap)
    tag_name = pick(batch.tag_names, tf.minimum(state.position, batch.lengths - 1))
    tags, actions = scores.tags + tag_penalties(tag_name, scorer.labels), scores.actions
    if scorer.flat_softmax:  # each SH(t) competes on its own
        actions = with_shift(actions, tf.reduce_max(tags, -1))
    action = best(tf.where(legal, actions, IMPOSSIBLE))
    leftward = tf.equal(action, REDUCE_LEFT)[:, None]
    relation = best(tf.where(leftward, scores.left_relations, scores.right_relations))
    return action, tf.where(action <= APPEND, best(tags), relation)


def _new_subtree(action: tf.Tensor, position: tf.Tensor, top: tf.Tensor) -> tf.Tensor:
    """The top entry of `State.subtrees` after an action, from the top three [B, 3, 3] before."""
    _, s1, s0 = tf.unstack(top, FLOOR, axis=1)
    nothing = tf.fill(tf.shape(position), NOTHING)
    shifted = tf.stack([position, nothing, nothing], 1)
    rightward = tf.concat([s1[:, :2], s0[:, :1]], 1)
    leftward = tf.stack([s0[:, 0], s1[:, 0], s0[:, 2]], 1)
    return pick(tf.stack([shifted, s0, rightward, leftward], 1), action)
