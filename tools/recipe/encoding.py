"""Texts, marked texts and trees as Rows. The model's own text rules fold and constrain them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import tensorflow as tf

from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.text.characters import read_characters
from keras_zhparse.text.constraints import CUT, JOIN
from recipe import rows
from recipe.drafts import mark_drafts
from recipe.phrases import Chain, phrase_array
from recipe.rows import ALL_OPEN, COMMON_CUT, CUTS, ENTITY, OPEN, UNKNOWN, Row, label_bits, mark

Spans = Sequence[tuple[int, int, str]]
_TEXTS_AT_ONCE = 20_000


def blank_rows(texts: Sequence[str]) -> list[np.ndarray]:
    """The cells of each text, with nothing annotated."""
    found = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        some = texts[first : first + _TEXTS_AT_ONCE]
        read = read_characters(tf.constant(some, tf.string), split=False, segmented=False)
        gaps = read.gaps.numpy()
        cells = np.full((len(gaps), len(rows.COLUMNS)), UNKNOWN, np.int32)
        cells[:, rows.CHARACTER], cells[:, ENTITY], cells[:, OPEN] = read.folded, 0, ALL_OPEN
        cells[:, rows.RULED_CUT] = np.select([gaps == CUT, gaps == JOIN], [1, 0], UNKNOWN)
        bounds = np.searchsorted(read.rows.numpy(), np.arange(len(some) + 1))
        found += [cells[start:stop] for start, stop in pairwise(bounds)]
    return found


def marked_rows(marked: Sequence[tuple[str, Spans]], speaks_for: Sequence[str]) -> list[Row]:
    """Texts with their entities, of which none with a label in `speaks_for` is left out."""
    found = blank_rows([text for text, _ in marked])
    for cells, (text, spans) in zip(found, marked, strict=True):
        places = [0, *accumulate(len(without_spacing(each)) for each in text)]
        _mark_all(cells, [(places[a], places[b], label) for a, b, label in spans], speaks_for)
    return [Row(cells) for cells in found if len(cells)]


def name_rows(names: Sequence[str], label: str) -> list[Row]:
    """`|` parts a name's words, and the text rules have the last say."""
    found = blank_rows([name.replace("|", "") for name in names])
    for cells, name in zip(found, names, strict=True):
        if label in rows.NAMES:
            cells[:, COMMON_CUT] = np.maximum(cells[:, rows.RULED_CUT], 0)
            ends = np.cumsum([len(without_spacing(word)) for word in name.split("|")]) - 1
            cells[ends, COMMON_CUT] = cells[ends, rows.RULED_CUT] != 0
            is_latin = cells[:, rows.CHARACTER] < 128
            cells[np.flatnonzero(is_latin[:-1] != is_latin[1:]), COMMON_CUT] = UNKNOWN
        mark(cells, 0, len(cells), label)
    return list(map(Row, found))


class TreeEncoder:
    """It numbers tags, relations and chains of phrases as it meets them."""

    def __init__(self) -> None:
        self.tags: dict[tuple[str | None, str | None], int] = {}
        self.relations: dict[str, int] = {}
        self.phrases: dict[Chain, int] = {(): 0}

    def rows(self, sentences: Sequence[Sentence], standard: int) -> list[Row]:
        blanks = blank_rows([sentence.text for sentence in sentences])
        return [self._row(*pair, standard) for pair in zip(blanks, sentences, strict=True)]

    def _row(self, cells: np.ndarray, sentence: Sentence, standard: int) -> Row:
        bounds = [0, *accumulate(len(without_spacing(word.text)) for word in sentence.words)]
        cells[:, CUTS[standard]] = 0
        for word, end in zip(sentence.words, bounds[1:], strict=True):
            cell = cells[end - 1]
            cell[CUTS[standard]] = 1
            if word.head is not None:
                cell[rows.TAG] = self.tags.setdefault((word.upos, word.xpos), len(self.tags))
                cell[rows.HEAD] = word.head
            if word.head and word.deprel:
                cell[rows.RELATION] = self.relations.setdefault(word.deprel, len(self.relations))
        spans = [
            (bounds[each.words[0].id - 1], bounds[each.words[-1].id], each.label)
            for each in sentence.entities or ()
        ]
        _mark_all(cells, spans, () if sentence.entities is None else rows.NAMES[:3])
        return Row(cells, standard, phrase_array(sentence, self._number_of))

    def _number_of(self, chain: Chain) -> int:
        return self.phrases.setdefault(chain, len(self.phrases))


def _mark_all(cells: np.ndarray, spans: Spans, speaks_for: Sequence[str]) -> None:
    cells[:, OPEN] = ALL_OPEN & ~label_bits(speaks_for)
    for start, end, label in spans:
        if start < end and not cells[start:end, ENTITY].any():
            mark(cells, start, end, label)
    mark_drafts(cells, [label for label in rows.ENTITY_LABELS if label not in speaks_for])
