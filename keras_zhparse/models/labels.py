"""The tags, relations and phrase labels that a model can give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

ROOT_RELATION = "root"
NO_PHRASE = 0


@dataclass(frozen=True)
class Labels:
    tags: tuple[tuple[str | None, str | None], ...]  # (UPOS, XPOS), predicted as a pair
    relations: tuple[str, ...]  # all but the root's
    phrases: tuple[tuple[str, ...], ...]  # unary chains, outermost first; NO_PHRASE is ()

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
        )
