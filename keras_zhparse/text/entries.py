"""The lines of a user dictionary: jieba's, HanLP's and LAC's forms, and rows of a spreadsheet."""

import csv
import os
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable
from pathlib import Path

from keras_zhparse.document import SPACING
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.files import SURROGATE, read_lines
from keras_zhparse.text.limits import DICTIONARY_WORD_LIMIT

DictionarySource = str | os.PathLike[str] | Iterable[str]
DELETED = None  # in place of a tag: the entry says that this is no word
Tag = str | None

_FIELD = re.compile(f"[^{re.escape(SPACING)}]+")
_DELIMITER = re.compile("[,;，；]")
_QUOTED = re.compile('"([^"]|"")+"')
_FREQUENCY = re.compile(r"[+-]?\d+([.,]\d+)*([eE][+-]?\d+)?")
_ZERO = re.compile(r"[+-]?0+([.,]0+)?([eE][+-]?\d+)?")
_SLASHED = re.compile(r"(.*[^/])/([A-Za-z][A-Za-z_-]*)")
# Of the tags of jieba and LAC, those that seldom end a word such as km/h.
_PEERS_TAG = re.compile("n(r|s|t|z|x|w)?|vn?|eng")
_TAG = re.compile(r"(?!.*[,;\"])[!-~]+")
# The fields after a word, as F for a frequency and T for a tag. HanLP lists several tags.
_LAYOUT = re.compile("F?T?|(TF)+")
_LATIN_END = re.compile(r"[A-Za-z]\d*$")
_LIKE_A_NAME = re.compile(r"[A-Z][a-z]{2,}|[A-Za-z]+\d\d\w*|[a-z]{6,}")
_WORD_HEADINGS = {"word", "words", "term", "词", "词语", "词条", "词汇", "詞", "詞語", "詞條"}
_FREQUENCY_HEADING = re.compile("freq|count|weight|[频頻]|权重|權重", re.IGNORECASE)
_LAST_LINE_OF_HEADINGS = 5

_ABOVE_HEADINGS = "these are the table's headings; skipped the lines above them"
_SPACED = (
    "a word cannot hold a space; skipped {} such entries. An entity can, if a tab or a comma and "
    "its label follow it"
)
_MAYBE_SPACED = (
    "this looks like a name with a space, which a word cannot hold. What follows the space was "
    "read as a frequency or a tag, in {} such entries"
)
_COMMAS = "every word holds a comma. If this is a table, give the file a name that ends in .csv"


def read_entries(
    source: DictionarySource, tag_names: Collection[str], labels: Collection[str] = ()
) -> dict[str, Tag]:
    """Each word's tag, or "", or DELETED. Only an entry with one of the entity `labels` may hold
    spaces. Whatever is skipped or in doubt gets one warning for its kind."""
    tag_names = {*tag_names, *labels}
    is_file = isinstance(source, str | os.PathLike)
    place = f"{source}, line" if is_file else "user_dict, entry"
    lines = list(read_lines(source) if isinstance(source, str | os.PathLike) else source)
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str) or SURROGATE.search(line):
            raise ZhparseError(f"{place} {number}: expected text such as '云杉岭 PROPN'")
    named_csv = is_file and ".csv" in Path(str(source).lower()).suffixes
    delimiter = _table_delimiter(lines, named_csv, labels)

    entries: dict[str, Tag] = {}
    doubts: dict[str, list[int]] = {}
    word_column, counters = None, []
    for number, line in enumerate(lines, 1):
        cells = _cells(line, delimiter) if delimiter else _tabbed_name(line, labels) or _row(line)
        may_head = delimiter and word_column is None and number <= _LAST_LINE_OF_HEADINGS
        if may_head and (headed := _word_column(cells, tag_names)) is not None:
            doubts = {_ABOVE_HEADINGS: [number]} if entries else {}
            word_column, entries = headed, {}
            # A number before the word may only count rows, from 0.
            counters = [at for at in range(headed) if not _FREQUENCY_HEADING.search(cells[at])]
            continue
        if word_column is not None and not any(cells[word_column : word_column + 1]):
            continue  # a row with no word, whose other cells must not pass for one
        if word_column:
            cells = [
                "" if at in counters and cell.isdigit() else cell for at, cell in enumerate(cells)
            ]
            cells.insert(0, cells.pop(word_column))
        if not (fields := list(filter(None, cells)) if cells else _FIELD.findall(line)):
            continue
        word, tag, doubt = (_read_row if cells else _read_fields)(fields, tag_names, labels)
        if len(word) > DICTIONARY_WORD_LIMIT:
            raise ZhparseError(
                f"{place} {number}: a word of {len(word)} characters is past the limit of "
                f"{DICTIONARY_WORD_LIMIT}. Put one word on each line."
            )
        if doubt:
            doubts.setdefault(doubt, []).append(number)
        if word:
            entries[word] = tag
    if not delimiter and len(entries) > 1 and all("," in word for word in entries):
        doubts[_COMMAS] = [1]
    for doubt, numbers in doubts.items():
        message = f"{place} {numbers[0]}: {doubt.format(len(numbers))}"
        warnings.warn(message, ZhparseWarning, stacklevel=3)
    return entries


