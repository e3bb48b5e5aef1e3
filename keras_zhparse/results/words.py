"""A word, a run of words, and how sure a model is of a word."""

from typing import NamedTuple


class Word(NamedTuple):
    """`start` and `end` count code points in the document's text. `id` and `head` count words
    in the sentence from 1; the root's head is 0. What is not known is None."""

    id: int
    text: str
    start: int
    end: int
    upos: str | None = None
    xpos: str | None = None
    head: int | None = None
    deprel: str | None = None


class Phrase(NamedTuple):
    """`start` and `end` count code points in the document's text."""

    label: str
    text: str
    start: int
    end: int
    words: tuple[Word, ...]


class Confidence(NamedTuple):
    """The chance that a word's span is a word; and, if it is, that its tag and head are right."""

    word: float
    tag: float | None = None
    head: float | None = None
