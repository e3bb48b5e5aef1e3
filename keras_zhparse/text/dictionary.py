"""A user's words, each kept as one word wherever no stronger rule objects."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import tensorflow as tf

from keras_zhparse.document import SPACING, without_spacing
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.files import SURROGATE, read_lines
from keras_zhparse.text.classes import indices_of, previous
from keras_zhparse.text.constraints import CUT, JOIN
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.text.lexicon import UNKNOWN, Lexicon
from keras_zhparse.text.limits import DICTIONARY_WORD_LIMIT

ANY_TAG = 0
_FIELD = re.compile(f"[^{re.escape(SPACING)}]+")
_FREQUENCY = re.compile(r"\d+(\.\d+)?")
_TAG = re.compile(r"[!-~]+")


class UserDictionary:
    """From a file, or from its lines: `word [frequency] [tag]`. `tag_names` count from 1."""

    def __init__(
        self, source: str | os.PathLike[str] | Iterable[str], tag_names: Sequence[str]
    ) -> None:
        is_file = isinstance(source, str | os.PathLike)
        lines = read_lines(source) if isinstance(source, str | os.PathLike) else source
        entries = _read_entries(lines, f"{source}, line" if is_file else "user_dict, entry")
        tag_ids = {name: number for number, name in enumerate(tag_names, 1)}
        if lacking := sorted({tag for tag in entries.values() if tag and tag not in tag_ids}):
            warnings.warn(
                f"the model lacks {len(lacking)} of the user dictionary's tags "
                f"({', '.join(lacking[:8])}); it will tag those words itself",
                ZhparseWarning,
                stacklevel=2,
            )
        folded = dict(zip(fold_strings(list(entries)), entries.values(), strict=True))
        self._lexicon = Lexicon(list(folded))
        self._tags = np.array([ANY_TAG, *(tag_ids.get(t, ANY_TAG) for t in folded.values())], "i4")

    def apply(self, characters: tf.Tensor, gaps: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Flat [N] -> the new gaps, and the tag name at each match's first character."""
        ids = self._lexicon.substring_ids(characters[None])[0]  # [N, longest]
        positions = tf.range(tf.size(characters))
        lengths = tf.range(1, self._lexicon.longest + 1)
        last = tf.minimum(positions[:, None] + lengths - 1, tf.size(characters) - 1)
        breakable = tf.not_equal(gaps, JOIN)
        cuts_before = tf.cumsum(tf.cast(tf.equal(gaps, CUT), tf.int32), exclusive=True)
        fits = (
            tf.not_equal(ids, UNKNOWN)
            & previous(breakable)[:, None]
            & tf.gather(breakable, last)
            & tf.equal(tf.gather(cuts_before, last), cuts_before[:, None])
            & (positions[:, None] + lengths <= tf.size(characters))
        )
        longest = tf.reduce_max(tf.where(fits, lengths, 0), 1)
        chosen = _reached(positions + tf.maximum(longest, 1)) & (longest > 0)

        starts = indices_of(chosen)
        stops = starts + tf.gather(longest, starts)
        opened, closed = (
            tf.math.unsorted_segment_sum(tf.ones_like(at), at, tf.size(gaps) + 1)
            for at in (starts, stops)
        )
        gaps = tf.where(tf.cumsum(opened - closed)[:-1] > 0, JOIN, gaps)
        gaps = tf.where((opened + closed)[1:] > 0, CUT, gaps)
        matches = tf.gather(ids, tf.maximum(longest - 1, 0), batch_dims=1)
        return gaps, tf.where(chosen, tf.gather(self._tags, matches), ANY_TAG)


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
        shape_invariants=(tf.TensorShape([None]),) * 2,
    )
    return reached[:-1] > 0


def _read_entries(lines: Iterable[str], place: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    spaced = []
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str) or SURROGATE.search(line):
            raise ZhparseError(f"{place} {number}: expected text such as '云杉岭 PROPN'")
        if not without_spacing(line):
            continue
        word, *rest = _FIELD.findall(line)
        has_tag = rest and _TAG.fullmatch(rest[-1]) and not _FREQUENCY.fullmatch(rest[-1])
        tag = rest.pop() if has_tag else ""
        if rest and _FREQUENCY.fullmatch(rest[-1]):
            rest.pop()
        if len(word) > DICTIONARY_WORD_LIMIT:
            raise ZhparseError(
                f"{place} {number}: a word of {len(word)} characters is past the limit of "
                f"{DICTIONARY_WORD_LIMIT}. Put one word on each line."
            )
        if rest:
            spaced.append(number)
        else:
            entries[word] = tag
    if spaced:
        warnings.warn(
            f"{place} {spaced[0]}: a word cannot hold a space; skipped {len(spaced)} such entries",
            ZhparseWarning,
            stacklevel=2,
        )
    return entries
