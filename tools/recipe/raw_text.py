"""Choosing the raw sentences that the teacher labels."""

import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_zhparse.document import without_spacing
from keras_zhparse.files import read_lines
from keras_zhparse.text.folding import fold_strings

_SENTENCE = re.compile(r"[^。！？!?]+[。！？!?]*[”」』）]*")
_CHINESE = re.compile("[一-鿿]")
_SHORTEST, _LONGEST, _LEAST_CHINESE_SHARE = 4, 120, 0.4
_LEAST_NEW_SHARE = 0.06
_OVERLAP = 12


def text_files(folder: Path) -> dict[str, Path]:
    paths = sorted([*folder.glob("*.txt"), *folder.glob("*.txt.gz")])
    return {path.name.removesuffix(".gz").removesuffix(".txt"): path for path in paths}


class HeldOut:
    """Knows the sentences that models are scored on, in either script, and long parts of them."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._parts = {part for text in texts for part in self._parts_of(text)}

    def __contains__(self, text: str) -> bool:
        return not self._parts.isdisjoint(self._parts_of(text))

    @staticmethod
    def _parts_of(text: str) -> Iterator[str]:
        [text] = fold_strings([without_spacing(text)])
        text = text.rstrip("。!?.")
        return (text[at : at + _OVERLAP] for at in range(max(len(text) - _OVERLAP, 0) + 1))


def varied_sentences(path: Path, held_out: HeldOut) -> Iterator[str]:
    """In random order, without those that only repeat earlier ones' character pairs."""
    found = {each.strip() for line in read_lines(path) for each in _SENTENCE.findall(line)}
    sentences = sorted(each for each in found if _SHORTEST <= len(each) <= _LONGEST)
    random.Random(0).shuffle(sentences)
    seen: set[str] = set()
    for sentence in sentences:
        pairs = set(map(str.__add__, sentence, sentence[1:]))
        is_chinese = len(_CHINESE.findall(sentence)) >= _LEAST_CHINESE_SHARE * len(sentence)
        is_new = len(pairs - seen) >= _LEAST_NEW_SHARE * len(pairs)
        if is_chinese and is_new and sentence not in held_out:
            seen |= pairs
            yield sentence
