"""Entities in IOB2: a token and its tag a line, or Universal NER's numbered rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from keras_zhparse.document import SPACING, Sentence, Word
from keras_zhparse.treebank.sentences import (
    TEXT_COMMENT,
    DoubtfulLine,
    MalformedLine,
    check_coverage,
    phrase_over,
    running_text,
    sentence_from_words,
    spells,
)

# BIOES and BMES say the same in more letters: S begins an entity, and M and E continue one.
_TAG = re.compile(r"O|[BIESM]-\S+")
_MOST_COLUMNS = 5
_DOCUMENT_MARK = "-DOCSTART-"


@dataclass
class _Block:
    text: str = ""
    text_line: int = 0
    tokens: list[str] = field(default_factory=list)  # a token of mere spacing is ""
    tags: list[tuple[int, str]] = field(default_factory=list)  # with their lines' numbers


def is_iob_row(line: str) -> bool:
    row = _row(line)
    return row is not None and _TAG.fullmatch(row[1]) is not None


def read_iob(lines: Sequence[str]) -> Iterator[Sentence | DoubtfulLine]:
    blocks = list(_blocks(lines))
    segmented = any(len(token) > 1 for block in blocks for token in block.tokens)
    for block in blocks:
        forms = [token for token in block.tokens if token]
        yield from check_coverage(block.text, block.text_line, forms)
        if spells(block.text, forms):
            text = block.text
        elif segmented:
            text = running_text(forms)
        else:
            text = "".join(token or " " for token in block.tokens).strip()
        words = [Word(number, form, 0, 0) for number, form in enumerate(forms, 1)]
        sentence = replace(sentence_from_words(text, words), segmented=segmented)
        yield with_entities(sentence, block.tags)


def with_entities(sentence: Sentence, tags: Sequence[tuple[int, str]]) -> Sentence:
    """`tags` holds each word's line number and tag."""
    found: list[tuple[str, list[Word]]] = []
    open_label = None
    for word, (number, tag) in zip(sentence.words, tags, strict=True):
        if not _TAG.fullmatch(tag):
            raise MalformedLine(number, f"the entity tag {tag!r} is not O, B-LABEL or I-LABEL")
        place, _, label = tag.partition("-")
        if place in "BS":
            found.append((label, [word]))
        elif label == open_label:
            found[-1][1].append(word)
        elif label:
            raise MalformedLine(
                number, f"{tag!r} continues no entity; an entity's first tag is {'B-' + label!r}"
            )
        open_label = label if place in "BIM" else None
    return replace(sentence, entities=tuple(phrase_over(sentence, *entity) for entity in found))


def _row(line: str) -> tuple[str, str] | None:
    """The token and its tag."""
    line = line.rstrip(SPACING)
    columns = line.split("\t") if "\t" in line else line.split()
    if len(columns) == 1 and line[0] in SPACING:
        columns.insert(0, "")
    elif 2 < len(columns) <= _MOST_COLUMNS and columns[0].isdecimal():
        columns = columns[1:3]
    return (columns[0].strip(SPACING), columns[1].strip(SPACING)) if len(columns) == 2 else None


def _blocks(lines: Sequence[str]) -> Iterator[_Block]:
    block = _Block()
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip(SPACING):
            if block.tags:
                yield block
                block = _Block()
        elif comment := TEXT_COMMENT.match(line):
            block.text, block.text_line = comment[1].strip(SPACING), number
        elif not line.startswith(("#", _DOCUMENT_MARK)) or (line[0] == "#" and is_iob_row(line)):
            _add_row(block, line, number)


def _add_row(block: _Block, line: str, number: int) -> None:
    row = _row(line)
    if row is None:
        raise MalformedLine(
            number, f"expected a token and its entity tag, such as 京 I-LOC, not {line[:30]!r}"
        )
    token, tag = row
    first, *others = line.split()
    if token and len(others) > 1 and token.split()[0] != first != str(len(block.tokens) + 1):
        raise MalformedLine(
            number,
            f"expected token number {len(block.tokens) + 1}, not {first!r}. "
            "Tokens count from 1, and a blank line ends each sentence.",
        )
    if not token and not _TAG.fullmatch(tag):
        raise MalformedLine(number, f"{tag[:30]!r} has no entity tag")
    block.tokens.append(token)
    if token:
        block.tags.append((number, tag))