def _read_fields(
    fields: list[str], tag_names: Collection[str], labels: Collection[str]
) -> tuple[str, Tag, str]:
    """The word, its tag, and any doubt about them."""
    word, *rest = fields
    layout = _layout(rest)
    tag = rest[layout.index("T")] if "T" in layout else ""
    named = tag not in tag_names and _LIKE_A_NAME.fullmatch(tag)
    if not _LAYOUT.fullmatch(layout) or (named and layout.startswith("TF")):
        return "", "", _SPACED
    if named or (layout == "F" and _LATIN_END.search(word)):
        return word, "", _MAYBE_SPACED
    model_number = layout == "FT" and tag in labels and tag.isupper() and _LATIN_END.search(word)
    return *_entry(word, tag, rest, tag_names), _MAYBE_SPACED if model_number else ""


def _read_row(
    cells: list[str], tag_names: Collection[str], labels: Collection[str]
) -> tuple[str, Tag, str]:
    """Cells that are neither a frequency nor a tag, such as notes, are passed over."""
    word, *rest = cells[1:] if _layout(cells[:2]) == "F?" else cells  # after a row's number
    rest = [unicodedata.normalize("NFKC", cell) for cell in rest]
    tags = [cell for cell in rest if _layout([cell]) == "T"]
    tag = min(tags, key=lambda tag: (tag not in labels, tag not in tag_names), default="")
    if not _FIELD.fullmatch(word) and tag not in labels:
        return "", "", _SPACED
    return *_entry(" ".join(_FIELD.findall(word)), tag, rest, tag_names), ""


def _entry(word: str, tag: str, rest: list[str], tag_names: Collection[str]) -> tuple[str, Tag]:
    """Reads LAC's word/tag, and jieba's frequency of 0."""
    if not tag and "/" in word and (slashed := _SLASHED.fullmatch(word)):
        stem, end = slashed.groups()
        # In Latin words a slash is common, so what follows must clearly be a tag: TCP/IP, DVD/CD.
        if not stem.isascii() or _PEERS_TAG.fullmatch(end) or (end in tag_names and len(end) > 2):
            word, tag = stem, end
    frequency = next(filter(_FREQUENCY.fullmatch, rest), "")
    return word, DELETED if _ZERO.fullmatch(frequency) else tag


def _tabbed_name(line: str, labels: Collection[str]) -> list[str]:
    """The cells of a line in which a tab parts a name with spaces from its label."""
    if "\t" not in line:
        return []
    cells = _cells(line.strip(SPACING), "\t")
    label = next((cell for cell in cells[1:] if cell in labels), None)
    if label is None or not (rest := _FIELD.findall(cells[0])[1:]):
        return []
    return [] if label.islower() and _layout(rest) == "F" else cells  # jieba's word, 5 and nr


def _layout(fields: Iterable[str]) -> str:
    return "".join(
        "F" if _FREQUENCY.fullmatch(each) else "T" if _TAG.fullmatch(each) else "?"
        for each in fields
    )


def _table_delimiter(lines: list[str], named_csv: bool, labels: Collection[str]) -> str | None:
    """What parts the cells, if the whole file is a table."""
    sample = [line for line in lines[:1000] if _FIELD.search(line)]
    for delimiter in ",;\t":
        rows = [line for line in sample if delimiter in line]
        if not named_csv:
            rows = [
                line
                for line in rows
                if delimiter != "\t" and _is_row(_cells(line, delimiter), labels)
            ]
        if len(rows) > max(len(sample) / 2, not named_csv):
            return delimiter
    return None


def _is_row(cells: list[str], labels: Collection[str]) -> bool:
    """A word may itself hold a comma, so a frequency or a tag must show that it parts cells."""
    if len(cells) < 2 or _FREQUENCY.fullmatch(cells[0]):
        return False
    if not _FIELD.fullmatch(cells[0]):
        return any(cell in labels for cell in cells[1:])
    return not cells[1] or _layout(cells[1:2]) != "?"


def _row(line: str) -> list[str]:
    """The cells of a line that can only be a table's row, in a file that is no table."""
    fields = _FIELD.findall(line)
    if not fields or _FREQUENCY.fullmatch(fields[0]):
        return []
    quoted = fields[0].startswith('"') and line.count('"') > 1
    if not quoted and not _DELIMITER.search(line):
        return []
    if not quoted and not _DELIMITER.search(fields[0]) and "?" not in _layout(fields[1:]):
        return []
    if quoted and _QUOTED.fullmatch(line.strip(SPACING)):
        return _cells(line, ",")
    for delimiter in ",;，；" + "\t " * quoted:
        cells = _cells(line, delimiter)
        if len(cells) > 1 and cells[0] and "?" not in _layout(filter(None, cells[1:])):
            return cells
    return []


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # a line break or a huge cell, which the checks on words then report
        cells = [line]
    return [cell.strip(SPACING) for cell in cells]


def _word_column(cells: list[str], tag_names: Collection[str]) -> int | None:
    """Where the words stand, if these cells are a table's headings."""
    if len(list(filter(None, cells))) < 2 or "F" in _layout(cells) or set(cells) & set(tag_names):
        return None
    return next((at for at, cell in enumerate(cells) if cell.lower() in _WORD_HEADINGS), None)
