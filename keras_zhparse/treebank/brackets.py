"""Penn-style bracketed trees, with or without the LDC's markup around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from keras_zhparse.document import SPACING, TOP, Sentence, Tree, unescape_brackets
from keras_zhparse.treebank.head_rules import heads_by_rule
from keras_zhparse.treebank.sentences import (
    DoubtfulLine,
    MalformedLine,
    check_depth,
    sentence_from_tree,
)

_TOKEN = re.compile(f"[()]|[^(){SPACING}]+")
_MARKUP = re.compile(r"(<[^<>]*>\s*)+")
# A phrase, or a tree of one word. A header's "(draft)" or "(AP Photo)" is neither.
_TREE_OPENING = re.compile(
    r"\(\s*([^\s()]*\s*\(|$|[A-Z][-A-Z\d]*\s*$"
    r"|[A-Z][-A-Z\d]*\s+[^\s()]*[^\x00-\x7f]|(N[NRT]|CD|FW|PU|URL)\s)"
)
_WHOLE_TREE = re.compile(rf"[^()]*(?=\(\s*({TOP}|ROOT)?\s*\()")
_CATEGORY = re.compile(r"\w[^-=]*")
_OUTER_LABELS = ("", TOP, "ROOT")
_TRACE = "-NONE-"


@dataclass
class _OpenBracket:
    line: int
    label: str = ""
    word: str | None = None
    children: list[Tree] = field(default_factory=list)
    # Differs from `bool(children)` once a trace has been dropped.
    holds_brackets: bool = False


def read_brackets(lines: Sequence[str]) -> Iterator[Sentence | DoubtfulLine]:
    for found in _trees(lines):
        yield sentence_from_tree(found, heads_by_rule(found)) if isinstance(found, Tree) else found


def _trees(lines: Sequence[str]) -> Iterator[Tree | DoubtfulLine]:
    unclosed: list[_OpenBracket] = []
    has_markup = False
    for number, line in enumerate(lines, 1):
        position = 0
        while match := _TOKEN.search(line, position):
            token, position = match[0], match.end()
            if token == "(":
                if unclosed:
                    _note_child(unclosed[-1])
                unclosed.append(_OpenBracket(number))
                check_depth(len(unclosed), unclosed[0].line)
            elif token == ")":
                if not unclosed:
                    raise MalformedLine(number, "unbalanced brackets: this ')' closes nothing")
                nodes = _close(unclosed)
                if unclosed:
                    unclosed[-1].children.extend(nodes)
                elif nodes:
                    yield Tree(TOP, tuple(nodes))
            elif unclosed:
                _add_text(unclosed, token, number)
            # From here on we are outside a tree, the only place where "<" opens markup.
            elif token.startswith("<"):
                has_markup = True
                markup = _MARKUP.match(line, match.start())
                opening = _TREE_OPENING.search(line, markup.end() if markup else position)
                position = opening.start() if opening else len(line)
            elif token.startswith("#"):
                if _TREE_OPENING.search(line, position):
                    yield DoubtfulLine(number, "this tree is skipped, since it follows a '#'.")
                break
            elif has_markup and (heading := _WHOLE_TREE.match(line, position)):
                position = heading.end()
            elif has_markup and _is_prose(line[match.start() :]):
                break
            else:
                raise MalformedLine(number, f"{token[:30]!r} is outside any tree; is a '(' lost?")
    if unclosed:
        raise MalformedLine(unclosed[0].line, "unbalanced brackets: this tree is never closed")


def _is_prose(line: str) -> bool:
    """Whether this can be a header's text, and not the remains of a damaged tree."""
    return line.count("(") == line.count(")") and not _TREE_OPENING.search(line)


def _note_child(parent: _OpenBracket) -> None:
    if parent.word is not None:
        raise MalformedLine(
            parent.line, f"unbalanced brackets: no ')' after the word {parent.word!r}"
        )
    parent.holds_brackets = True


def _add_text(unclosed: list[_OpenBracket], token: str, number: int) -> None:
    bracket = unclosed[-1]
    if bracket.holds_brackets and token.startswith("<"):
        raise MalformedLine(
            unclosed[0].line, f"unbalanced brackets: this tree is still open at line {number}"
        )
    if bracket.holds_brackets or bracket.word is not None:
        raise MalformedLine(number, f"{token!r} has no tag; write each word as (TAG word)")
    if bracket.label:
        bracket.word = token
    else:
        bracket.label = token


def _close(unclosed: list[_OpenBracket]) -> list[Tree]:
    """What the innermost bracket gives its parent: nothing, if it held only traces."""
    bracket = unclosed.pop()
    if bracket.word is not None:
        if bracket.label.startswith(_TRACE):
            return []
        return [Tree(_category(bracket.label), word=unescape_brackets(bracket.word))]
    if not bracket.holds_brackets:
        raise MalformedLine(
            bracket.line,
            f"({bracket.label}) lacks a tag or a word; write each word as (TAG word), "
            "and a bracket within a word as -LRB- or -RRB-",
        )
    if bracket.label not in _OUTER_LABELS:
        children = tuple(bracket.children)
        return [Tree(_category(bracket.label), children)] if children else []
    if any(outer.children or outer.label not in _OUTER_LABELS for outer in unclosed):
        raise MalformedLine(
            unclosed[0].line,
            f"unbalanced brackets: this tree is still open where line {bracket.line} begins "
            "another, or a phrase there has no label",
        )
    return bracket.children


def _category(label: str) -> str:
    """Drop function tags and indices, but keep tags that are punctuation, such as `--`."""
    label = unescape_brackets(label)
    category = _CATEGORY.match(label)
    return category[0] if category else label
