"""A sentence over its characters, less spacing, with its labels still as strings."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

UNLABELLED = -1
UNSURE = ""  # the label of a stretch whose entities are not known
Tag = tuple[str | None, str | None]


class Annotated(NamedTuple):
    """With no known words, the four lists over words are empty."""

    text: str
    ends: Sequence[int] = ()
    tags: Sequence[Tag] = ()
    heads: Sequence[int] = ()
    relations: Sequence[str | None] = ()
    phrases: Sequence[tuple[int, int, tuple[str, ...]]] = ()
    entities: Sequence[tuple[int, int, str]] | None = None
    common: bool = False
    marked: frozenset[str] | None = None  # the entity labels that its file uses; None for all

    def speaks_for(self, label: str) -> bool:
        return self.entities is not None and (self.marked is None or label in self.marked)

    def spans(self) -> list[tuple[int, int]]:
        return list(pairwise([0, *self.ends]))

    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans()]

    def without(self, places: list[int]) -> "Annotated":
        """Less these characters, in order, each a word on which none depends."""

        def moved(offset: int) -> int:
            return offset - bisect_left(places, offset)

        kept = [index for index, end in enumerate(self.ends) if end - 1 not in places]
        numbers = {index + 1: number for number, index in enumerate(kept, 1)}
        chains: dict[tuple[int, int], tuple[str, ...]] = {}
        for start, stop, chain in self.phrases:  # outermost first
            span = moved(start), moved(stop)
            if span[0] < span[1]:
                chains[span] = tuple(dict.fromkeys([*chains.get(span, ()), *chain]))
        return self._replace(
            text="".join(mark for at, mark in enumerate(self.text) if at not in places),
            ends=[moved(self.ends[index]) for index in kept],
            tags=[self.tags[index] for index in kept],
            heads=[numbers.get(self.heads[index], self.heads[index]) for index in kept],
            relations=[self.relations[index] for index in kept],
            phrases=[(start, stop, chain) for (start, stop), chain in chains.items()],
            entities=self.entities
            and [(moved(a), moved(b), name) for a, b, name in self.entities if moved(a) < moved(b)],
        )


# One text in each word standard that it is known in.
Forms = tuple[Annotated, ...]
