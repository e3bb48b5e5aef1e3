"""Naming a sentence by a checksum, and finding it again anywhere in a folder of text."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from keras_zhparse.files import read_lines
from keras_zhparse.results.spacing import SPACING

SHORTEST = 5
_OPENING_BITS = 24
_MULTIPLIER = np.uint32(0x9E3779B1)
_LINES_AT_ONCE = 5000
_IS_TEXT = np.ones(0x110000, bool)
_IS_TEXT[[ord(each) for each in SPACING if each != "\n"]] = False


def fingerprint(sentence: str) -> str:
    """A hash of the first characters, which says where to look, and a checksum of the whole."""
    return f"{_opening_hashes(_points(sentence))[0]:06x}-{_checksum(sentence)}"


def find_sentences(wanted: Iterable[tuple[str, int]], texts: Path) -> dict[str, str]:
    """The sentence of each fingerprint and length that some line holds, spacing aside."""
    lengths: dict[int, set[int]] = {}
    by_checksum: dict[str, str] = {}
    for mark, length in wanted:
        opening, checksum = mark.split("-")
        lengths.setdefault(int(opening, 16), set()).add(length)
        by_checksum[checksum] = mark
    is_opening = np.zeros(1 << _OPENING_BITS, bool)
    is_opening[list(lengths)] = True
    found = {}
    for _, block in text_blocks(texts):
        hashes = _opening_hashes(_points(block))
        for start in np.flatnonzero(is_opening[hashes]).tolist():
            for length in lengths[hashes[start]]:
                sentence = block[start : start + length]
                if (checksum := _checksum(sentence)) in by_checksum:
                    found[by_checksum[checksum]] = sentence
    return found


def text_blocks(texts: Path) -> Iterator[tuple[str, str]]:
    """A file's name with some of its lines, without spacing. The smallest file comes first."""
    paths = [*texts.glob("*.txt"), *texts.glob("*.txt.gz")]
    for path in sorted(paths, key=lambda each: each.stat().st_size):
        lines = read_lines(path)
        while some := list(islice(lines, _LINES_AT_ONCE)):
            points = _points("\n".join(some))
            block = points[_IS_TEXT[points]].tobytes().decode("utf-32-le")
            yield path.name.removesuffix(".gz").removesuffix(".txt"), block


def _points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def _opening_hashes(points: np.ndarray) -> np.ndarray:
    """One for each run of `SHORTEST` characters."""
    hashes = np.zeros(max(len(points) - SHORTEST + 1, 0), np.uint32)
    for offset in range(SHORTEST):
        hashes = (hashes + points[offset : offset + len(hashes)]) * _MULTIPLIER
    return hashes >> (32 - _OPENING_BITS)


def _checksum(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:16]
