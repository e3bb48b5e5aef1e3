"""Documents from the flat columns that the graph returns, here or on a server."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from keras_zhparse.document import Document, Sentence, Word


class Columns(NamedTuple):
    """One entry for each word, then one for each sentence, in the order of the texts."""

    starts: list[int]
    ends: list[int]
    upos: list[bytes]
    xpos: list[bytes]
    heads: list[int]
    deprels: list[bytes]
    sentence_rows: list[int]
    sentence_sizes: list[int]
    trees: list[bytes]


def assemble(texts: Sequence[str], columns: Columns) -> list[Document]:
    heads = [head if head >= 0 else None for head in columns.heads]
    fields = zip(
        columns.starts,
        columns.ends,
        _names(columns.upos),
        _names(columns.xpos),
        heads,
        _names(columns.deprels),
        strict=True,
    )
    sentences: list[list[Sentence]] = [[] for _ in texts]
    for row, size, tree in zip(
        columns.sentence_rows, columns.sentence_sizes, columns.trees, strict=True
    ):
        text = texts[row]
        words = tuple(
            Word._make((number, text[word[0] : word[1]], *word))
            for number, word in enumerate(islice(fields, size), 1)
        )
        start, end = words[0].start, words[-1].end
        sentences[row].append(Sentence(text[start:end], start, end, words, tree.decode() or None))
    return [Document(text, tuple(own)) for text, own in zip(texts, sentences, strict=True)]


def _names(values: list[bytes]) -> Iterable[str | None]:
    decoded = {value: value.decode() or None for value in set(values)}
    return map(decoded.__getitem__, values)
