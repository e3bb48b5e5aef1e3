"""What the readers share: their error and warning, and the step from bare words to a Sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from keras_zhparse.document import SPACING, Sentence, Tree, Word, without_spacing

# Room for a phrase chain of several labels over each character of the longest sentence.
MAX_DEPTH = 4000
HAN = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
_CHINESE = re.compile(HAN)
# About half of all Chinese words have several characters, and no long sentence goes without one.
_LEAST_LONGER_SHARE, _LONGEST_WITHOUT = 0.12, 15
TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)")
# Digits, and the letters of Latin with its accents, Cyrillic and Hangul.
_SPACED_SCRIPT = re.compile(
    "[0-9A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f\u0400-\u04ff\u1e00-\u1eff가-힣０-９Ａ-Ｚａ-ｚ]"
)


class MalformedLine(Exception):
    """A reader's complaint, which lacks only the file's name."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(f"line {number}: {cause}")


class DoubtfulLine(NamedTuple):
    """A reader's warning, which it yields among its sentences."""

    number: int
    cause: str


def check_depth(depth: int, number: int) -> None:
    if depth > MAX_DEPTH:
        raise MalformedLine(
            number,
            f"the tree is nested deeper than the limit of {MAX_DEPTH} levels. "
            "Look for missing closing brackets, or split the sentence.",
        )


def most(votes: Iterable[object]) -> bool:
    counts = Counter(map(bool, votes))
    return counts[True] >= max(counts[False], 1)


def are_words(sentences: Sequence[Sequence[str]]) -> list[bool]:
    """Whether each sentence of a file is cut into words, and not into characters. Files of
    characters often keep 2023 or iPhone whole, so only Chinese tokens count."""
    sizes = [[n for form in forms if (n := len(_CHINESE.findall(form)))] for forms in sentences]
    longer = sum(size > 1 for own in sizes for size in own)
    in_words = longer > _LEAST_LONGER_SHARE * sum(map(len, sizes))
    return [in_words and (len(own) <= _LONGEST_WITHOUT or max(own) > 1) for own in sizes]


def running_text(forms: Sequence[str]) -> str:
    """Join words as Chinese is written, so that the text does not give their boundaries away."""
    parts = [forms[0]]
    for left, right in pairwise(forms):
        would_merge = _SPACED_SCRIPT.match(left[-1]) and _SPACED_SCRIPT.match(right[0])
        parts.append(f" {right}" if would_merge else right)
    return "".join(parts)


def spells(text: str, forms: Sequence[str]) -> bool:
    """Whether `text` is the words in order, with nothing but spacing around them."""
    for form in forms:
        text = text.lstrip(SPACING)
        if not text.startswith(form):
            return False
        text = text[len(form) :]
    return not without_spacing(text)


def check_coverage(text: str, number: int, forms: Sequence[str]) -> Iterator[DoubtfulLine]:
    """`text` is the `# text` comment on line `number`."""
    covered, whole = len(without_spacing("".join(forms))), len(without_spacing(text))
    if covered < whole:
        yield DoubtfulLine(
            number,
            f"the words cover only {covered} of the {whole} characters of this `# text`. "
            "Is the file cut short, or are rows lost?",
        )


def sentence_from_words(text: str, words: Sequence[Word], brackets: str | None = None) -> Sentence:
    """Set each word's offsets. Only spacing may lie between the words in `text`."""
    placed = []
    end = 0
    for word in words:
        start = text.index(word.text, end)
        end = start + len(word.text)
        placed.append(word._replace(start=start, end=end))
    return Sentence(text, 0, len(text), tuple(placed), brackets)


def sentence_from_tree(
    tree: Tree, heads: Sequence[int], relations: Sequence[str] | None = None
) -> Sentence:
    words = [
        Word(
            index + 1,
            leaf.word or "",
            start=0,
            end=0,
            xpos=leaf.label,
            head=heads[index],
            deprel=relations[index] if relations else None,
        )
        for index, leaf in enumerate(tree.leaves())
    ]
    return sentence_from_words(running_text([word.text for word in words]), words, str(tree))
