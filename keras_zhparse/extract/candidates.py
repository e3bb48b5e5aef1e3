"""The noun phrases and names that could be keyphrases, and how each occurs in its document."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from keras_zhparse.document import Document, Sentence, Word
from keras_zhparse.extract.reading import AMOUNT_LABELS, fold, word_set

_MOST_WORDS = 5
_NOUN_TAGS = ("NOUN", "PROPN", "X")
_MODIFIERS = ("compound", "nmod", "amod", "flat", "flat:name", "flat:foreign")
_NOUN_PLACES = ("nsubj", "csubj", "obj", "obl", "nmod", "compound", "amod", "appos")
_CLAUSE_PARTS = ("nsubj", "obj", "ccomp", "aux", "advmod")
_JOINERS = frozenset("·•‧・-&+")
_QUOTES = frozenset(("“”", "《》", "‘’", '""', "<>", "〈〉"))
_EMPTY = word_set(
    """本文 文章 笔者 目的 结论 等 等等 中 上 下 内 时 后 前 其中 方面 时候 东西 之间 以上 以下
    目前 今天 昨天 明天 今年 去年 明年 现在 近年 近年来 近日 最近 当前 部分 一些 进行 具有
    通过 相关 主要 不同 重要 有关 一定 各种 基于 采用 提出 之一 百分点 例"""
)
# Text that ends a line with no full stop, as a title does.
_HEADING = re.compile(r"(?:^|(?<=[。!?])|(?<=\. ))(?:[^。!?.\n]|\.(?=\w)){2,70}$", re.MULTILINE)


@dataclass(slots=True)
class Candidate:
    text: str  # as first written
    key: str  # folded
    words: tuple[str, ...]
    first: Word
    last: Word
    starts: list[int] = field(default_factory=list)
    # The words of the same run of nouns that stand beside it; None where the run ends.
    before: list[str | None] = field(default_factory=list)
    after: list[str | None] = field(default_factory=list)
    whole: int = 0
    is_ever_nominal: bool = False
    is_name: bool = False
    is_quoted: bool = False
    in_heading: bool = False
    rarest_count: int = 0  # in this document, of its least used word


class _Stretch(NamedTuple):
    first: int
    stop: int
    before: str | None
    after: str | None
    is_name: bool
    is_clause: bool  # a verb with its subject or object, as the parser read it here


def candidates(document: Document) -> list[Candidate]:
    folded = fold(document.text)
    headings = {at for each in _HEADING.finditer(folded) for at in range(*each.span())}
    found: dict[str, Candidate] = {}
    counts = Counter(folded[word.start : word.end] for word in document.words)
    for sentence in document.sentences:
        words = sentence.words
        texts = [folded[word.start : word.end] for word in words]
        for first, stop, before, after, is_name, is_clause in _stretches(sentence, texts):
            start, end = words[first].start, words[stop - 1].end
            if end - start < 2:
                continue
            key = folded[start:end]
            if not (each := found.get(key)):
                parts = tuple(texts[first:stop])
                each = Candidate(
                    document.text[start:end], key, parts, words[first], words[stop - 1]
                )
                each.rarest_count = min(counts[part] for part in parts)
                found[key] = each
            each.starts.append(start)
            each.before.append(before)
            each.after.append(after)
            each.whole += before is None and after is None
            each.is_ever_nominal |= not is_clause
            each.is_name |= is_name
            each.is_quoted |= folded[start - 1 : start] + folded[end : end + 1] in _QUOTES
            each.in_heading |= start in headings
    return [each for each in found.values() if each.is_ever_nominal or len(each.starts) > 1]


def _stretches(sentence: Sentence, texts: list[str]) -> Iterator[_Stretch]:
    words = sentence.words
    names, amounts = _titles(texts), set[int]()
    for entity in sentence.entities or ():
        first, stop = entity.words[0].id - 1, entity.words[-1].id
        if entity.label in AMOUNT_LABELS:
            amounts.update(range(first, stop))
        else:
            names.add((first, stop))
    glued = {at for first, stop in names for at in range(first + 1, stop)}  # no cut before these
    glued.update(_glued(words, texts))
    named = {at for first, stop in names for at in range(first, stop)}
    usable = [
        at in named or at in glued or (at + 1 in glued and word.upos != "PUNCT")
        or (at not in amounts and _is_content(word, texts[at]))
        for at, word in enumerate(words)
    ]  # fmt: skip
    predicates = {word.head for word in words if word.deprel in _CLAUSE_PARTS}
    nouns = [at in named or is_nominal(word) for at, word in enumerate(words)]
    joined = [False] * (len(words) + 1)  # whether a run goes on into each word
    for at in range(1, len(words)):
        is_close = words[at - 1].end == words[at].start or (texts[at - 1] + texts[at]).isascii()
        joined[at] = usable[at - 1] and usable[at] and (is_close or at in glued)
    for first in range(len(words)):
        if not usable[first] or (first in glued and joined[first]):
            continue
        before = texts[first - 1] if joined[first] and nouns[first - 1] else None
        stop, length = first, 0
        while length < _MOST_WORDS and (stop == first or joined[stop]):
            stop += 1
            if stop in glued and joined[stop]:
                continue
            length += 1
            ends_in_noun = nouns[stop - 1] and words[stop - 1].upos != "ADJ"
            is_action = words[stop - 1].upos == "VERB" and length > 1 and nouns[first]
            if ends_in_noun or is_action:
                is_clause = any(not nouns[at] and at + 1 in predicates for at in (first, stop - 1))
                after = texts[stop] if joined[stop] and nouns[stop] else None
                yield _Stretch(first, stop, before, after, (first, stop) in names, is_clause)


def _titles(texts: list[str]) -> set[tuple[int, int]]:
    titles, opened = set(), None
    for at, text in enumerate(texts):
        if text == "《":
            opened = at + 1
        elif text == "》" and opened is not None and opened < at:
            titles.add((opened, at))
            opened = None
    return titles


def _glued(words: tuple[Word, ...], texts: list[str]) -> Iterator[int]:
    """An affix stays on its stem, and Latin words and hyphenated names stay together."""
    for at in range(1, len(words)):
        word, previous = words[at], words[at - 1]
        if word.xpos == "SFN" or previous.xpos == "PFA":
            if "PUNCT" not in (word.upos, previous.upos):
                yield at
        elif word.upos == previous.upos == "X":
            yield at
        elif texts[at] in _JOINERS and previous.upos in ("X", "PROPN"):
            following = words[at + 1].upos if at + 1 < len(words) else None
            yield from (at, at + 1) if following in ("X", "PROPN", "NUM") else ()


def _is_content(word: Word, text: str) -> bool:
    if text in _EMPTY or word.xpos == "NNB" or word.deprel == "nmod:tmod":
        return False
    if word.upos in ("VERB", "ADJ"):
        return len(text) > 1 or word.deprel in _MODIFIERS
    return word.upos in _NOUN_TAGS and any(map(str.isalpha, text))


def is_nominal(word: Word) -> bool:
    """Whether a word of a run stands in a noun phrase, unlike a clause's verb."""
    return word.upos not in ("VERB", "ADJ") or word.deprel in _NOUN_PLACES
