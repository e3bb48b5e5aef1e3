"""Finding a dictionary's entries in text, and choosing among them.

A character holds only the longest prefix that starts at it, and the trie leads from that to the
entries. So memory does not grow with the entries' lengths.
"""

from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.text.classes import indices_of, previous
from keras_zhparse.text.constraints import CUT, JOIN, for_decoders
from keras_zhparse.text.dictionary import AFTER_SPACE, EMPTY, NO_STEP, ROOT, STEPS, Trie

_FLAT = tf.TensorShape([None])


class Matches(NamedTuple):
    entries: tf.Tensor  # the trie's row of the longest prefix that starts at each character
    trie: Trie


def has_entries(trie: Trie) -> tf.Tensor:
    return tf.size(trie.keys) > len(EMPTY.keys)


def find_matches(
    trie: Trie, characters: tf.Tensor, gaps: tf.Tensor, after_space: tf.Tensor
) -> Matches:
    """Flat [N], with line breaks but no other spacing, and ending in one. No match crosses a CUT,
    but for spacing where the entry has it too."""
    later = tf.where(tf.equal(previous(gaps), CUT), NO_STEP, characters)
    later = tf.where(after_space, characters + AFTER_SPACE, later)
    first, later = tf.cast(characters, tf.int64), tf.cast(later, tf.int64)

    def step(offset: tf.Tensor, starts: tf.Tensor, rows: tf.Tensor, deepest: tf.Tensor) -> tuple:
        steps = tf.where(offset > 0, tf.gather(later, starts + offset), tf.gather(first, starts))
        keys = tf.cast(rows, tf.int64) * STEPS + steps
        rows = tf.searchsorted(trie.keys, keys)
        starts, rows = _those(tf.equal(tf.gather(trie.keys, rows), keys), starts, rows)
        deepest = tf.tensor_scatter_nd_update(deepest, tf.expand_dims(starts, 1), rows)
        return offset + 1, starts, rows, deepest

    at_root = tf.fill(tf.shape(gaps), ROOT)
    *_, deepest = tf.while_loop(
        lambda _offset, starts, *_: tf.size(starts) > 0,
        step,
        (0, tf.range(tf.size(gaps)), at_root, at_root),
        shape_invariants=(tf.TensorShape([]), _FLAT, _FLAT, _FLAT),
    )
    return Matches(deepest, trie)


def choose(matches: Matches, may_cut: tf.Tensor, room: tf.Tensor | int) -> tf.Tensor:
    """Flat [N]: the entries that win, leftmost first and then longest, of those that may be cut
    at both edges and are no longer than the `room` at their start. ROOT stands elsewhere."""
    trie, size = matches.trie, tf.size(may_cut)
    longest = tf.gather(trie.entries, matches.entries)
    starts = indices_of(tf.not_equal(longest, ROOT) & previous(may_cut))
    room = tf.gather(tf.broadcast_to(room, [size]), starts)

    def misfits(rows: tf.Tensor) -> tf.Tensor:
        lengths = tf.gather(trie.lengths, rows)
        last = tf.clip_by_value(starts + lengths - 1, 0, size - 1)
        return (lengths > 0) & ((lengths > room) | ~tf.gather(may_cut, last))

    def shorten(rows: tf.Tensor, wrong: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        parents = tf.maximum(tf.gather(trie.keys, rows), 0) // STEPS
        rows = tf.where(wrong, tf.gather(trie.entries, parents), rows)
        return rows, misfits(rows)

    rows = tf.gather(longest, starts)
    rows, _ = tf.while_loop(
        lambda _, wrong: tf.reduce_any(wrong), shorten, (rows, misfits(rows)), (_FLAT, _FLAT)
    )
    starts, rows = _those(tf.not_equal(rows, ROOT), starts, rows)
    wins = _reached(tf.searchsorted(starts, starts + tf.gather(trie.lengths, rows)))
    return tf.math.unsorted_segment_sum(tf.where(wins, rows, ROOT), starts, size)


def impose(chosen: tf.Tensor, trie: Trie, gaps: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Flat [N]: the gaps with each `chosen` entry as one word, and its tag at its start.
    An entry with spaces gets only its edges."""
    opened, closed = _edges(chosen, trie)
    words = tf.where(tf.gather(trie.spaces, chosen) > 0, ROOT, chosen)
    inside = covered(words, trie)
    gaps = tf.where(inside & tf.not_equal(for_decoders(gaps), JOIN), JOIN, gaps)
    return tf.where((opened + closed)[1:] > 0, CUT, gaps), tf.gather(trie.tags, words)


def covered(chosen: tf.Tensor, trie: Trie) -> tf.Tensor:
    opened, closed = _edges(chosen, trie)
    return tf.cumsum(opened - closed)[:-1] > 0


def entity_tags(chosen: tf.Tensor, trie: Trie) -> tf.Tensor:
    """Flat [N]: each character's place in Labels.entity_tags, by the `chosen` entries alone."""
    is_first = tf.not_equal(chosen, ROOT)
    labels = tf.pad(tf.gather(trie.entities, tf.gather(chosen, indices_of(is_first))), [[1, 0]])
    labels = tf.gather(labels, tf.cumsum(tf.cast(is_first, tf.int32)))
    named = covered(chosen, trie) & (labels > 0)
    return tf.where(named, 2 * labels - tf.cast(is_first, tf.int32), 0)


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
