"""A sentence a line, as words or as word/tag, parted by spaces."""

import re
from collections.abc import Iterator, Sequence

from keras_zhparse.document import SPACING, Sentence, Word
from keras_zhparse.treebank.iob import are_token_tags, read_token_tags
from keras_zhparse.treebank.sentences import (
    HAN,
    DoubtfulLine,
    MalformedLine,
    running_text,
    sentence_from_words,
)

_UPOS = re.compile("ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|VERB")
# Other tag sets have these two as well, so the rest of the file decides.
_SHARED_TAGS = ("SYM", "X")
_TOKEN = re.compile(f"[^{SPACING}]+")
# Some of GSD's tags are punctuation, and one is the slash itself.
_TAGGED = re.compile(
    r"(.+?)/([A-Za-z][-\w:+=$]*|[BIESM]-\S+|-[A-Z]+-|[!-.:-@\[-`{-~]+|/)", re.ASCII
)

# People's Daily brackets the words of a longer name: [中央/n 电视台/n]nt.
_COMPOUND_MARKS = re.compile(r"(?<!\S)\[(?=[^\s/]\S*/)|(?<=[A-Za-z])\]/?[A-Za-z]+(?!\S)")
_CHINESE_RUN = re.compile(f"{HAN}+")
_RAW_TEXT = re.compile(rf"{HAN}[，。！？；]|[，。！？；]{HAN}|^\s*{HAN}{{16,}}\s*$")
_OTHER_FORMATS = {
    "a row of columns": re.compile(r"\S *\t\s*\S|^\s*\d+ .* _ "),
    "a CoNLL-U comment": re.compile(r"^#\s*(sent_id|text)\s*="),
    "part of a bracketed tree": re.compile(r"\([A-Z][-\w=]* +(\(|[^\s()]+\))"),
    "part of a Sinica tree": re.compile(r"[Hh]ead:\w+:"),
    "an IOB2 row": re.compile(r"^\S+ +[BI]-[A-Z]+\s*$"),
    "word/tag text": re.compile(rf"{HAN}/[A-Za-z]+ +\S*{HAN}/[A-Za-z]+(\s|$)"),
    "JSON": re.compile(r'^\s*\[?\{"'),
    "word_TAG text": re.compile(rf"{HAN}_[A-Za-z]+ +\S*{HAN}_[A-Za-z]+(\s|$)"),
    "text with entity tags": re.compile(rf"{HAN}[/_|,:]?[BI]-[A-Z]{{2,}}(\s|$)"),
    "text with entities marked inside it": re.compile(
        rf"<(\w+)>[^<]*{HAN}[^<]*</\1>|{HAN} ?\](\(|/)?[A-Z]{{2,}}|\{{\{{\w+:|\[@[^#]+#\w+\*\]"
    ),
}
# Any one of these can be text. They are annotation when they follow this share of the Chinese.
_ANNOTATED_SHARE = 0.5
_ANNOTATIONS = {
    "columns of word and tag": re.compile(rf"^\S*{HAN}\S*( +[!-~]+)* +[A-Za-z][!-~]*\s*$"),
    "words with tags joined to them": re.compile(rf"{HAN}[!-/:-@\[-`{{-~]+[A-Za-z]"),
    "words with slashes or bars between them": re.compile(rf"{HAN} *[/|／｜\\]"),
    "characters with their positions": re.compile(rf"{HAN}\d+(\s|$)"),
    "words with a tag after each": re.compile(rf"{HAN} +[A-Za-z]{{1,5}}(?!\S)"),
}
_FEWEST_ANNOTATED = 3
# Chinese words average under two characters, and clauses over six.
_LONGEST_MEAN_WORD = 3.5
_ENOUGH_TO_JUDGE = 100
_FORMS = (
    "Write words with spaces between them (去 北京), as word/tag (去/VERB 北京/PROPN), or with a "
    "token and its IOB2 or BMES tag on each line."
)
_ADVICE = (
    "Name a treebank, an IOB2 file, or text with spaces between its words, and check --encoding."
)


def is_tagged(token: str) -> bool:
    return _TAGGED.fullmatch(_COMPOUND_MARKS.sub("", token)) is not None


def read_segmented(lines: Sequence[str]) -> Iterator[Sentence]:
    rows = list(_rows(lines))
    _check_not_annotated(lines)
    for number, _ in rows:
        _check_line(lines[number - 1], number)
    _check_file(rows)
    for _, forms in rows:
        yield _sentence([Word(index, form, 0, 0) for index, form in enumerate(forms, 1)])


def read_tagged(lines: Sequence[str]) -> Iterator[Sentence | DoubtfulLine]:
    numbered = [
        (number, [_pair(token, number) for token in tokens])
        for number, tokens in _rows([_COMPOUND_MARKS.sub("", line) for line in lines])
    ]
    rows = [row for _, row in numbered]
    if are_token_tags([pair for row in rows for pair in row]):
        yield from read_token_tags(numbered)
        return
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


def _check_not_annotated(lines: Sequence[str]) -> None:
    runs = sum(len(_CHINESE_RUN.findall(line)) for line in lines)
    for name, pattern in _ANNOTATIONS.items():
        counts = [len(pattern.findall(line)) for line in lines]
        if sum(counts) > _ANNOTATED_SHARE * runs and sum(counts) >= min(runs, _FEWEST_ANNOTATED):
            at = next(at for at, count in enumerate(counts) if count)
            raise MalformedLine(at + 1, f"{lines[at][:30]!r} looks like {name}. {_FORMS}")


def _check_line(line: str, number: int) -> None:
    """Almost anything splits at spaces, so what is surely something else must be refused."""
    for name, pattern in _OTHER_FORMATS.items():
        if pattern.search(line):
            raise MalformedLine(
                number,
                f"{line[:30]!r} looks like {name}, but the file as a whole is in no form that can "
                f"be read. Keep to one form in a file. {_FORMS}",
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
