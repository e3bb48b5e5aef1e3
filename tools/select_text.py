"""Choosing the raw sentences that the teacher labels."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from keras_zhparse.files import read_lines

# Each source's share of the characters. A source that runs out leaves its turn to the others.
ENCYCLOPEDIA = {"wiki2019zh": 18, "wiki2023sample": 7, "cmrc2018": 10, "drcd": 4}
OTHER_GENRES = {
    "everyday-tatoeba": 14,
    "everyday-commonvoice-tw": 3,
    "everyday-xcopa": 0.7,
    "speech-transcripts-tw": 7,
    "reviews-asap": 6.5,
    "dialogue-kdconv": 3,
    "dialogue-crosswoz": 1.5,
    "dialogue-xpersona": 1.5,
    "questions-chase": 1,
    "questions-cmrc2018": 0.7,
    "questions-mgsm": 0.5,
    "ntrex": 5.5,
    "news-travel-sib200": 2.5,
    "government-reports": 2.5,
    "legal-statutes": 2.5,
    "legal-judicial": 1,
    "medical-tico19": 2,
    "howto-recipes": 2.5,
    "howto-opensource": 1,
    "tech-react": 0.7,
    "tech-d2l": 0.7,
    "fiction-luxun": 1,
}
_SENTENCE = re.compile(r"[^。！？!?]+[。！？!?]*[”」』）]*")
_CHINESE = re.compile("[一-鿿]")
_SHORTEST, _LONGEST, _LEAST_CHINESE_SHARE = 4, 100, 0.6
_LEAST_NEW_SHARE = 0.2


def select_sentences(folder: Path, characters: int) -> Iterator[tuple[str, str]]:
    """(source, sentence) pairs, so ordered that any first part of them keeps the shares."""
    shares = ENCYCLOPEDIA | OTHER_GENRES
    sources = {name: _varied_sentences(folder / f"{name}.txt.gz") for name in shares}
    taken: Counter[str] = Counter()
    while sources and taken.total() < characters:
        name = min(sources, key=lambda each: taken[each] / shares[each])
        if sentence := next(sources[name], None):
            taken[name] += len(sentence)
            yield name, sentence
        else:
            del sources[name]


def _varied_sentences(path: Path) -> Iterator[str]:
    """In random order, without those that mostly repeat earlier ones' character pairs."""
    found = {each.strip() for line in read_lines(path) for each in _SENTENCE.findall(line)}
    sentences = sorted(each for each in found if _SHORTEST <= len(each) <= _LONGEST)
    random.Random(0).shuffle(sentences)
    seen: set[str] = set()
    for sentence in sentences:
        pairs = {sentence[start : start + 2] for start in range(len(sentence) - 1)}
        is_chinese = len(_CHINESE.findall(sentence)) >= _LEAST_CHINESE_SHARE * len(sentence)
        if is_chinese and len(pairs - seen) >= _LEAST_NEW_SHARE * len(pairs):
            seen |= pairs
            yield sentence
