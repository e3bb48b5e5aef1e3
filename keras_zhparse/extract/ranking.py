"""Keyphrases: each candidate's score is a weighted sum of what one document shows of it."""

import math
from typing import NamedTuple

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.extract.candidates import Candidate, candidates, is_nominal
from keras_zhparse.extract.frequencies import word_counts
from keras_zhparse.extract.reading import require, word_set

# From `tools/measure_extract.py --fit`.
_WEIGHTS = {
    "log of its count": 0.1,
    "log of its least used word's count": 0.1,
    "occurs once": -0.5,
    "in a heading": 1.3,
    "how late it first occurs": -0.6,
    "ever a whole phrase": 0.4,
    "share that open a phrase": 0.6,
    "share that close a phrase": 0.4,
    "one word": -1.0,
    "rarity, if one word": 0.8,
    "words beyond two": -1.2,
    "two characters": -0.4,
    "known term": 0.7,
    "name or quotation": 0.5,
    "latin": -0.7,
    "opens with a clause's verb": -0.3,
    "ends with a verb": -0.1,
    "opens with a vague word": -0.9,
    "ends with a vague word": -0.7,
}
_BIAS = -2.9
_LARGEST_LOG_COUNT = 10
_VAGUE = word_set(
    """研究 分析 方法 问题 结果 作用 影响 应用 过程 情况 意义 特点 探讨 效果 基础 条件 现状
    内容 工作 水平 关系 发展 变化 患者 组"""
)


class Keyphrase(NamedTuple):
    """`score` lies between 0 and 1."""

    text: str
    score: float


def keyphrases(document: Document, count: int = 10) -> list[Keyphrase]:
    """At most `count` noun phrases and names that tell what the document is about, best first."""
    require(document, "keyphrases", "tags")
    if isinstance(count, bool) or not isinstance(count, int) or count < 0:
        raise ZhparseError(f"count must be a whole number, 0 or more, not {count!r}")
    scored = [(_score(each, len(document.text)), each) for each in whole_candidates(document)]
    scored.sort(key=lambda pair: -pair[0])
    best: list[Keyphrase] = []
    covered: set[int] = set()
    for score, each in scored:
        if len(best) == count:
            break
        places = [range(start, start + len(each.key)) for start in each.starts]
        if any(covered.isdisjoint(place) for place in places):
            best.append(Keyphrase(each.text, score))
            covered.update(*places)
    return best


def whole_candidates(document: Document) -> list[Candidate]:
    return [each for each in candidates(document) if not _is_fragment(each)]


def _is_fragment(candidate: Candidate) -> bool:
    """布隆 is, where 过滤器 follows it each time."""
    if candidate.whole or candidate.is_name or candidate.is_quoted:
        return False
    sides = (set(candidate.before), set(candidate.after))
    return len(candidate.starts) > 1 and any(len(each) == 1 and None not in each for each in sides)


def _score(candidate: Candidate, length: int) -> float:
    total = _BIAS + sum(_WEIGHTS[name] * x for name, x in features(candidate, length).items())
    return 1 / (1 + math.exp(-total))


def features(candidate: Candidate, length: int) -> dict[str, float]:
    key, words, times = candidate.key, candidate.words, len(candidate.starts)
    return {
        "log of its count": math.log(times),
        "log of its least used word's count": math.log(candidate.rarest_count),
        "occurs once": times == 1,
        "in a heading": candidate.in_heading,
        "how late it first occurs": candidate.starts[0] / length,
        "ever a whole phrase": candidate.whole > 0,
        "share that open a phrase": candidate.before.count(None) / times,
        "share that close a phrase": candidate.after.count(None) / times,
        "one word": len(words) == 1,
        "rarity, if one word": _rarity(words[0]) if len(words) == 1 else 0,
        "words beyond two": max(0, len(words) - 2),
        "two characters": len(key) == 2,
        "known term": len(key) > 2 and key in word_counts(),
        "name or quotation": candidate.is_name or candidate.is_quoted,
        "latin": key.isascii(),
        "opens with a clause's verb": not is_nominal(candidate.first),
        "ends with a verb": candidate.last.upos == "VERB",
        "opens with a vague word": words[0] in _VAGUE,
        "ends with a vague word": words[-1] in _VAGUE,
    }


def _rarity(word: str) -> float:
    return max(0, 1 - math.log1p(word_counts().get(word, 0)) / _LARGEST_LOG_COUNT)
