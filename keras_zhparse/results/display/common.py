"""What both drawings need: safe text, its width, and the order in which arcs nest."""

from keras_zhparse.results.sentence import Sentence
from keras_zhparse.results.spacing import SPACING

# Control characters would drive a terminal, and direction marks would reorder the drawing.
_DIRECTION_MARKS = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_PRINTABLE = dict.fromkeys(map(ord, SPACING), " ") | dict.fromkeys(_DIRECTION_MARKS, "\ufffd")


def printable(text: str) -> str:
    return text.translate(_PRINTABLE)


def cells(text: str) -> int:
    """The columns that the printable form of `text` takes in a fixed-width font."""
    from wcwidth import wcswidth  # slow to load, and only drawings need it

    return wcswidth(printable(text))


def xpos_tags(sentence: Sentence) -> list[str]:
    """Each word's XPOS, or else its tag in the phrase tree if that adds to its UPOS."""
    if sentence.tree is None:
        return [word.xpos or "" for word in sentence.words]
    return [
        word.xpos or ("" if leaf.label == word.upos else leaf.label)
        for word, leaf in zip(sentence.words, sentence.tree.leaves(), strict=True)
    ]


def heads_bottom_up(sentence: Sentence) -> list[tuple[int, list[int]]]:
    """(head, its dependents) as positions from 0, each head after all the heads below it."""
    dependents: dict[int, list[int]] = {}
    for position, word in enumerate(sentence.words):
        # A word with no given head may still have dependents, so it starts a tree of its own.
        dependents.setdefault((word.head or 0) - 1, []).append(position)
    top_down = list(dependents.get(-1, ()))
    for position in top_down:
        top_down += dependents.get(position, ())
    return [(head, dependents[head]) for head in reversed(top_down) if head in dependents]
