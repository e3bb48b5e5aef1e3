"""The objects of the `json` output, written and read back."""

import json
import re
from collections.abc import Mapping
from typing import Any

from keras_zhparse.errors import ZhparseError
from keras_zhparse.results.sentence import ParsedText, Sentence
from keras_zhparse.results.verbatim import Verbatim
from keras_zhparse.results.words import Confidence, Phrase, Word

_WORD_FIELDS = Word._fields[1:]
# JSON allows these unescaped. But controls drive a terminal, separators end some readers' lines,
# direction marks reorder what is shown, and UTF-8 cannot hold a surrogate.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def to_json(record: Mapping[str, Any]) -> str:
    """One line, with Chinese left readable."""
    parts = (
        f"{_encode(key)}: {value.json if isinstance(value, Verbatim) else _encode(value)}"
        for key, value in record.items()
    )
    line = "{" + ", ".join(parts) + "}"
    return _UNSAFE.sub(lambda mark: f"\\u{ord(mark[0]):04x}", line)


def to_record(document: ParsedText) -> dict[str, Any]:
    return {"text": document.text, "sentences": list(map(_sentence_record, document.sentences))}


def _sentence_record(sentence: Sentence) -> dict[str, Any]:
    words: list[dict[str, Any]]
    words = [dict(zip(_WORD_FIELDS, word[1:], strict=True)) for word in sentence.words]
    if sentence.confidences is not None:
        for word, confidence in zip(words, sentence.confidences, strict=True):
            word["confidence"] = confidence._asdict()
    entities: list[dict[str, Any]] = [
        {"label": entity.label, "text": entity.text, "start": entity.start, "end": entity.end}
        for entity in sentence.entities or ()
    ]
    if len(chances := sentence.entity_confidences or ()) == len(entities):
        for entity, chance in zip(entities, chances, strict=True):
            entity["confidence"] = chance
    return {
        "start": sentence.start,
        "end": sentence.end,
        "tree": sentence.brackets,
        "words": words,
        "entities": None if sentence.entities is None else entities,
    }


def from_record(record: Mapping[str, Any]) -> tuple[str, tuple[Sentence, ...]]:
    """A document's text and sentences. Keys that `to_record` does not write are ignored."""
    text, sentences = _field(record, "text", str), []
    for number, each in enumerate(_field(record, "sentences", list), 1):
        try:
            sentences.append(_sentence(text, each))
        except ZhparseError as error:
            raise ZhparseError(f"sentence {number}: {error}") from None
    return text, tuple(sentences)


def _sentence(text: str, record: Mapping[str, Any]) -> Sentence:
    rows = _field(record, "words", list)
    words = tuple(_word(text, number, row) for number, row in enumerate(rows, 1))
    start, end = _field(record, "start", int), _field(record, "end", int)
    offsets = [0, start, *(at for word in words for at in (word.start, word.end)), end, len(text)]
    if not words or offsets != sorted(offsets):
        raise ZhparseError("expected one or more words, in order, between its start and its end")
    if any(not 0 <= (word.head or 0) <= len(words) for word in words):
        raise ZhparseError(f"a head is out of range: the last word is {len(words)}")
    entities = _field(record, "entities", list | None)
    has_confidences = any(row.get("confidence") is not None for row in rows)
    sentence = Sentence(
        text[start:end],
        start,
        end,
        words,
        _field(record, "tree", str | None),
        None if entities is None else tuple(_entity(text, words, each) for each in entities),
        tuple(map(_confidence, rows)) if has_confidences else None,
        entity_confidences=_entity_confidences(entities, has_confidences),
    )
    if not _tree_fits(sentence):
        raise ZhparseError('"tree" is not a bracketed tree with one leaf for each word')
    return sentence


def _word(text: str, number: int, row: Mapping[str, Any]) -> Word:
    upos, xpos, deprel = (_field(row, name, str | None) for name in ("upos", "xpos", "deprel"))
    return Word(number, *_span(text, row), upos, xpos, _field(row, "head", int | None), deprel)


def _confidence(row: Mapping[str, Any]) -> Confidence:
    chances = _field(row, "confidence", dict)
    tag, head = (_field(chances, name, float | int | None) for name in ("tag", "head"))
    return Confidence(_field(chances, "word", float | int), tag, head)


def _entity_confidences(rows: list[Any] | None, asked: bool) -> tuple[float, ...] | None:
    """None if one lacks it, as an entity does that a person has added."""
    chances = tuple(_field(row, "confidence", float | int | None) for row in rows or ())
    return None if rows is None or None in chances or not (chances or asked) else chances


def _entity(text: str, words: tuple[Word, ...], row: Mapping[str, Any]) -> Phrase:
    name, start, end = _span(text, row)
    own = tuple(word for word in words if word.start < end and start < word.end)
    if not own:
        raise ZhparseError(f"the entity {name!r} holds none of its words")
    return Phrase(_field(row, "label", str), name, start, end, own)


def _span(text: str, row: Mapping[str, Any]) -> tuple[str, int, int]:
    own, start, end = _field(row, "text", str), _field(row, "start", int), _field(row, "end", int)
    if not own or text[start:end] != own:
        raise ZhparseError(f"{own!r} is not the document's text from {start} to {end}")
    return own, start, end


def _tree_fits(sentence: Sentence) -> bool:
    try:
        return sentence.tree is None or len(sentence.tree.leaves()) == len(sentence.words)
    except (IndexError, StopIteration):
        return False


def _field(record: object, name: str, kind: Any) -> Any:
    if not isinstance(record, Mapping):
        raise ZhparseError(f"expected an object of the json output, not {record!r:.60}")
    value = record.get(name)
    if not isinstance(value, kind):
        found = f"cannot be {value!r:.60}" if name in record else "is missing"
        raise ZhparseError(f'"{name}" {found}; expected what `Document.to_dict` gives')
    return value
