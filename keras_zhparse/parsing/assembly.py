"""Documents from the flat columns that the graph returns, here or on a server."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat

from keras_zhparse.document import Confidence, Document, Phrase, Sentence, Word
from keras_zhparse.errors import ZhparseWarning
from keras_zhparse.tasks.task import Columns
from keras_zhparse.text.limits import SENTENCE_LIMIT

_CONFIDENCE_DIGITS = 4


def assemble(texts: Sequence[str], columns: Columns) -> Iterator[Document]:
    """One at a time: a whole batch of live words would set off Python's garbage collector."""
    counts = Counter[int](columns["sentence_rows"])
    sentences = _sentences(texts, columns)
    for row, text in enumerate(texts):
        yield Document(text, tuple(islice(sentences, counts.get(row, 0))))


def word_lists(texts: Sequence[str], columns: Columns) -> Iterator[list[str]]:
    """Each text's words, as plain strings."""
    counts = [0] * len(texts)
    for row, size in zip(columns["sentence_rows"], columns["sentence_sizes"], strict=True):
        counts[row] += size
    spans = zip(columns["starts"], columns["ends"], strict=True)
    for text, count in zip(texts, counts, strict=True):
        yield [text[start:end] for start, end in islice(spans, count)]


def warn_of_long_sentence() -> None:
    message = f"a sentence of over {SENTENCE_LIMIT} characters was cut into shorter ones"
    warnings.warn(message, ZhparseWarning, stacklevel=5)


def _sentences(texts: Sequence[str], columns: Columns) -> Iterator[Sentence]:
    rows, sizes = columns["sentence_rows"], columns["sentence_sizes"]
    words, confidences = _words(texts, columns), _confidences(columns)
    trees, tags = _names(columns.get("tree")), iter(columns.get("entities", ()))
    entity_chances = _entity_confidences(columns)
    for row, size, tree in zip(rows, sizes, trees, strict=False):
        text, own = texts[row], tuple(islice(words, size))
        start, end = own[0].start, own[-1].end
        entities = _entities(text, own, list(islice(tags, size))) if "entities" in columns else None
        chances = tuple(islice(confidences, size)) if "word_confidences" in columns else None
        sure = tuple(islice(entity_chances, len(entities or ()))) if entity_chances else None
        yield Sentence(
            text[start:end], start, end, own, tree, entities, chances, entity_confidences=sure
        )


def _words(texts: Sequence[str], columns: Columns) -> Iterator[Word]:
    """For words alone this costs as much as the network, so every loop in it is one of C's."""
    sizes, starts, ends = columns["sentence_sizes"], columns["starts"], columns["ends"]
    ids = chain.from_iterable(range(1, size + 1) for size in sizes)
    sources = chain.from_iterable(
        map(repeat, map(texts.__getitem__, columns["sentence_rows"]), sizes)
    )
    spellings = map(str.__getitem__, sources, map(slice, starts, ends))
    upos, xpos, deprels = map(_names, map(columns.get, ("upos", "xpos", "deprels")))
    heads = columns.get("heads") or repeat(None)
    fields = zip(ids, spellings, starts, ends, upos, xpos, heads, deprels, strict=False)
    return map(tuple.__new__, repeat(Word), fields)


def _names(values: list[bytes] | None) -> Iterable[str | None]:
    if not values:
        return repeat(None)
    decoded = {value: value.decode() or None for value in set(values)}
    return map(decoded.__getitem__, values)


def _confidences(columns: Columns) -> Iterator[Confidence]:
    parts = (columns.get(f"{kind}_confidences") for kind in Confidence._fields)
    rounded = [
        map(round, each, repeat(_CONFIDENCE_DIGITS)) if each else repeat(None) for each in parts
    ]
    return map(Confidence, *rounded)


def _entity_confidences(columns: Columns) -> Iterator[float] | None:
    """Each of an entity's words holds its chance."""
    if "entity_confidences" not in columns:
        return None
    words = zip(columns["entities"], columns["entity_confidences"], strict=True)
    return (round(chance, _CONFIDENCE_DIGITS) for tag, chance in words if tag[:1] == b"B")


def _entities(text: str, words: tuple[Word, ...], tags: list[bytes]) -> tuple[Phrase, ...]:
    entities = []
    for first in [at for at, tag in enumerate(tags) if tag[:1] == b"B"]:
        stop = first + 1
        while stop < len(tags) and tags[stop][:1] == b"I":
            stop += 1
        start, end = words[first].start, words[stop - 1].end
        label = tags[first][2:].decode()
        entities.append(Phrase(label, text[start:end], start, end, words[first:stop]))
    return tuple(entities)
