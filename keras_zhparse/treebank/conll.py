"""CoNLL-U, and CoNLL-X with ten columns or eight."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from keras_zhparse.document import SPACING, Sentence, Word
from keras_zhparse.treebank.brackets import read_brackets
from keras_zhparse.treebank.iob import ENTITY_TAG, UNSURE, with_entities
from keras_zhparse.treebank.sentences import (
    TEXT_COMMENT,
    DoubtfulLine,
    MalformedLine,
    are_words,
    check_coverage,
    running_text,
    sentence_from_words,
    spells,
)

_TREE_COMMENT = re.compile(r"#\s*constituency\s*=(.*)")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_HEAD = re.compile(r"[0-9]{1,9}|_")
_NO_SPACE = "SpaceAfter=No"


@dataclass
class _Block:
    """The rows of one sentence."""

    text: str = ""
    text_line: int = 0
    tree_comment: tuple[int, str] | None = None  # with its line's number
    words: list[Word] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    entity_tags: dict[int, str] = field(default_factory=dict)  # by line number
    no_space_after: set[int] = field(default_factory=set)


def read_conll(lines: Sequence[str]) -> Iterator[Sentence | DoubtfulLine]:
    blocks = list(_blocks(lines))
    given = {tag for block in blocks for tag in block.entity_tags.values()}
    # Some tools mark only the entities' words. A file that can say O has not said it elsewhere.
    unmarked = UNSURE if "O" in given else "O"
    # In a file that never records spacing, a space after every word would give the words away.
    records_spacing = any(block.no_space_after for block in blocks)
    # Characters with nothing but entity tags are an IOB2 file's, converted.
    bare = given and not any(
        word.upos or word.xpos or word.head is not None for block in blocks for word in block.words
    )
    verdicts = [True] * len(blocks)
    if bare:
        verdicts = are_words([[word.text for word in block.words] for block in blocks])
    for block, segmented in zip(blocks, verdicts, strict=True):
        yield from check_coverage(block.text, block.text_line, [w.text for w in block.words])
        if not block.words:
            continue
        _check_tree(block)
        text, words = _text(block, records_spacing), _with_named_root(block.words)
        sentence = sentence_from_words(text, words, _brackets(block))
        if not segmented:
            sentence = replace(sentence, segmented=False)
        if block.entity_tags:
            tags = [(line, block.entity_tags.get(line, unmarked)) for line in block.line_numbers]
            sentence = with_entities(sentence, tags)
        yield sentence


def _blocks(lines: Sequence[str]) -> Iterator[_Block]:
    block = _Block()
    for number, line in enumerate([*lines, ""], 1):
        line = line.strip(SPACING)
        if not line:
            if block.words:
                yield block
                block = _Block()
        elif not line.startswith("#"):
            _add_row(block, line, number)
        elif comment := TEXT_COMMENT.match(line):
            block.text, block.text_line = comment[1].strip(SPACING), number
        elif comment := _TREE_COMMENT.match(line):
            block.tree_comment = (number, comment[1])
    if block.text:
        yield block


def _add_row(block: _Block, line: str, number: int) -> None:
    columns = [column.strip(SPACING) for column in line.split("\t" if "\t" in line else None)]
    if len(columns) not in (8, 10):
        raise MalformedLine(number, f"expected 10 or 8 tab-separated columns, not {len(columns)}")
    identifier, form, _, upos, xpos, _, head, deprel = columns[:8]
    misc = columns[9].split("|") if len(columns) == 10 else []
    no_space = _NO_SPACE in misc
    word_id = len(block.words) + 1
    if _EMPTY_NODE.fullmatch(identifier):
        return
    if token_range := _RANGE.fullmatch(identifier):
        first, last = map(int, token_range.groups())
        if first != word_id or not first < last < first + 100:
            raise MalformedLine(number, f"the range {identifier} does not cover the next words")
        block.no_space_after.update(range(first, last + no_space))
        return
    if identifier != str(word_id):
        raise MalformedLine(
            number,
            f"expected word number {word_id}, not {identifier!r}. "
            "Words count from 1, and a blank line ends each sentence.",
        )
    if not form:
        raise MalformedLine(number, "the word is empty, or only spacing")
    if not _HEAD.fullmatch(head):
        raise MalformedLine(number, f"the head {head!r} is not a word's number, or 0 for the root")
    head_id = None if head == "_" else int(head)
    block.words.append(
        Word(word_id, form, 0, 0, _given(upos), _given(xpos), head_id, _given(deprel))
    )
    block.line_numbers.append(number)
    for item in misc:
        if item.startswith("NE=") or ENTITY_TAG.fullmatch(item):
            block.entity_tags[number] = item.removeprefix("NE=")
    if no_space:
        block.no_space_after.add(word_id)


def _given(column: str) -> str | None:
    return None if column in ("_", "") else column


def _check_tree(block: _Block) -> None:
    heads: dict[int, int] = {}
    root = None
    for word, number in zip(block.words, block.line_numbers, strict=True):
        if word.head is None:
            continue
        if word.head > len(block.words):
            raise MalformedLine(
                number, f"head {word.head} is out of range: the last word is {len(block.words)}"
            )
        if word.head == 0:
            if root is not None:
                raise MalformedLine(
                    number, f"several roots: words {root} and {word.id} both have head 0"
                )
            root = word.id
        heads[word.id] = word.head
    # A path may end at the root, or at a word whose head is not annotated.
    has_an_end = {0, *(word.id for word in block.words if word.head is None)}
    for current in heads:
        path = set()
        while current not in has_an_end:
            if current in path:
                raise MalformedLine(
                    block.line_numbers[current - 1],
                    f"the heads form a cycle: word {current} is its own ancestor",
                )
            path.add(current)
            current = heads[current]
        has_an_end |= path


def _brackets(block: _Block) -> str | None:
    if block.tree_comment is None:
        return None
    number, tree = block.tree_comment
    with suppress(MalformedLine):
        found = [each for each in read_brackets([tree]) if isinstance(each, Sentence)]
        forms = [word.text for word in block.words]
        if len(found) == 1 and [word.text for word in found[0].words] == forms:
            return found[0].brackets
    raise MalformedLine(number, "this comment is not one bracketed tree over the sentence's words")


def _with_named_root(words: list[Word]) -> list[Word]:
    if all(word.deprel is None for word in words):
        return words
    return [word._replace(deprel="root") if word.head == 0 else word for word in words]


def _text(block: _Block, records_spacing: bool) -> str:
    forms = [word.text for word in block.words]
    if spells(block.text, forms):
        return block.text
    if not records_spacing:
        return running_text(forms)
    spaced = (word.text + " " * (word.id not in block.no_space_after) for word in block.words)
    return "".join(spaced).removesuffix(" ")
