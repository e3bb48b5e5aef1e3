"""Placing words and phrases on the one axis both sides share: their non-spacing characters."""

import unicodedata
from collections.abc import Iterator, Sequence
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
    """The gold or the predicted sentences, end to end."""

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
            self.words.extend(
                PlacedWord(word, span, spans[word.head - 1] if word.head else None)
                for word, span in zip(sentence.words, spans, strict=True)
            )
            self._boundaries.append(boundaries)
            forms += sentence_forms
            position = boundaries[-1]
        self.characters = "".join(forms)

    def brackets(self) -> Iterator[tuple[str, int, int]]:
        for sentence, boundaries in zip(self.sentences, self._boundaries, strict=True):
            if sentence.tree is not None:
                for label, first, end in sentence.tree.spans():
                    yield label, boundaries[first], boundaries[end]

    def offsets_without_punctuation(self) -> list[int]:
        """For each offset, how many characters before it are not punctuation."""
        marked = [not _PUNCTUATION_TAGS.isdisjoint((w.upos, w.xpos)) for w, _, _ in self.words]
        if not any(marked):
            marked = [_looks_like_punctuation(word.text) for word, _, _ in self.words]
        counted: list[int] = []
        for (_, (start, end), _), is_punctuation in zip(self.words, marked, strict=True):
            counted += [int(not is_punctuation)] * (end - start)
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


def check_same_text(gold: Side, predicted: Side) -> None:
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
