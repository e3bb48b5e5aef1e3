"""Placing words and phrases on the one axis both sides share: their non-spacing characters."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from keras_zhparse.document import Sentence, Word, without_spacing
from keras_zhparse.errors import ZhparseError

Span = tuple[int, int]
_PUNCTUATION_TAGS = {"PUNCT", "PU"}
_CONTEXT = 10


class PlacedWord(NamedTuple):
    word: Word
    span: Span
    head_span: Span | None  # None for the root


class Side:
    """The gold or the predicted sentences, end to end. An unsegmented one adds no `words`."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.words: list[PlacedWord] = []
        self._boundaries: list[list[int]] = []
        forms: list[str] = []
        position = 0
        for sentence in sentences:
            sentence_forms = [without_spacing(word.text) for word in sentence.words]
            boundaries = list(accumulate(map(len, sentence_forms), initial=position))
            spans = list(pairwise(boundaries))
            if sentence.segmented:
                self.words.extend(
                    PlacedWord(word, span, spans[word.head - 1] if word.head else None)
                    for word, span in zip(sentence.words, spans, strict=True)
                )
            self._boundaries.append(boundaries)
            forms += sentence_forms
            position = boundaries[-1]
        self.characters = "".join(forms)
        self.sentence_spans = [(each[0], each[-1]) for each in self._boundaries]

    def brackets(self) -> dict[Span, list[tuple[int, int, str]]]:
        """(start, end, label) of each phrase, by the span of each sentence that has a tree."""
        return {
            (at[0], at[-1]): [(at[first], at[end], label) for label, first, end in tree.spans()]
            for sentence, at in zip(self.sentences, self._boundaries, strict=True)
            if (tree := sentence.tree) is not None
        }

    def entities(self) -> dict[Span, list[tuple[int, int, str]]]:
        """The same, for each sentence whose entities are annotated."""
        return {
            (at[0], at[-1]): [
                (at[entity.words[0].id - 1], at[entity.words[-1].id], entity.label)
                for entity in sentence.entities
            ]
            for sentence, at in zip(self.sentences, self._boundaries, strict=True)
            if sentence.entities is not None
        }

    def entity_gaps(self) -> set[int]:
        """The offsets of the words whose entity tags are not known."""
        return {
            offset
            for sentence, at in zip(self.sentences, self._boundaries, strict=True)
            for word in sentence.words
            if any(word.start < end and start < word.end for start, end in sentence.entity_gaps)
            for offset in range(at[word.id - 1], at[word.id])
        }

    def offsets_without_punctuation(self) -> list[int]:
        """For each offset, how many characters before it are not punctuation."""
        counted = [1] * len(self.characters)
        marked = [p for p in self.words if _PUNCTUATION_TAGS & {p.word.upos, p.word.xpos}]
        # Where a word has no tag, or no word has one of those, its characters tell.
        unmarked = [p for p in self.words if not (marked and (p.word.upos or p.word.xpos))]
        marked += (placed for placed in unmarked if _looks_like_punctuation(placed.word.text))
        for _, (start, end), _ in marked:
            counted[start:end] = [0] * (end - start)
        return list(accumulate(counted, initial=0))

    def describe(self, offset: int) -> str:
        for number, boundaries in enumerate(self._boundaries, 1):
            if offset < boundaries[-1]:
                start = max(boundaries[0], offset - _CONTEXT)
                excerpt = self.characters[start : min(boundaries[-1], offset + _CONTEXT)]
                return (
                    f"sentence {number} has {self.characters[offset]!r} as character "
                    f"{offset - boundaries[0] + 1}, in {excerpt!r}"
                )
        return f"text ends after sentence {len(self.sentences)}"


def aligned(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> tuple[Side, Side]:
    sides = Side(gold), Side(predicted)
    _check_same_text(*sides)
    return sides


def _check_same_text(gold: Side, predicted: Side) -> None:
    if gold.characters != predicted.characters:
        pairs = zip_longest(gold.characters, predicted.characters)
        offset = next(index for index, (left, right) in enumerate(pairs) if left != right)
        raise ZhparseError(
            f"the gold and predicted texts differ: the gold {gold.describe(offset)}, but the "
            f"predicted {predicted.describe(offset)}. Parse the gold sentences' own text, in "
            "order; `zhparse convert --to text` prints it."
        )


def _looks_like_punctuation(text: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in without_spacing(text))
