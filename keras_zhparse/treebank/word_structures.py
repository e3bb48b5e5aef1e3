"""Word-internal trees, as annotated by Zhang, Zhang, Che and Liu (2013)."""

import os
import re
import warnings
from collections.abc import Callable

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.files import read_lines

_EXAMPLE = "( NN y ( NN b 简 ) ( NN i 报 ) )"
_TOKEN = re.compile(
    r"\(\s*\S+\s+[bi]\s+(?P<character>\S)\s*\)|(?P<open>\(\s*\S+\s+[a-z]\b)|(?P<close>\))|\S"
)


def read_word_structures(
    path: str | os.PathLike[str], fold: Callable[[str], str]
) -> dict[str, tuple[tuple[int, int], ...]]:
    """Map each folded word to its inner spans of two or more characters, the whole word aside.

    Tags are ignored, so a word's first entry wins. Lines that are not one tree are skipped.
    """
    structures: dict[str, tuple[tuple[int, int], ...]] = {}
    skipped = []
    for number, line in enumerate(read_lines(path), 1):
        if entry := _entry(line):
            word, spans = entry
            folded = fold(word)
            if len(folded) == len(word):
                inner = (span for span in spans if 2 <= span[1] - span[0] < len(word))
                structures.setdefault(folded, tuple(sorted(inner)))
        elif line.strip():
            skipped.append(number)
    if not structures:
        raise ZhparseError(
            f"{path}, line 1: no word structures; each line should be like {_EXAMPLE}"
        )
    if skipped:
        warnings.warn(
            f"{path}, line {skipped[0]}: not one word's tree; skipped {len(skipped)} such lines",
            ZhparseWarning,
            stacklevel=2,
        )
    return structures


def _entry(line: str) -> tuple[str, set[tuple[int, int]]] | None:
    word = ""
    starts: list[int] = []
    spans = set()
    for token in _TOKEN.finditer(line):
        if word and not starts:
            return None
        if token["character"]:
            word += token["character"]
        elif token["open"]:
            starts.append(len(word))
        elif token["close"] and starts:
            spans.add((starts.pop(), len(word)))
        else:
            return None
    return (word, spans) if word and not starts else None
