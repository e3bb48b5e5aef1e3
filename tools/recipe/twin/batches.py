"""Padded rows: drawn and varied for training, or in order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from recipe import rows
from recipe.rows import COMMON, TREEBANK, UNKNOWN, Row, Rows
from recipe.twin.network import Words
from recipe.varying import some_clauses, swapped, without_marks

STEPS_IN_ROUND = 10
_LONGEST = 200
_COMMON_SHARE = 0.65
_NO_FINAL_MARK, _NO_COMMAS, _FEWER_CLAUSES = 0.2, 0.08, 0.2


class Batch(NamedTuple):
    cells: Tensor  # [B, n, column], padded with zeros
    standards: Tensor  # [B]
    phrases: Tensor  # [B, P, 3], padded with an UNKNOWN label

    @property
    def characters(self) -> Tensor:
        return self.cells[:, :, rows.CHARACTER]

    @property
    def given_cuts(self) -> Tensor:
        return self.cells[:, :, rows.TREEBANK_CUT : rows.COMMON_CUT + 1]

    def words(self, cut_logits: Tensor) -> Words:
        return Words.ending(self.word_ends(cut_logits))

    def word_ends(self, cut_logits: Tensor) -> Tensor:
        """By the annotation, else by the text rules, else by the logits."""
        common, ruled = self.standards[:, None] == COMMON, self.cells[:, :, rows.RULED_CUT]
        given, guessed = (
            torch.where(common, each[:, :, COMMON], each[:, :, TREEBANK])
            for each in (self.given_cuts, cut_logits)
        )
        cuts = torch.where(given != UNKNOWN, given, torch.where(ruled != UNKNOWN, ruled, guessed))
        return (cuts > 0) & (self.characters > 0)


class Source(NamedTuple):
    rows: Rows
    share: float  # of the rows that are drawn
    swaps: float = 0.0  # the share of its entities that give way to others


class Rounds(torch.utils.data.Dataset):
    """Item k is the same batches in any process, so a run resumes with no state but its step."""

    def __init__(
        self, sources: Sequence[Source], pools: Mapping[str, Rows], characters: int
    ) -> None:
        self._sources, self._pools, self._characters = sources, pools, characters
        self._shares = list(accumulate(source.share for source in sources))

    def __getitem__(self, number: int) -> list[Batch]:
        random, room = Random(number), STEPS_IN_ROUND * self._characters
        drawn: list[Row] = []
        while room > 0 or len(drawn) < STEPS_IN_ROUND:
            if len((row := self._draw(random)).cells) <= _LONGEST:
                drawn.append(row)
                room -= len(row.cells)
        drawn.sort(key=lambda row: len(row.cells))
        totals = np.cumsum([len(row.cells) for row in drawn])
        stops = np.searchsorted(totals, np.linspace(0, totals[-1], STEPS_IN_ROUND + 1)[1:], "right")
        starts = np.minimum([0, *stops[:-1]], np.maximum(stops - 1, 0))
        batches = [_padded(drawn[a : max(b, 1)]) for a, b in zip(starts, stops, strict=True)]
        return random.sample(batches, len(batches))

    def _draw(self, random: Random) -> Row:
        [source] = random.choices(self._sources, cum_weights=self._shares)
        row = source.rows[random.randrange(len(source.rows))]
        if random.random() < _FEWER_CLAUSES:
            row = some_clauses(row, random)
        if (chance := random.random()) < _NO_FINAL_MARK:
            row = without_marks(row, commas=chance < _NO_COMMAS)
        if source.swaps:
            row = swapped(row, self._pools, source.swaps, random)
        if row.standard == UNKNOWN:
            row = row._replace(standard=int(random.random() < _COMMON_SHARE))
        return row


def _padded(some: Sequence[Row]) -> Batch:
    cells = np.zeros((len(some), len(some[-1].cells), len(rows.COLUMNS)), np.int32)
    phrases = np.zeros((len(some), max(1, *(len(row.phrases) for row in some)), 3), np.int32)
    phrases[:, :, 2] = UNKNOWN
    for at, row in enumerate(some):
        cells[at, : len(row.cells)], phrases[at, : len(row.phrases)] = row.cells, row.phrases
    return Batch(*map(torch.as_tensor, (cells, [row.standard for row in some], phrases)))


def in_order(
    some: Rows, standard: int, characters: int, device: torch.device
) -> Iterator[tuple[Batch, Tensor]]:
    """Batches with no annotation, and each character's place in `some.cells`."""
    cells = torch.from_numpy(some.cells).to(device).clone()
    cells[:, rows.CUTS] = UNKNOWN
    lengths = np.diff(some.bounds)
    waiting = np.argsort(-lengths, kind="stable")
    while len(waiting):
        longest = int(lengths[waiting[0]])
        chosen, waiting = np.split(waiting, [max(characters // longest, 1)])
        starts, stops = (
            torch.from_numpy(some.bounds[chosen + at, None]).to(device) for at in (0, 1)
        )
        places = starts + torch.arange(longest, device=device)
        padded = cells[places.minimum(stops - 1)].long() * (places < stops)[..., None]
        yield Batch(padded, torch.full_like(starts[:, 0], standard), torch.zeros(0)), places
