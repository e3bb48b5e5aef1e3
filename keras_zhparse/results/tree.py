"""A phrase tree."""

from collections.abc import Iterator
from dataclasses import dataclass

TOP = "TOP"


def escape_brackets(text: str) -> str:
    return text.replace("(", "-LRB-").replace(")", "-RRB-")


def unescape_brackets(text: str) -> str:
    return text.replace("-LRB-", "(").replace("-RRB-", ")")


@dataclass(frozen=True)
class Tree:
    """A phrase with `children`, or a tag with its `word`. Labels and words are not escaped."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str | None = None

    def walk(self) -> Iterator[tuple["Tree", bool]]:
        """Yield (node, True) on entering each node and (node, False) on leaving it.

        A long sentence's tree can be deeper than Python's recursion limit.
        """
        pending = [(self, True)]
        while pending:
            node, entering = pending.pop()
            yield node, entering
            if entering:
                pending.append((node, False))
                pending.extend((child, True) for child in reversed(node.children))

    def leaves(self) -> list["Tree"]:
        """The tagged words, in order."""
        return [node for node, entering in self.walk() if entering and node.word is not None]

    def spans(self) -> list[tuple[str, int, int]]:
        """(label, first word, last word + 1) of each phrase below this node, outermost first."""
        spans: list[tuple[str, int, int]] = []
        unclosed: list[int] = []
        position = 0
        for node, entering in self.walk():
            if node.word is not None:
                position += entering
            elif entering:
                unclosed.append(len(spans))
                spans.append((node.label, position, position))
            else:
                index = unclosed.pop()
                spans[index] = (node.label, spans[index][1], position)
        return spans[1:]

    def __str__(self) -> str:
        parts = []
        for node, entering in self.walk():
            if not entering:
                parts.append(")")
                continue
            parts.append(f" ({escape_brackets(node.label)}")
            if node.word is not None:
                # NLTK would read a backslash before the bracket as an escape.
                parts.append(f" {escape_brackets(node.word)}" + " " * node.word.endswith("\\"))
        return "".join(parts)[1:]
