"""Character-level arc-standard transitions (Liu et al. 2018, section 3.1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_zhparse.text.constraints import CUT, JOIN

SHIFT, APPEND, REDUCE_RIGHT, REDUCE_LEFT = range(4)
ACTION_COUNT = 4
NOTHING = -1
# The first characters of the head words of s2, s1 and s0, and b0.
SLOT_COUNT = 4


class Step(NamedTuple):
    """One gold transition, with what the parser knows before taking it."""

    action: int
    label: int  # the word's tag for SHIFT and APPEND, else the arc's relation
    depth: int
    word_open: int  # whether the last action was SHIFT or APPEND
    s2: int
    s1: int
    s0: int
    b0: int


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
    """The Steps [T, 8] that build a projective tree. Heads count from 1."""
    starts = [0, *ends[:-1]]
    waiting = np.bincount(heads, minlength=len(heads) + 1)[1:].tolist()  # unattached dependents
    stack: list[int] = []
    steps: list[Step] = []

    def take(action: int, label: int, position: int) -> None:
        slots = [NOTHING] * 3 + [starts[word] for word in stack[-3:]]
        word_open = bool(steps) and steps[-1].action <= APPEND
        steps.append(Step(action, label, len(stack), word_open, *slots[-3:], position))  # type: ignore[call-arg]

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
            waiting[head] -= 1
    if len(stack) != 1:
        raise ValueError("the oracle needs a projective tree with one root")
    return np.array(steps, np.int32)
