"""A tag for each token: entities in IOB2, or characters' places in their words in BMES."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from keras_zhparse.document import SPACING, Sentence, Word
from keras_zhparse.results.sentence import phrase_over
from keras_zhparse.treebank.sentences import (
    HAN,
    TEXT_COMMENT,
    DoubtfulLine,
    MalformedLine,
    are_words,
    check_coverage,
    most,
    running_text,
    sentence_from_words,
    spells,
)

# BIOES and BMES say the same in more letters: S begins an entity, and M and E continue one.
ENTITY_TAG = re.compile(r"O|[BIESM][-_][^\s|]+")
UNSURE = "_"
_PLACE = re.compile(r"([BIESMbiesm])(?:-(?:CWS|SEG|cws|seg))?")
_POSITIONED = re.compile(r"(\D\W*|\d)\d{1,2}")  # Weibo NER's 北0 京1
_UNIVERSAL_NER_COLUMNS = 5
_DOCUMENT_MARK = "-DOCSTART-"


@dataclass
class _Block:
    text: str = ""
    text_line: int = 0
    tokens: list[str] = field(default_factory=list)  # a token of mere spacing is ""
    tags: list[tuple[int, str]] = field(default_factory=list)  # with their lines' numbers

    @property
    def forms(self) -> list[str]:
        return [token for token in self.tokens if token]


def is_iob_row(line: str) -> bool:
    row = _row(line)
    return row is not None and bool(ENTITY_TAG.fullmatch(row[1]) or _PLACE.fullmatch(row[1]))


def is_unsure_row(line: str) -> bool:
    return line.split()[1:] == [UNSURE]


def read_iob(lines: Sequence[str]) -> Iterator[Sentence | DoubtfulLine]:
    return _read(list(_blocks(lines)))


def are_token_tags(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the tags of word/tag text are really entities' tags, or places in words."""
    tags = {tag for _, tag in pairs} - {UNSURE}
    of_characters = most(len(token) == 1 for token, _ in pairs) and len(tags) > 1
    return most(ENTITY_TAG.fullmatch(tag) for _, tag in pairs if tag != UNSURE) or (
        of_characters and all(map(_PLACE.fullmatch, tags))
    )


def read_token_tags(
    rows: Sequence[tuple[int, Sequence[tuple[str, str]]]],
) -> Iterator[Sentence | DoubtfulLine]:
    """Each row is a line's number, and its tokens with their tags."""
    return _read(
        [
            _Block(tokens=[token for token, _ in pairs], tags=[(number, tag) for _, tag in pairs])
            for number, pairs in rows
        ]
    )


def _read(blocks: Sequence[_Block]) -> Iterator[Sentence | DoubtfulLine]:
    forms = [form for block in blocks for form in block.forms]
    if most(_POSITIONED.fullmatch(form) for form in forms if re.match(HAN, form)):
        for block in blocks:
            block.tokens = [re.sub(f"^{_POSITIONED.pattern}$", r"\1", t) for t in block.tokens]
    tags = [tag for block in blocks for _, tag in block.tags]
    if "O" not in tags:
        if most(map(_PLACE.fullmatch, tags)):
            yield from map(_joined_into_words, blocks)
            return
        _refuse_tagged_places(blocks)
    verdicts = are_words([block.forms for block in blocks])
    for block, segmented in zip(blocks, verdicts, strict=True):
        forms = block.forms
        yield from check_coverage(block.text, block.text_line, forms)
        if spells(block.text, forms):
            text = block.text
        elif segmented:
            text = running_text(forms)
        else:
            text = _spaced_as_given(block.tokens)
        words = [Word(number, form, 0, 0) for number, form in enumerate(forms, 1)]
        sentence = replace(sentence_from_words(text, words), segmented=segmented)
        yield with_entities(sentence, block.tags)


def _spaced_as_given(tokens: Sequence[str]) -> str:
    """Among characters, two longer tokens in a row (iPhone, Pro) had a space between them."""
    parts = [token or " " for token in tokens]
    for at in range(1, len(tokens)):
        if len(tokens[at - 1]) > 1 and len(tokens[at]) > 1:
            parts[at] = running_text(tokens[at - 1 : at + 1])[len(tokens[at - 1]) :]
    return "".join(parts).strip()


