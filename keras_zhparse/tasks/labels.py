"""What a model has learnt to give: tags, relations, phrases, entities and word standards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

ROOT_RELATION = "root"
NO_PHRASE = 0
TREEBANK, COMMON = STANDARDS = ("treebank", "common")
Label = TypeVar("Label")


@dataclass(frozen=True)
class Labels:
    tags: tuple[tuple[str | None, str | None], ...]  # (UPOS, XPOS), predicted as a pair
    relations: tuple[str, ...]  # all but the root's
    phrases: tuple[tuple[str, ...], ...]  # unary chains, outermost first; NO_PHRASE is ()
    entities: tuple[str, ...] = ()
    standards: tuple[str, ...] = (TREEBANK,)
    arcs: bool = True  # whether any sentence taught heads

    @cached_property
    def entity_tags(self) -> list[str]:
        """IOB2 tags: label k begins at 2k + 1, and goes on at 2k + 2."""
        return ["O", *(f"{place}-{label}" for label in self.entities for place in "BI")]

    @cached_property
    def tag_names(self) -> list[str]:
        """What a user dictionary may ask for: any UPOS or XPOS."""
        return sorted({name for pair in self.tags for name in pair if name})

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Labels":
        return cls(
            tags=tuple((upos, xpos) for upos, xpos in saved["tags"]),
            relations=tuple(saved["relations"]),
            phrases=tuple(map(tuple, saved["phrases"])),
            entities=tuple(saved["entities"]),
            standards=tuple(saved["standards"]),
            arcs=saved.get("arcs", True),
        )


NO_LABELS = Labels((), (), ((),), standards=(), arcs=False)


def extended(known: tuple[Label, ...], seen: Iterable[Label]) -> tuple[Label, ...]:
    """The known labels, and then the others, the commonest first."""
    return tuple(dict.fromkeys([*known, *(label for label, _ in Counter(seen).most_common())]))
