"""Cutting one word in two, and joining two in one, so that a tree stays a tree."""

from typing import NamedTuple

from keras_zhparse.document import Word

_FUNCTION_RELATIONS = frozenset({"aux", "aux:pass", "case", "cc", "cop", "mark"})


class Role(NamedTuple):
    """A word's tags and relation. With no relation, the word keeps the one that it has."""

    upos: str | None
    xpos: str | None
    deprel: str | None = None

    def given_to(self, word: Word) -> Word:
        keeps_relation = not (self.deprel and word.deprel and word.head)
        deprel = word.deprel if keeps_relation else self.deprel
        return word._replace(upos=self.upos, xpos=self.xpos, deprel=deprel)


def tags_of(word: Word) -> Role:
    return Role(word.upos, word.xpos)


def cut(words: list[Word], word: Word, length: int, left: Role, right: Role) -> list[Word]:
    """Cut after `length` characters. The piece whose role has no relation keeps the arcs."""
    main_id = word.id + (left.deprel is not None)

    def moved(number: int) -> int:
        return main_id if number == word.id else number + (number > word.id)

    words = [w._replace(id=moved(w.id), head=w.head and moved(w.head)) for w in words]
    whole, middle = words[word.id - 1], word.start + length
    # In UD a function word has no dependents: the 不 of a copula 不是 modifies the predicate.
    head = whole.head if whole.deprel in _FUNCTION_RELATIONS or whole.head is None else main_id
    pieces = [
        whole._replace(id=word.id, text=word.text[:length], end=middle),
        whole._replace(id=word.id + 1, text=word.text[length:], start=middle),
    ]
    words[word.id - 1 : word.id] = (
        role.given_to(piece if piece.id == main_id else piece._replace(head=head))
        for piece, role in zip(pieces, (left, right), strict=True)
    )
    return words


def join(words: list[Word], main: Word, other: Word, role: Role) -> list[Word]:
    """Join neighbours. The result takes `main`'s arc, unless `main` lies below `other`."""
    left, right = sorted((main, other))
    upper = other if _lies_below(words, main, other) else main
    joined = upper._replace(
        id=left.id, text=left.text + right.text, start=left.start, end=right.end
    )

    def moved(number: int) -> int:
        return number - (number >= right.id)

    words = [*words[: left.id - 1], role.given_to(joined), *words[right.id :]]
    return [w._replace(id=moved(w.id), head=w.head and moved(w.head)) for w in words]


def _lies_below(words: list[Word], word: Word, ancestor: Word) -> bool:
    if ancestor.head == 0:
        return True
    for _ in words:
        if not word.head or word.head == ancestor.id:
            break
        word = words[word.head - 1]
    return word.head == ancestor.id
