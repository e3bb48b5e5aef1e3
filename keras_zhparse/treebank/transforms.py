"""The tree transforms of the KMCNN paper (section 2), each with its exact inverse.

The paper spells a joined chain "IP-VP" and a temporary node "IP-C". Here they are fields of a
Node, so no character in a real label can be mistaken for either.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self, TypeVar

from keras_zhparse.document import TOP, Tree, without_spacing

InnerSpans = Callable[[str], Sequence[tuple[int, int]]]


@dataclass(frozen=True)
class Node:
    """`phrases` is a unary chain, outermost first. A word has a `tag`, and a leaf has `text`."""

    phrases: tuple[str, ...] = ()
    tag: str | None = None
    text: str = ""
    children: tuple["Node", ...] = ()
    temporary: bool = False


class CharacterSpan(NamedTuple):
    """A node of the binary character tree. Offsets count non-spacing characters.

    `temporary` marks the nodes that one binarisation has and another, as correct, may lack.
    """

    start: int
    end: int
    phrases: tuple[str, ...] = ()
    tag: str | None = None
    temporary: bool = False


def character_spans(tree: Tree, inner_spans: InnerSpans | None = None) -> list[CharacterSpan]:
    """The 2n - 1 nodes of the binary tree over n characters, each before its children.

    `inner_spans` gives a word's annotated (start, end) spans.
    """
    spans: list[CharacterSpan] = []
    position = 0

    def record(node: Node, starts: list[int]) -> int:
        nonlocal position
        start = starts[0] if starts else position
        position += len(node.text)
        spans.append(CharacterSpan(start, position, node.phrases, node.tag, node.temporary))
        return start

    _fold(binarise(expand_words(join_unary_chains(tree), inner_spans)), record)
    return sorted(spans, key=_outermost_first)


def tree_from_character_spans(characters: str, spans: Iterable[CharacterSpan]) -> Tree:
    """The inverse of `character_spans`. Spans with neither phrases nor a tag may be left out."""
    labelled = [span for span in spans if span.phrases or span.tag is not None]
    return split_unary_chains(collapse_words(_nest(characters, labelled)))


def join_unary_chains(tree: Tree) -> Node:
    """Join the nodes that span the same words. TOP goes, or loses its label if it branches."""

    def join(node: Tree, children: list[Node]) -> Node:
        if node.word is not None:
            return Node(tag=node.label, text=node.word)
        label = () if node is tree else (node.label,)
        if len(children) == 1:
            return replace(children[0], phrases=label + children[0].phrases)
        return Node(label, children=tuple(children))

    return _fold(tree, join)


def split_unary_chains(root: Node) -> Tree:
    def split(node: Node, children: list[tuple[Tree, ...]]) -> tuple[Tree, ...]:
        trees = tuple(tree for child in children for tree in child)
        if node.tag is not None:
            trees = (Tree(node.tag, word=node.text),)
        elif node.text:
            raise ValueError(f"the character {node.text!r} lies in no tagged span")
        for label in reversed(node.phrases):
            trees = (Tree(label, trees),)
        return trees

    return Tree(TOP, _fold(root, split))


def binarise(root: Node) -> Node:
    """Group children from the left under temporary nodes, the paper's `-C`."""

    def group(node: Node, children: list[Node]) -> Node:
        if len(children) > 2:
            left = children[0]
            for child in children[1:-1]:
                left = Node(children=(left, child), temporary=True)
            children = [left, children[-1]]
        return replace(node, children=tuple(children))

    return _fold(root, group)


def unbinarise(root: Node) -> Node:
    def splice(node: Node, children: list[Node]) -> Node:
        groups = (child.children if child.temporary else (child,) for child in children)
        return replace(node, children=tuple(child for group in groups for child in group))

    return _fold(root, splice)


def expand_words(root: Node, inner_spans: InnerSpans | None = None) -> Node:
    """Give each word its characters as leaves, under its annotated inner nodes if it has any."""

    def expand(node: Node, children: list[Node]) -> Node:
        if node.tag is None:
            return replace(node, children=tuple(children))
        word = without_spacing(node.text)
        annotated = set(inner_spans(word)) - {(0, len(word))} if inner_spans else set()
        inner = _nest(word, [CharacterSpan(start, end) for start, end in annotated])
        return replace(inner, phrases=node.phrases, tag=node.tag)

    return _fold(root, expand)


def collapse_words(root: Node) -> Node:
    def collapse(node: Node, children: list[Node]) -> Node:
        if node.tag is None:
            return replace(node, children=tuple(children))
        return Node(node.phrases, node.tag, _fold(node, _spell))

    return _fold(root, collapse)


def _spell(node: Node, children: list[str]) -> str:
    return node.text + "".join(children)


def _outermost_first(span: CharacterSpan) -> tuple[int, int]:
    return span.start, -span.end


def _nest(characters: str, spans: Iterable[CharacterSpan]) -> Node:
    """The tree that has these spans as nodes and single characters as leaves."""
    nodes = {
        (index, index + 1): CharacterSpan(index, index + 1) for index in range(len(characters))
    }
    nodes[0, len(characters)] = CharacterSpan(0, len(characters))
    nodes.update(((span.start, span.end), span) for span in spans)
    finished: list[tuple[int, Node]] = []  # with their ends; the leftmost is last
    for span in sorted(nodes.values(), key=_outermost_first, reverse=True):
        if not 0 <= span.start < span.end <= len(characters):
            raise ValueError(f"the span {span[:2]} is empty or lies outside {characters!r}")
        if span.end - span.start == 1:
            finished.append((span.end, Node(span.phrases, span.tag, characters[span.start])))
            continue
        children = []
        end = span.start
        while end < span.end:
            end, child = finished.pop()
            children.append(child)
        if end != span.end:
            raise ValueError(f"the span {span[:2]} crosses another in {characters!r}")
        finished.append((end, Node(span.phrases, span.tag, children=tuple(children))))
    return finished[0][1]


class _Branching(Protocol):
    @property
    def children(self) -> tuple[Self, ...]: ...


_AnyNode = TypeVar("_AnyNode", bound=_Branching)
_Result = TypeVar("_Result")


def _fold(root: _AnyNode, combine: Callable[[_AnyNode, list[_Result]], _Result]) -> _Result:
    """Combine each node with its children's results, left to right and without recursion."""
    results: list[_Result] = []
    pending = [(root, False)]
    while pending:
        node, children_done = pending.pop()
        if children_done or not node.children:
            first = len(results) - len(node.children)
            results[first:] = [combine(node, results[first:])]
        else:
            pending.append((node, True))
            pending.extend((child, False) for child in reversed(node.children))
    return results[0]
