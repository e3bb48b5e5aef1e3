"""Tokens for a search index: each word, the known words inside it, and its characters."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from keras_zhparse.document import Document
from keras_zhparse.extract.frequencies import LONGEST_WORD, word_counts
from keras_zhparse.extract.reading import fold, require

# Letters and digits mean little alone, so their runs take the place of characters.
_ATOM = regex.compile(r"\p{Han}|\p{N}+(?:[.．]\p{N}+)*|[[\p{L}\p{M}]--\p{Han}]+|\p{So}", regex.V1)
# A known word that the parser gave in parts is a token too, as 人工智能 is.
_MOST_WORDS = 4


class Token(NamedTuple):
    """`start` and `end` count code points in the document's text."""

    text: str
    start: int
    end: int


def search_tokens(document: Document) -> list[Token]:
    """In the order of their starts, the longest first. Punctuation gives none."""
    require(document, "search_tokens")
    tokens: list[Token] = []
    text, folded, known = document.text, fold(document.text), word_counts()
    for sentence in document.sentences:
        words = sentence.words
        for at, word in enumerate(words, 1):
            first = word.start
            for later in reversed(words[at : at + _MOST_WORDS - 1]):
                if folded[first : later.end] in known:
                    tokens.append(Token(text[first : later.end], first, later.end))
            for piece, start, end in _pieces(word.text):
                tokens.append(Token(piece, first + start, first + end))
    return tokens


@lru_cache(maxsize=50_000)
def _pieces(word: str) -> tuple[tuple[str, int, int], ...]:
    atoms = {each.span() for each in _ATOM.finditer(word)}
    if not atoms:
        return ()
    spans = {(0, len(word)), *atoms, *_known_words(fold(word))}
    ordered = sorted(spans, key=lambda span: (span[0], -span[1]))
    return tuple((word[start:end], start, end) for start, end in ordered)


def _known_words(word: str) -> Iterator[tuple[int, int]]:
    for start in range(len(word) - 1):
        if not word[start].isascii():
            for end in range(start + 2, min(len(word), start + LONGEST_WORD) + 1):
                if end - start < len(word) and word[start:end] in word_counts():
                    yield start, end
