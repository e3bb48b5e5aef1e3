"""Hard-wrapped lines joined into paragraphs."""

import unicodedata
from collections.abc import Iterable, Iterator

from keras_zhparse.document import SPACING

_INDENTS = ("\u3000", "\t")


def join_lines(lines: Iterable[str]) -> Iterator[str]:
    """A blank line ends a paragraph. So does an indented line after one that is not."""
    parts: list[str] = []
    was_indented = False
    for line in lines:
        content, indented = line.strip(SPACING), line.startswith(_INDENTS)
        if parts and (not content or (indented and not was_indented)):
            yield "".join(parts)
            parts = []
        if content:
            # Chinese wraps anywhere, but other scripts wrap at a space.
            if parts and _is_narrow(parts[-1][-1]) and _is_narrow(content[0]):
                parts.append(" ")
            parts.append(content)
        was_indented = indented
    if parts:
        yield "".join(parts)


def _is_narrow(character: str) -> bool:
    is_wide = unicodedata.east_asian_width(character) in "WF"
    return not is_wide and (character.isascii() or character.isalnum())
