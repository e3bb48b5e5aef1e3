"""JSON lines: a text with its entities' offsets, as annotation tools write them, or the `json`
output of `zhparse parse`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from keras_zhparse.document import SPACING, Document, Sentence, Word, without_spacing
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import SURROGATE
from keras_zhparse.results.sentence import phrase_over
from keras_zhparse.treebank.sentences import MalformedLine

_KEYS = ("entities", "label", "labels", "spans")
_FORM = 'each line must be a JSON object such as {"text": "去北京", "entities": [[1, 3, "LOC"]]}'
# Tools annotate whole documents. One that is longer than this is cut into sentences.
_LONGEST_TEXT = 200
_SENTENCE_END = re.compile(r"[。！？]+[”’」』）]*|\n")

_Mark = tuple[int, int, str]


def read_json_lines(lines: Sequence[str]) -> Iterator[Sentence]:
    annotated, rows = False, [row for row in enumerate(lines, 1) if row[1].strip(SPACING)]
    for number, line in rows:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise MalformedLine(number, f"not one whole JSON value; {_FORM}") from None
        try:
            for sentence in _sentences(record):
                annotated |= sentence.segmented or sentence.entities is not None
                yield sentence
        except ZhparseError as error:
            raise MalformedLine(number, str(error)) from None
    if not annotated:
        raise MalformedLine(rows[0][0], f"no line marks any entities; {_FORM}")


def _sentences(record: Any) -> Iterator[Sentence]:
    if not isinstance(record, dict) or not isinstance(text := record.get("text"), str):
        raise ZhparseError(f'there is no "text"; {_FORM}')
    if SURROGATE.search(text):
        raise ZhparseError("the text holds half of a surrogate pair")
    if "sentences" in record:
        yield from map(_counted_from_its_start, Document.from_dict(record).sentences)
        return
    given = [record[key] for key in _KEYS if record.get(key) is not None]
    marks = _marks(text, next(filter(None, given), []))
    edges = [0, len(text)]
    if len(text) > _LONGEST_TEXT:
        inside = {at for start, end, _ in marks for at in range(start + 1, end)}
        edges[1:1] = (end.end() for end in _SENTENCE_END.finditer(text) if end.end() not in inside)
    for start, end in pairwise(edges):
        if without_spacing(text[start:end]):
            yield _counted_from_its_start(_characters(text, start, end, marks if given else None))


def _marks(text: str, items: Any) -> list[_Mark]:
    if not isinstance(items, list):
        raise ZhparseError(f"the entities are not a list; {_FORM}")
    marks: set[_Mark] = set()
    names: dict[str, str] = {}
    for item in items:
        match item:
            case [str(name), str(label)] if name and name in text:
                names[name] = label
            case [str(name), str()]:
                raise ZhparseError(f"the entity {name[:30]!r} is not in the text")
            case (
                [int(start), int(end), str(label)]
                | {"start": int(start), "end": int(end), "label": str(label)}
                | {"start": int(start), "end": int(end), "labels": [str(label)]}
                | {"start_offset": int(start), "end_offset": int(end), "label": str(label)}
            ):
                stated = item.get("text") if isinstance(item, dict) else None
                if not 0 <= start < end <= len(text) or stated not in (None, text[start:end]):
                    raise ZhparseError(
                        f"the entity {item!r:.60} does not fit the text of {len(text)} characters. "
                        "Offsets count code points from 0, and the end is exclusive."
                    )
                marks.add((start, end, label))
            case _:
                raise ZhparseError(f"{item!r:.60} is not an entity; {_FORM}")
    if names:
        pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        marks.update((*found.span(), names[found[0]]) for found in re.finditer(pattern, text))
    ordered = sorted(marks)
    for start, end, label in ordered:
        if not without_spacing(text[start:end]):
            raise ZhparseError(f"the entity from {start} to {end} is only spacing")
        if not label or label != without_spacing(label) or "|" in label or SURROGATE.search(label):
            raise ZhparseError(f"the label {label!r} is empty, or holds spacing or |; rename it")
    for first, second in pairwise(ordered):
        if second[0] < first[1]:
            one, other = (text[start:end][:30] for start, end, _ in (first, second))
            raise ZhparseError(f"the entities {one!r} and {other!r} overlap; keep one of them")
    return ordered


def _characters(text: str, start: int, end: int, marks: Sequence[_Mark] | None) -> Sentence:
    places = [at for at in range(start, end) if text[at] not in SPACING]
    words = {at: Word(number, text[at], at, at + 1) for number, at in enumerate(places, 1)}
    start, end = places[0], places[-1] + 1
    sentence = Sentence(text[start:end], start, end, tuple(words.values()), segmented=False)
    if marks is None:
        return sentence
    entities = (
        phrase_over(sentence, label, [words[at] for at in range(first, stop) if at in words])
        for first, stop, label in marks
        if first < end and start < stop
    )
    return replace(sentence, entities=tuple(entities))


def _counted_from_its_start(sentence: Sentence) -> Sentence:
    shift = sentence.start
    words = tuple(w._replace(start=w.start - shift, end=w.end - shift) for w in sentence.words)
    moved = replace(sentence, start=0, end=sentence.end - shift, words=words)
    if sentence.entities is None:
        return moved
    entities = (
        phrase_over(moved, each.label, [words[word.id - 1] for word in each.words])
        for each in sentence.entities
    )
    return replace(moved, entities=tuple(entities))
