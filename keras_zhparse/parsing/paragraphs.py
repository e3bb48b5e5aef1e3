"""Undoing a page's layout: hard-wrapped lines, and spaces between Chinese characters."""

import unicodedata
from collections.abc import Iterable, Iterator

import regex

from keras_zhparse.document import SPACING

_INDENTS = ("\u3000", "\t")
_CHINESE = r"[\p{Han}\u3001-\u303f[\p{P}&&[\uff00-\uff65]]]\p{M}*"
_SHARED_MARK = "[“”‘’…—·]"  # other scripts use these too, with spaces that matter
_SPACES = r"[\p{Zs}\t\u200b\ufeff]++"
_STRAY_SPACES = regex.compile(
    f"(?<={_CHINESE}){_SPACES}(?={_CHINESE}|{_SHARED_MARK})"
    f"|(?<={_SHARED_MARK}){_SPACES}(?={_CHINESE})",
    regex.VERSION1,
)


def drop_spaces(text: str) -> str:
    """Without the spaces between Chinese characters or punctuation. Line breaks stay."""
    return _STRAY_SPACES.sub("", text)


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
