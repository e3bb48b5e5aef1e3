"""Beam search, with a whole batch stepped together in one loop. A beam of one is greedy.

Each of B sentences has K configurations. A stack is a linked list whose items never change, so
configurations share them, and copying one copies a single number.
"""

from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.decoding.transitions import (
    ACTION_COUNT,
    APPEND,
    NOTHING,
    REDUCE_LEFT,
    SHIFT,
    legal_actions,
)
from keras_zhparse.models.contracts import Batch, Features, Words
from keras_zhparse.models.stack_tree.scorer import Scores, TransitionScorer, with_shift
from keras_zhparse.models.stack_tree.stack import depth_after
from keras_zhparse.models.tensors import IMPOSSIBLE, best, pick, starts_of, tag_penalties, word_ends


class State(NamedTuple):
    """Configurations [B, K], the likeliest first."""

    position: tf.Tensor  # of b0
    depth: tf.Tensor
    word_open: tf.Tensor  # 1 or 0
    tag: tf.Tensor  # of the word last shifted
    top: tf.Tensor  # the number of the item s0; item 0 is the empty one under every stack


class Subtree(NamedTuple):
    """What an item stands for. A word goes by the position of its first character."""

    head: tf.Tensor
    last: tf.Tensor  # the head word's last character
    leftmost: tf.Tensor
    rightmost: tf.Tensor
    under: tf.Tensor  # the number of the next item down


def best_words(scorer: TransitionScorer, features: Features, batch: Batch) -> Words:
    history = _best_path(_run(scorer, features, batch))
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
    """[T, B, K, 5]: each step's action, the word that it shifts or attaches, that word's head, its
    label, and the configuration that it came from."""
    slot_table, stack, beam = scorer.slot_table(features), scorer.stack, scorer.beam
    features.substrings.prefix_sums  # noqa: B018  (made here, outside the loop)
    rows, length = tf.shape(batch.characters)[0], tf.shape(batch.characters)[1]
    places = tf.reshape(tf.range(rows * beam), [rows, beam])

    def step(
        t: tf.Tensor,
        state: State,
        totals: tf.Tensor,
        subtrees: tf.Tensor,
        items: tf.Tensor,
        history: tf.TensorArray,
    ) -> tuple:
        s2, s1, s0 = _top_three(subtrees, state.top)
        slots = [s2.head, s1.head, s0.head, state.position]
        slots += [s1.leftmost, s1.rightmost, s0.leftmost, s0.rightmost, s1.last, s0.last]
        h1 = scorer.read_slots(slot_table, features, batch, tf.stack(slots, 2), False)
        tops = tf.gather(items, state.top)[:, :, : stack.units] if stack else None
        scores = scorer.classify(h1, tops, False)
        totals, source, action, label = _choose(scorer, scores, state, totals, batch)
        if beam > 1:
            state = State(*tf.unstack(pick(tf.stack(state, 2), source), axis=2))
            s2, s1, s0 = _top_three(subtrees, state.top)

        shifts, leftward = tf.equal(action, SHIFT), tf.equal(action, REDUCE_LEFT)
        tag = tf.where(shifts, label, state.tag)
        written = 1 + t * rows * beam + places
        if stack:
            word = scorer.word(features, batch, action, s0.head, state.position, tag)
            top = tf.gather(items, tf.stack([s1.under, s0.under, state.top], 2))
            given = (action, stack.prepare(word), top, s0.head - s1.head)
            item = stack.new_top(*(tf.reshape(each, [-1, *each.shape[2:]]) for each in given))
            # A scatter would copy all the items at every step. Each is written only once.
            items = tf.raw_ops.InplaceUpdate(x=items, i=tf.reshape(written, [-1]), v=item)
        subtree = _new_subtree(action, state, s1, s0)
        subtrees = tf.tensor_scatter_nd_update(subtrees, written[:, :, None], subtree)
        subject = tf.where(shifts, state.position, tf.where(leftward, s1.head, s0.head))
        record = tf.stack([action, subject, subtree[:, :, 0], label, source], 2)
        consumes = tf.cast((action <= APPEND) & (state.position < batch.lengths[:, None]), tf.int32)
        depth = depth_after(action, state.depth)
        state = State(state.position + consumes, depth, consumes, tag, written)
        return t + 1, state, totals, subtrees, items, history.write(t, record)

    def searching(_t: tf.Tensor, state: State, *_: tf.Tensor) -> tf.Tensor:
        # Totals only fall, so nothing can overtake a finished configuration.
        return tf.reduce_any(_unfinished(state, batch)[:, 0])

    capacity = 1 + (2 * length - 1) * rows * beam
    start = (
        0,
        State(*[tf.zeros_like(places)] * len(State._fields)),
        tf.where(places % beam > 0, IMPOSSIBLE, 0.0),
        tf.tile([[NOTHING] * 4 + [0]], [capacity, 1]),
        tf.zeros([capacity, stack.width if stack else 0]),
        tf.TensorArray(tf.int32, 0, dynamic_size=True, element_shape=[None, beam, 5]),
    )
    return tf.while_loop(searching, step, start)[-1].stack()


