"""The Sinica Treebank: one tree a line, with roles and head marks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from keras_zhparse.document import TOP, Sentence, Tree, without_spacing
from keras_zhparse.treebank.sentences import MalformedLine, check_depth, sentence_from_tree

_IDENTIFIER = re.compile(r"\s*#\d+:\S*\s+")
_TOKEN = re.compile(r"[^()|]*\(|[^()|]+|[)|]")
_CLOSING = re.compile(r"(#(?P<mark>.*?)(\([A-Z]+\))?)?")
_FEATURES = re.compile(r"\[.*")
_LEAF = re.compile(r"(?P<role>[^:]+):([Hh]ead:)?(?P<tag>[^:\[][^:]*):(?P<word>.+)")


class _Child(NamedTuple):
    role: str
    tree: Tree
    head_word: int


def read_sinica(lines: Sequence[str]) -> Iterator[Sentence]:
    for number, line in enumerate(lines, 1):
        identifier = _IDENTIFIER.match(line)
        body = without_spacing(line[identifier.end() :] if identifier else line)
        if identifier or (body and not body.startswith("#")):
            yield _sentence(body, number)
        elif body[1:2].isdigit():
            raise MalformedLine(
                number, "expected a number such as #4:4.[39030], a space and a tree"
            )


def _sentence(body: str, number: int) -> Sentence:
    arcs: list[tuple[int, str]] = []  # each word's head and relation
    unclosed: list[tuple[str, list[_Child]]] = []
    for match in _TOKEN.finditer(body):
        token = match[0]
        if token.startswith("#"):
            break
        if token.endswith("("):
            if not _label(token[:-1]):
                raise MalformedLine(number, "a phrase has no label; expected role:LABEL(…)")
            unclosed.append((token[:-1], []))
            check_depth(len(unclosed), number)
        elif not unclosed:
            raise MalformedLine(number, f"{token[:30]!r} is outside any tree; expected LABEL(…)")
        elif token == ")":
            phrase = _phrase(*unclosed.pop(), arcs, number)
            if not unclosed:
                return _with_closing_mark(phrase, body[match.end() :], arcs, number)
            unclosed[-1][1].append(phrase)
        elif token != "|":
            leaf = _LEAF.fullmatch(token)
            if not leaf:
                raise MalformedLine(number, f"{token!r} is not role:tag:word")
            arcs.append((0, "root"))
            tree = Tree(_FEATURES.sub("", leaf["tag"]), word=leaf["word"])
            unclosed[-1][1].append(_Child(_role(token), tree, len(arcs)))
    raise MalformedLine(number, "unbalanced brackets: the line ends before a tree is closed")


def _phrase(
    opening: str, children: list[_Child], arcs: list[tuple[int, str]], number: int
) -> _Child:
    """Close a phrase, and attach its other children's words to its head word in `arcs`."""
    if not children:
        raise MalformedLine(number, f"the phrase {opening}() is empty")
    # `Head` marks the syntactic head and `head` the semantic one. Among equals the last wins.
    head = max(children, key=lambda c: (c.role == "Head", c.role == "head", c.head_word)).head_word
    for child in children:
        if child.head_word != head:
            arcs[child.head_word - 1] = (head, child.role)
    tree = Tree(_label(opening), tuple(child.tree for child in children))
    return _Child(_role(opening), tree, head)


def _with_closing_mark(
    top: _Child, rest: str, arcs: list[tuple[int, str]], number: int
) -> Sentence:
    closing = _CLOSING.fullmatch(rest)
    if not closing:
        raise MalformedLine(number, f"unbalanced brackets: {rest[:30]!r} follows the tree's end")
    children = top.tree.children
    if mark := closing["mark"]:
        if re.search("[A-Za-z]", mark):
            raise MalformedLine(
                number, f"{rest[:30]!r} is no closing mark, like #。(PERIODCATEGORY)"
            )
        children += (Tree("PU", word=mark),)
        arcs.append((top.head_word, "punct"))
    heads, relations = zip(*arcs, strict=True)
    return sentence_from_tree(Tree(TOP, (Tree(top.tree.label, children),)), heads, relations)


def _role(fields: str) -> str:
    return _FEATURES.sub("", fields.partition(":")[0])


def _label(fields: str) -> str:
    return _FEATURES.sub("", fields.rpartition(":")[2])
