"""The objects of the `json` output."""

from typing import Any

from keras_zhparse.results.sentence import ParsedText, Sentence
from keras_zhparse.results.words import Word

_WORD_FIELDS = Word._fields[1:]


def to_record(document: ParsedText) -> dict[str, Any]:
    return {"text": document.text, "sentences": list(map(_sentence_record, document.sentences))}


def _sentence_record(sentence: Sentence) -> dict[str, Any]:
    words: list[dict[str, Any]]
    words = [dict(zip(_WORD_FIELDS, word[1:], strict=True)) for word in sentence.words]
    if sentence.confidences is not None:
        for word, confidence in zip(words, sentence.confidences, strict=True):
            word["confidence"] = confidence._asdict()
    entities = [
        {"label": entity.label, "text": entity.text, "start": entity.start, "end": entity.end}
        for entity in sentence.entities or ()
    ]
    return {
        "start": sentence.start,
        "end": sentence.end,
        "tree": sentence.brackets,
        "words": words,
        "entities": None if sentence.entities is None else entities,
    }
