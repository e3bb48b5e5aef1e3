"""A dependency tree that can be mended, and the stretches of text that its phrases cover."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from keras_zhparse.document import Sentence, Word
from keras_zhparse.extract.reading import fold

_CLOSING = dict(zip("“‘《〈(【[\"'", "”’》〉)】]\"'", strict=True))


class Span(NamedTuple):
    """`start` and `end` count code points in the document's text."""

    text: str
    start: int
    end: int


class Node:
    __slots__ = ("at", "children", "head", "relation", "tag", "text", "word")

    def __init__(self, at: int, word: Word, text: str) -> None:
        self.at, self.word, self.text = at, word, text  # `text` is folded
        self.tag, self.relation = word.upos or "", word.deprel or ""
        self.head: Node | None = None
        self.children: list[Node] = []

    def below(self, *relations: str) -> list["Node"]:
        return [child for child in self.children if child.relation in relations]

    def attach(self, head: "Node | None", relation: str | None = None) -> None:
        if self.head:
            self.head.children.remove(self)
        self.head, self.relation = head, relation or self.relation
        if head:
            head.children.append(self)
            head.children.sort(key=lambda child: child.at)

    def subtree(self, without: Collection["Node"] = ()) -> list["Node"]:
        nodes = [self]
        for node in nodes:
            nodes += [child for child in node.children if child not in without]
        return nodes


class Arcs:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        folded, offset = fold(sentence.text), sentence.start
        self.nodes = [
            Node(at, word, folded[word.start - offset : word.end - offset])
            for at, word in enumerate(sentence.words)
        ]
        for node in self.nodes:
            if node.word.head:
                node.head = self.nodes[node.word.head - 1]
                node.head.children.append(node)
        self.dated = {
            word.start
            for entity in sentence.entities or ()
            if entity.label in ("DATE", "TIME")
            for word in entity.words
        }

    def top_down(self) -> list[Node]:
        """A damaged file's words that reach no root are left out."""
        return [node for root in self.nodes if root.head is None for node in root.subtree()]

    def text_at(self, at: int) -> str:
        return self.nodes[at].text if 0 <= at < len(self.nodes) else ""

    def comma_between(self, one: Node, other: Node) -> bool:
        first, last = sorted((one.at, other.at))
        return any(node.text in (",", ";", ":") for node in self.nodes[first:last])

    def span(self, start: int, end: int) -> Span:
        offset = self.sentence.start
        return Span(self.sentence.text[start - offset : end - offset], start, end)

    def stretch(self, head: Node, members: Iterable[Node]) -> Span:
        """The unbroken run of `members` round `head`, with no stray mark at either end."""
        nodes, inside = self.nodes, {member.at for member in members}
        first = last = head.at
        while first - 1 in inside or (first - 2 in inside and nodes[first - 1].tag == "PUNCT"):
            first -= 1
        while last + 1 in inside or (last + 2 in inside and nodes[last + 1].tag == "PUNCT"):
            last += 1
        while first < head.at and nodes[first].tag in ("PUNCT", "CCONJ"):
            first += 1
        while last > head.at and nodes[last].tag in ("PUNCT", "CCONJ"):
            last -= 1
        texts = [node.text for node in nodes[first : last + 1]]
        before, after = self.text_at(first - 1), self.text_at(last + 1)
        for opening, closing in _CLOSING.items():
            if before == opening and (after == closing or closing in texts):
                first -= 1
            if after == closing and (before == opening or opening in texts):
                last += 1
        return self.span(nodes[first].word.start, nodes[last].word.end)
