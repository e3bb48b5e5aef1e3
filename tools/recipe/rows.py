"""A sentence as one table of integers, which can be cut and spliced. It needs only NumPy."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

NAMES = ("PER", "LOC", "ORG", "PRODUCT", "WORK")
ENTITY_LABELS = (*NAMES, "DATE", "TIME", "MONEY", "PERCENT", "QUANTITY")
UNKNOWN = -1
TREEBANK, COMMON = range(2)
# The columns of a character.
(
    CHARACTER,  # its folded code point
    RULED_CUT,  # whether the text rules end a word here: 1, 0 or UNKNOWN
    TREEBANK_CUT,  # the same, from the annotation
    COMMON_CUT,
    ENTITY,  # 0 if unmarked; label k begins at 2k + 1, and goes on at 2k + 2
    OPEN,  # a bit for each label that an unmarked character may have all the same
    TAG,  # these three are a word's, on its last character
    HEAD,
    RELATION,
) = COLUMNS = range(9)
CUTS = [TREEBANK_CUT, COMMON_CUT]
# The columns of a network's own labels for a character. The first is for the other word standard,
# and the last three are its word's.
OTHER_CUT, FOUND_CUT, FOUND_ENTITY, FOUND_TAG, FOUND_HEAD, FOUND_RELATION = FOUND = range(6)


class Row(NamedTuple):
    cells: np.ndarray  # [n, COLUMNS]
    standard: int = UNKNOWN  # of the words that TAG, HEAD and the phrases speak of
    phrases: np.ndarray = np.zeros((0, 3), np.int32)  # first word, last word and label


def label_bits(labels: Sequence[str]) -> int:
    return sum(1 << ENTITY_LABELS.index(label) for label in labels)


ALL_OPEN = label_bits(ENTITY_LABELS)


def text_of(cells: np.ndarray) -> str:
    return "".join(map(chr, cells[:, CHARACTER].tolist()))


def mark(cells: np.ndarray, start: int, end: int, label: str) -> None:
    """An entity's edges are those of words, in either standard, unless the words are known."""
    cells[start:end, ENTITY] = 2 * ENTITY_LABELS.index(label) + 2
    cells[start, ENTITY] -= 1
    for edge in (start - 1, end - 1):  # before the first character comes the last
        cells[edge, CUTS] = np.abs(cells[edge, CUTS])


def entities_of(tags: np.ndarray) -> list[tuple[int, int, str]]:
    """From the ENTITY column."""
    starts = np.flatnonzero(tags & 1)
    stops = np.append(np.flatnonzero((tags & 1) | (tags == 0)), len(tags))
    ends = stops[np.searchsorted(stops, starts, "right")]
    labels = (ENTITY_LABELS[tag // 2] for tag in tags[starts].tolist())
    return list(zip(starts.tolist(), ends.tolist(), labels, strict=True))


class Rows:
    """Many rows in a few flat arrays."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.cells = np.ascontiguousarray(arrays["columns"].T)
        self._arrays = arrays | {"columns": self.cells.T}
        self.bounds = np.append(0, np.cumsum(arrays["lengths"]))
        self._phrase_bounds = np.append(0, np.cumsum(arrays["phrase_counts"]))

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Rows":
        no_cells, no_phrases = np.zeros((0, len(COLUMNS)), np.int32), np.zeros((0, 3), np.int32)
        return cls(
            {
                "columns": np.concatenate([no_cells, *(row.cells for row in rows)]).T,
                "lengths": np.array([len(row.cells) for row in rows], np.int32),
                "standards": np.array([row.standard for row in rows], np.int8),
                "phrases": np.concatenate([no_phrases, *(row.phrases for row in rows)]),
                "phrase_counts": np.array([len(row.phrases) for row in rows], np.int32),
            }
        )

    @classmethod
    def read(cls, path: Path) -> "Rows":
        with np.load(path) as stored:
            return cls(dict(stored))

    def write(self, path: Path) -> None:
        arrays = {name: np.ascontiguousarray(each) for name, each in self._arrays.items()}
        np.savez_compressed(path, allow_pickle=False, **arrays)

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, at: int) -> Row:
        cells = self.cells[self.bounds[at] : self.bounds[at + 1]]
        phrases = self._arrays["phrases"][self._phrase_bounds[at] : self._phrase_bounds[at + 1]]
        return Row(cells, int(self._arrays["standards"][at]), phrases)


def read_folder(folder: Path) -> dict[str, Rows]:
    return {path.stem: Rows.read(path) for path in sorted(folder.glob("*.npz"))}
