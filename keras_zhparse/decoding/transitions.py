"""Character-level arc-standard transitions (Liu et al. 2018, section 3.1)."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import tensorflow as tf

from keras_zhparse.text.constraints import CUT, JOIN

SHIFT, APPEND, REDUCE_RIGHT, REDUCE_LEFT = range(4)
ACTION_COUNT = 4
NOTHING = -1
FIRST_SLOT = 4  # of a Step's fields
Value = TypeVar("Value", int, tf.Tensor)


class Step(NamedTuple, Generic[Value]):
    """One gold transition, or a batch [B, T] of them, with what the parser knows before it."""

    action: Value
    label: Value  # the word's tag for SHIFT and APPEND, else the arc's relation
    depth: Value
    word_open: Value  # whether the last action was SHIFT or APPEND
    # The slots: the first characters of head words and of their outermost dependents, or NOTHING.
    s2: Value
    s1: Value
    s0: Value
    b0: Value
    s1_leftmost: Value
    s1_rightmost: Value
    s0_leftmost: Value
    s0_rightmost: Value
    # The last characters, so far, of two of those head words.
    s1_last: Value
    s0_last: Value


def legal_actions(
    depth: tf.Tensor, word_open: tf.Tensor, has_input: tf.Tensor, gap: tf.Tensor
) -> tf.Tensor:
    """[...] -> [..., ACTION_COUNT]. `gap` is the constraint between the last character and b0."""
    may_close = ~(word_open & tf.equal(gap, JOIN))
    append = word_open & has_input & tf.not_equal(gap, CUT)
    reduce = may_close & (depth >= 2)
    return tf.stack([may_close & has_input, append, reduce, reduce], -1)


def oracle(
    ends: Sequence[int], tags: Sequence[int], heads: Sequence[int], relations: Sequence[int]
) -> np.ndarray:
    """The Steps [T, fields] that build a projective tree. Heads count from 1."""
    starts = [0, *ends[:-1]]
    waiting = np.bincount(heads, minlength=len(heads) + 1)[1:].tolist()  # unattached dependents
    stack: list[int] = []
    outermost = [[NOTHING, NOTHING] for _ in heads]
    steps: list[Step] = []

    def take(action: int, label: int, position: int) -> None:
        slots = [NOTHING] * 3 + [starts[word] for word in stack[-3:]]
        children = [NOTHING] * 4 + [start for word in stack[-2:] for start in outermost[word]]
        lasts = [NOTHING] * 2 + [min(ends[word], position) - 1 for word in stack[-2:]]
        word_open = bool(steps) and steps[-1].action <= APPEND
        before = (action, label, len(stack), word_open)
        steps.append(Step._make([*before, *slots[-3:], position, *children[-4:], *lasts[-2:]]))

    for word, (start, end) in enumerate(zip(starts, ends, strict=True)):
        take(SHIFT, tags[word], start)
        stack.append(word)
        for position in range(start + 1, end):
            take(APPEND, tags[word], position)
        while len(stack) >= 2:
            s1, s0 = stack[-2:]
            if heads[s1] == s0 + 1:
                action, head, dependent = REDUCE_LEFT, s0, s1
            elif heads[s0] == s1 + 1 and not waiting[s0]:
                action, head, dependent = REDUCE_RIGHT, s1, s0
            else:
                break
            take(action, relations[dependent], end)
            stack[-2:] = [head]
            outermost[head][action == REDUCE_RIGHT] = starts[dependent]
            waiting[head] -= 1
    if len(stack) != 1:
        raise ValueError("the oracle needs a projective tree with one root")
    return np.array(steps, np.int32)
