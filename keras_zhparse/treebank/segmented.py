"""A sentence a line, as words or as word/tag, parted by spaces."""

import re
from collections.abc import Iterator, Sequence

from keras_zhparse.document import SPACING, Sentence, Word
from keras_zhparse.treebank.sentences import MalformedLine, running_text, sentence_from_words

_UPOS = re.compile("ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|VERB")
# Other tag sets have these two as well, so the rest of the file decides.
_SHARED_TAGS = ("SYM", "X")
_TOKEN = re.compile(f"[^{SPACING}]+")
# Some of GSD's tags are punctuation, and one is the slash itself.
_TAGGED = re.compile(r"(.+?)/([A-Za-z][-\w:+=$]*|-[A-Z]+-|[!-.:-@\[-`{-~]+|/)", re.ASCII)

_HAN = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
_CHINESE_RUN = re.compile(f"{_HAN}+")
_RAW_TEXT = re.compile(rf"{_HAN}[，。！？；]|[，。！？；]{_HAN}|^\s*{_HAN}{{16,}}\s*$")
_OTHER_FORMATS = {
    "a row of columns": re.compile(r"\S *\t\s*\S|^\s*\d+ .* _ "),
    "a CoNLL-U comment": re.compile(r"^#\s*(sent_id|text)\s*="),
    "part of a bracketed tree": re.compile(r"\([A-Z][-\w=]* +(\(|[^\s()]+\))"),
    "part of a Sinica tree": re.compile(r"[Hh]ead:\w+:"),
    "an IOB2 row": re.compile(r"^\S+ +[BI]-[A-Z]+\s*$"),
    "word/tag text": re.compile(rf"{_HAN}/[A-Za-z]+ +\S*{_HAN}/[A-Za-z]+(\s|$)"),
    "JSON": re.compile(r'^\s*\[?\{"'),
}
# Chinese words average under two characters, and clauses over six.
_LONGEST_MEAN_WORD = 3.5
_ENOUGH_TO_JUDGE = 100
_ADVICE = (
    "Name a treebank, an IOB2 file, or text with spaces between its words, and check --encoding."
)


def is_tagged(token: str) -> bool:
    return _TAGGED.fullmatch(token) is not None


def read_segmented(lines: Sequence[str]) -> Iterator[Sentence]:
    rows = list(_rows(lines))
    for number, _ in rows:
        _check_line(lines[number - 1], number)
    _check_file(rows)
    for _, forms in rows:
        yield _sentence([Word(index, form, 0, 0) for index, form in enumerate(forms, 1)])


def read_tagged(lines: Sequence[str]) -> Iterator[Sentence]:
    rows = [[_pair(token, number) for token in tokens] for number, tokens in _rows(lines)]
    tags = {tag for row in rows for _, tag in row}
    universal = set(filter(_UPOS.fullmatch, tags))
    if universal or tags.issubset(_SHARED_TAGS):
        universal.update(_SHARED_TAGS)
    upos = {tag: tag for tag in universal}
    xpos = {tag: tag for tag in tags - universal - {"_"}}
    for row in rows:
        yield _sentence(
            [
                Word(index, form, 0, 0, upos.get(tag), xpos.get(tag))
                for index, (form, tag) in enumerate(row, 1)
            ]
        )


def _rows(lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        if tokens := _TOKEN.findall(line):
            yield number, tokens


def _sentence(words: Sequence[Word]) -> Sentence:
    return sentence_from_words(running_text([word.text for word in words]), words)


def _pair(token: str, number: int) -> tuple[str, str]:
    if pair := _TAGGED.fullmatch(token):
        return pair[1], pair[2]
    raise MalformedLine(
        number, f"{token[:30]!r} is not word/tag, as most of the file is. An unknown tag is _."
    )


def _check_line(line: str, number: int) -> None:
    """Almost anything splits at spaces, so what is surely something else must be refused."""
    for name, pattern in _OTHER_FORMATS.items():
        if pattern.search(line):
            raise MalformedLine(
                number,
                f"{line[:30]!r} looks like {name}, but the file does not begin like that. "
                "Keep to one format in a file, and check its first lines.",
            )
    if raw := _RAW_TEXT.search(line):
        excerpt = line[max(raw.start() - 15, 0) :][:30]
        raise MalformedLine(number, f"{excerpt!r} is not cut into words. {_ADVICE}")


def _check_file(rows: Sequence[tuple[int, list[str]]]) -> None:
    runs = [len(run) for _, row in rows for run in _CHINESE_RUN.findall(" ".join(row))]
    if not runs:
        cause = "this file is in no known format, and holds no Chinese"
    elif all(len(row) == 1 for _, row in rows) or sum(runs) > _LONGEST_MEAN_WORD * len(runs):
        cause = "this text is not cut into words"
    elif len(runs) >= _ENOUGH_TO_JUDGE and max(runs) == 1:
        cause = "this text is cut into characters, not words"
    else:
        return
    raise MalformedLine(rows[0][0], f"{cause}. {_ADVICE}")
