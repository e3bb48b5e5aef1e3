"""A sentence with other names and amounts, with fewer marks, or with fewer clauses."""

import re
from collections.abc import Mapping
from random import Random

import numpy as np

from recipe.rows import (
    CHARACTER,
    COMMON,
    COMMON_CUT,
    CUTS,
    ENTITY,
    HEAD,
    RULED_CUT,
    TAG,
    UNKNOWN,
    Row,
    Rows,
    entities_of,
    text_of,
)

# The first pattern that a folded entity matches names the pool that can stand in for it.
_KINDS = {
    "PER": (("PER-surname", "^.$"), ("PER-foreign", "·|....")),
    "ORG": (
        ("ORG-registered", "(公司|集团)$"),
        ("ORG-team", "(队|排|篮|足|俱乐部)$"),
        ("ORG-institution", "[部局委院会署厅府学校所报社党组军处台]$|组织$|中心$|央行$"),
    ),
    "MONEY": (("MONEY-bare", "^[0-9.,零一二两三四五六七八九十百千万亿多余点kw]+$"),),
}
_COMMA, _FINAL_MARKS = ord(","), set(map(ord, "。!?"))
_LONGEST_WITHOUT_COMMAS = 50
_TRIES = 4


def swapped(row: Row, pools: Mapping[str, Rows], share: float, random: Random) -> Row:
    """A tree is kept, so a name in it gives way only to one of as many common words."""
    has_tree = row.cells[-1, HEAD] != UNKNOWN
    if has_tree and row.standard != COMMON:
        return row
    parts, done = [], 0
    for start, end, label in entities_of(row.cells[:, ENTITY]):
        old = row.cells[start:end]
        # One character is a place only inside a phrase such as 中美.
        if random.random() >= share or (len(old) == 1 and label != "PER"):
            continue
        text = text_of(old)
        kinds = (kind for kind, pattern in _KINDS.get(label, ()) if re.search(pattern, text))
        pool = pools[next(kinds, label)]
        offers = (pool[random.randrange(len(pool))].cells for _ in range(_TRIES))
        new = next((each for each in offers if not has_tree or _same_count(old, each)), None)
        if new is not None:
            new = new.copy()
            if has_tree:
                new[new[:, COMMON_CUT] == 1, TAG:] = old[old[:, COMMON_CUT] == 1, TAG:]
            parts += [row.cells[done:start], new]
            done = end
    return row._replace(cells=np.concatenate([*parts, row.cells[done:]])) if parts else row


def _same_count(old: np.ndarray, new: np.ndarray) -> bool:
    cuts, others = old[:, COMMON_CUT], new[:, COMMON_CUT]
    return bool(cuts[-1] == 1 and others.min() >= 0 and cuts.sum() == others.sum())


def without_marks(row: Row, commas: bool) -> Row:
    """Without its final mark, and perhaps its commas. A phrase tree is given up."""
    cells = row.cells.copy()
    gone = _clause_ends(cells) & (commas and len(cells) <= _LONGEST_WITHOUT_COMMAS)
    gone[-1] = cells[-1, CHARACTER] in _FINAL_MARKS and not cells[-1, ENTITY]
    if gone[0] or not gone.any():
        return row
    if cells[-1, HEAD] != UNKNOWN:
        ends = cells[:, CUTS[row.standard]] == 1
        numbers = np.cumsum(ends)
        alone = ends & np.roll(ends, 1) & (cells[:, HEAD] > 0) & ~np.isin(numbers, cells[:, HEAD])
        gone &= alone
        renumbered = np.append(0, np.cumsum(~gone[ends]))
        cells[ends, HEAD] = renumbered[cells[ends, HEAD]]
    before = np.flatnonzero(gone) - 1
    cells[before[:, None], CUTS] = 1
    return Row(cells[~gone], row.standard)


def some_clauses(row: Row, random: Random) -> Row:
    """A run of the clauses of a row that has no tree."""
    bounds = [0, *(np.flatnonzero(_clause_ends(row.cells)[:-1]) + 1).tolist(), len(row.cells) + 1]
    start, stop = sorted(random.sample(bounds, 2))
    if row.cells[-1, HEAD] != UNKNOWN or stop - start < 4:
        return row
    cells = row.cells[start : stop - 1].copy()
    cells[-1, CUTS] = 1
    return Row(cells, row.standard)


def _clause_ends(cells: np.ndarray) -> np.ndarray:
    return (cells[:, CHARACTER] == _COMMA) & (cells[:, RULED_CUT] != 0) & (cells[:, ENTITY] == 0)
