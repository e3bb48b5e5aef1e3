"""Finding a dictionary's entries in text, and choosing among them.

A character holds only the longest entry that starts at it, and the trie leads from that to the
shorter ones. So memory does not grow with the entries' lengths.
"""

import math
from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.text.classes import indices_of, previous
from keras_zhparse.text.constraints import CUT, FREE, JOIN, for_decoders
from keras_zhparse.text.dictionary import ANY_TAG, CODE_POINTS, EMPTY, ROOT, Trie

# The model is sure that a gap is inside a word when it gives a cut less than this chance.
_SURE = 0.01
_FLAT = tf.TensorShape([None])


class Matches(NamedTuple):
    entries: tf.Tensor  # the trie's row of the longest entry that starts at each character
    trie: Trie


def has_entries(trie: Trie) -> tf.Tensor:
    return tf.size(trie.keys) > len(EMPTY.keys)


def find_matches(trie: Trie, characters: tf.Tensor, gaps: tf.Tensor) -> Matches:
    """Flat [N], ending in a line break. No match crosses a CUT."""
    characters = tf.cast(characters, tf.int64)

    def step(offset: tf.Tensor, starts: tf.Tensor, rows: tf.Tensor, deepest: tf.Tensor) -> tuple:
        keys = tf.cast(rows, tf.int64) * CODE_POINTS + tf.gather(characters, starts + offset)
        rows = tf.searchsorted(trie.keys, keys)
        starts, rows = _those(tf.equal(tf.gather(trie.keys, rows), keys), starts, rows)
        deepest = tf.tensor_scatter_nd_update(deepest, tf.expand_dims(starts, 1), rows)
        goes_on = tf.not_equal(tf.gather(gaps, starts + offset), CUT)
        return offset + 1, *_those(goes_on, starts, rows), deepest

    at_root = tf.fill(tf.shape(gaps), ROOT)
    *_, deepest = tf.while_loop(
        lambda _offset, starts, *_: tf.size(starts) > 0,
        step,
        (0, tf.range(tf.size(gaps)), at_root, at_root),
        shape_invariants=(tf.TensorShape([]), _FLAT, _FLAT, _FLAT),
    )
    return Matches(tf.gather(trie.entries, deepest), trie)


def choose(matches: Matches, may_cut: tf.Tensor, room: tf.Tensor | int) -> tf.Tensor:
    """Flat [N]: the entries that win, leftmost first and then longest, of those that may be cut
    at both edges and are no longer than the `room` at their start. ROOT stands elsewhere."""
    trie, size = matches.trie, tf.size(may_cut)
    starts = indices_of(tf.not_equal(matches.entries, ROOT) & previous(may_cut))
    room = tf.gather(tf.broadcast_to(room, [size]), starts)

    def misfits(rows: tf.Tensor) -> tf.Tensor:
        lengths = tf.gather(trie.lengths, rows)
        last = tf.clip_by_value(starts + lengths - 1, 0, size - 1)
        return (lengths > 0) & ((lengths > room) | ~tf.gather(may_cut, last))

    def shorten(rows: tf.Tensor, wrong: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        parents = tf.maximum(tf.gather(trie.keys, rows), 0) // CODE_POINTS
        rows = tf.where(wrong, tf.gather(trie.entries, parents), rows)
        return rows, misfits(rows)

    rows = tf.gather(matches.entries, starts)
    rows, _ = tf.while_loop(
        lambda _, wrong: tf.reduce_any(wrong), shorten, (rows, misfits(rows)), (_FLAT, _FLAT)
    )
    starts, rows = _those(tf.not_equal(rows, ROOT), starts, rows)
    wins = _reached(tf.searchsorted(starts, starts + tf.gather(trie.lengths, rows)))
    return tf.math.unsorted_segment_sum(tf.where(wins, rows, ROOT), starts, size)


def impose(chosen: tf.Tensor, trie: Trie, gaps: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Flat [N]: the gaps with each `chosen` entry as one word, and its tag at its start."""
    opened, closed = _edges(chosen, trie)
    inside = tf.cumsum(opened - closed)[:-1] > 0
    gaps = tf.where(inside & tf.not_equal(for_decoders(gaps), JOIN), JOIN, gaps)
    return tf.where((opened + closed)[1:] > 0, CUT, gaps), tf.gather(trie.tags, chosen)


def covered(chosen: tf.Tensor, trie: Trie) -> tf.Tensor:
    opened, closed = _edges(chosen, trie)
    return tf.cumsum(opened - closed)[:-1] > 0


def preferred_gaps(
    matches: Matches, gaps: tf.Tensor, lengths: tf.Tensor, cut_logits: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """A batch's final gaps and tag names [B, n]. An entry wins unless a rule forbids a cut at one
    of its edges, or the model is sure that there is none."""

    def with_entries() -> tuple[tf.Tensor, ...]:
        room = lengths[:, None] - tf.range(tf.shape(gaps)[1])
        sure = tf.equal(gaps, FREE) & (cut_logits < math.log(_SURE / (1 - _SURE)))
        # Every row's last gap may be cut, so the rows can be laid end to end.
        may_cut = (room <= 1) | ~(sure | tf.equal(gaps, JOIN))
        entries, may_cut, room, flat = (
            tf.reshape(each, [-1]) for each in (matches.entries, may_cut, room, gaps)
        )
        chosen = choose(Matches(entries, matches.trie), may_cut, room)
        return tuple(
            tf.reshape(each, tf.shape(gaps)) for each in impose(chosen, matches.trie, flat)
        )

    return tf.cond(
        has_entries(matches.trie), with_entries, lambda: (gaps, tf.fill(tf.shape(gaps), ANY_TAG))
    )


def _edges(chosen: tf.Tensor, trie: Trie) -> tuple[tf.Tensor, tf.Tensor]:
    """[N + 1] each: 1 where an entry starts, and 1 just past where one ends."""
    starts = indices_of(tf.not_equal(chosen, ROOT))
    stops = starts + tf.gather(trie.lengths, tf.gather(chosen, starts))
    ones, size = tf.ones_like(starts), tf.size(chosen) + 1
    return (
        tf.math.unsorted_segment_sum(ones, starts, size),
        tf.math.unsorted_segment_sum(ones, stops, size),
    )


def _those(mask: tf.Tensor, *columns: tf.Tensor) -> list[tf.Tensor]:
    which = indices_of(mask)
    return [tf.gather(column, which) for column in columns]


def _reached(jumps: tf.Tensor) -> tf.Tensor:
    """The positions that jumping on from 0 lands on, in log N rounds of doubling."""
    end = tf.size(jumps)

    def double(jumps: tf.Tensor, reached: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        landed = tf.math.unsorted_segment_sum(reached, jumps, end + 1)
        return tf.gather(jumps, jumps), tf.minimum(reached + landed, 1)

    _, reached = tf.while_loop(
        lambda jumps, _: jumps[0] < end,
        double,
        (tf.concat([jumps, [end]], 0), tf.one_hot(0, end + 1, dtype=tf.int32)),
        shape_invariants=(_FLAT, _FLAT),
    )
    return reached[:-1] > 0
