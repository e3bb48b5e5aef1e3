"""Entities that a rule finds in the training text. No such rule is in a model."""

import re
from collections.abc import Sequence

import numpy as np

from recipe.rows import CUTS, ENTITY, mark, text_of

# What is beyond doubt in a corpus that does not mark these.
_DRAFTS = {
    "DATE": r"(?<![\d.前])((1[5-9]|20)\d\d年(?![代前度级历的来])(\d\d?月(\d\d?[日号])?)?"
    r"|\d\d?月\d\d?[日号])",
    "WORK": "(?<=《)[^《》]+(?=》)",
    "PERCENT": r"(?<![\d.,-])\d+(\.\d+)?%",
}


def mark_drafts(cells: np.ndarray, labels: Sequence[str]) -> None:
    """A draft yields to a mark, and parts no known word."""
    text = text_of(cells)
    for label in filter(_DRAFTS.__contains__, labels):
        for start, end in (match.span() for match in re.finditer(_DRAFTS[label], text)):
            if cells[[start - 1, end - 1]][:, CUTS].all() and not cells[start:end, ENTITY].any():
                mark(cells, start, end, label)