def _unfinished(state: State, batch: Batch) -> tf.Tensor:
    return (state.position < batch.lengths[:, None]) | (state.depth > 1)


def _top_three(subtrees: tf.Tensor, top: tf.Tensor) -> list[Subtree]:
    found: list[Subtree] = []
    for _ in range(3):
        found.insert(0, Subtree(*tf.unstack(tf.gather(subtrees, top), 5, axis=2)))
        top = found[0].under
    return found


def _choose(
    scorer: TransitionScorer, scores: Scores, state: State, totals: tf.Tensor, batch: Batch
) -> tuple[tf.Tensor, ...]:
    """The K likeliest continuations: their totals, sources, actions and labels.

    A total is the log of the actions' chances. Each action takes its best label, at no cost.
    """
    lengths = batch.lengths[:, None]
    gap = pick(batch.gaps, tf.maximum(state.position - 1, 0))
    legal = legal_actions(state.depth, state.word_open > 0, state.position < lengths, gap)
    # A finished configuration waits for the others with AP, which then changes nothing.
    waiting = tf.equal(tf.range(ACTION_COUNT), APPEND)
    legal = tf.where(_unfinished(state, batch)[:, :, None], legal, waiting)
    tag_name = pick(batch.tag_names, tf.minimum(state.position, lengths - 1))
    tags, actions = scores.tags + tag_penalties(tag_name, scorer.labels), scores.actions
    if scorer.flat_softmax:  # each SH(t) competes on its own
        actions = with_shift(actions, tf.reduce_max(tags, -1))
    chances = tf.nn.log_softmax(tf.where(legal, actions, float("-inf")))
    # Counted from the leader, totals stay small enough for float32 in a long sentence.
    candidates = (totals - totals[:, :1])[:, :, None] + chances
    totals, chosen = tf.math.top_k(
        tf.reshape(candidates, [-1, scorer.beam * ACTION_COUNT]), scorer.beam
    )
    tag = best(tags)
    labels = tf.stack([tag, tag, best(scores.right_relations), best(scores.left_relations)], 2)
    label = pick(tf.reshape(labels, [-1, scorer.beam * ACTION_COUNT]), chosen)
    return totals, chosen // ACTION_COUNT, chosen % ACTION_COUNT, label


def _new_subtree(action: tf.Tensor, state: State, s1: Subtree, s0: Subtree) -> tf.Tensor:
    """[B, K, 5]: the top Subtree after each action."""
    nothing = tf.fill(tf.shape(action), NOTHING)
    outcomes = (
        Subtree(state.position, state.position, nothing, nothing, state.top),
        s0._replace(last=state.position),
        s1._replace(rightmost=s0.head),
        s0._replace(leftmost=s1.head, under=s1.under),
    )
    return tf.gather(tf.stack([tf.stack(each, 2) for each in outcomes], 2), action, batch_dims=2)


def _best_path(history: tf.Tensor) -> tf.Tensor:
    """[T, B, K, 5] -> [T, B, 4]: the steps that led to each sentence's first configuration."""
    if history.shape[2] == 1:
        return history[:, :, 0, :4]
    path = tf.scan(
        lambda later, records: pick(records, later[:, 4]),
        history,
        tf.zeros_like(history[0, :, 0]),
        reverse=True,
    )
    return path[:, :, :4]