def _joined_into_words(block: _Block) -> Sentence:
    forms: list[str] = []
    is_open = False
    for form, (number, tag) in zip(block.forms, block.tags, strict=True):
        if not (place := _PLACE.fullmatch(tag)):
            raise MalformedLine(number, f"{tag[:30]!r} is not B, M, E or S, as most tags here are")
        letter = place[1].upper()
        if letter in "BS":
            forms.append(form)
        elif is_open:
            forms[-1] += form
        else:
            raise MalformedLine(number, f"{tag!r} continues no word; a word's first tag is B or S")
        is_open = letter in "BIM"
    words = [Word(number, form, 0, 0) for number, form in enumerate(forms, 1)]
    return sentence_from_words(running_text(forms), words)


def _refuse_tagged_places(blocks: Sequence[_Block]) -> None:
    """With no O anywhere, a full stop or a particle with a label gives such a file away."""
    for block in blocks:
        for form, (number, tag) in zip(block.forms, block.tags, strict=True):
            if form in ("，", "。", "的", "了", "我") and tag.startswith("S-"):
                raise MalformedLine(
                    number,
                    f"{tag[:30]!r} looks like a place in a word with a part of speech, as no token "
                    "is O. Write such data as word/tag text.",
                )


def with_entities(sentence: Sentence, tags: Sequence[tuple[int, str]]) -> Sentence:
    """`tags` holds each word's line number and tag."""
    found: list[tuple[str, list[Word]]] = []
    gaps = []
    open_label = None
    for word, (number, tag) in zip(sentence.words, tags, strict=True):
        if tag == UNSURE:
            gaps.append((word.start, word.end))
            open_label = None
            continue
        if not ENTITY_TAG.fullmatch(tag):
            raise MalformedLine(number, f"the entity tag {tag!r} is not O, B-LABEL, I-LABEL or _")
        place, label = tag[0], tag[2:]
        if place in "BS":
            found.append((label, [word]))
        elif label == open_label:
            found[-1][1].append(word)
        elif label:
            raise MalformedLine(
                number, f"{tag!r} continues no entity; an entity's first tag is {'B-' + label!r}"
            )
        open_label = label if place in "BIM" else None
    if len(gaps) == len(tags):
        return sentence
    entities = tuple(phrase_over(sentence, *entity) for entity in found)
    return replace(sentence, entities=entities, entity_gaps=tuple(gaps))


def _columns(line: str) -> list[str]:
    line = line.rstrip(SPACING)
    columns = line.split("\t") if "\t" in line else line.split()
    if len(columns) == 1 and line[0] in SPACING:
        columns.insert(0, "")
    return [column.strip(SPACING) for column in columns]


def _is_numbered(columns: Sequence[str]) -> bool:
    return len(columns) > 2 and columns[0].isdecimal()


def _row(line: str, numbered: bool = True) -> tuple[str, str] | None:
    """The token and its tag, which is in the last column or, in Universal NER, the third."""
    columns = _columns(line)
    if numbered and _is_numbered(columns):
        columns = columns[1:]
        if not ENTITY_TAG.fullmatch(columns[-1]) and len(columns) < _UNIVERSAL_NER_COLUMNS:
            columns = columns[:2]
    return (columns[0], columns[-1]) if len(columns) > 1 else None


def _blocks(lines: Sequence[str]) -> Iterator[_Block]:
    rows = (line for line in lines if line.strip(SPACING) and line[0] != "#")
    numbered = most(_is_numbered(_columns(line)) for line in rows)
    block = _Block()
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip(SPACING):
            if block.tags:
                yield block
                block = _Block()
        elif comment := TEXT_COMMENT.match(line):
            block.text, block.text_line = comment[1].strip(SPACING), number
        elif not line.startswith(("#", _DOCUMENT_MARK)) or (
            re.match(r"#\d*\s", line) and not numbered and (is_iob_row(line) or is_unsure_row(line))
        ):
            _add_row(block, line, number, numbered)


def _add_row(block: _Block, line: str, number: int, numbered: bool) -> None:
    row = _row(line, numbered)
    if row is None:
        raise MalformedLine(
            number, f"expected a token and its entity tag, such as 京 I-LOC, not {line[:30]!r}"
        )
    token, tag = row
    if numbered and token and (first := line.split()[0]) != str(len(block.tokens) + 1):
        raise MalformedLine(
            number,
            f"expected token number {len(block.tokens) + 1}, not {first!r}. "
            "Tokens count from 1, and a blank line ends each sentence.",
        )
    if not token and not (is_iob_row(line) or tag == UNSURE):
        raise MalformedLine(number, f"{tag[:30]!r} has no entity tag")
    block.tokens.append(token)
    if token:
        block.tags.append((number, tag))
