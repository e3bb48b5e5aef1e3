"""Reading a file or a folder of any supported format."""

import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from keras_zhparse.document import SPACING, Sentence
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.files import read_lines
from keras_zhparse.treebank.brackets import read_brackets
from keras_zhparse.treebank.conll import read_conll
from keras_zhparse.treebank.folders import treebank_files
from keras_zhparse.treebank.iob import is_iob_row, is_unsure_row, read_iob
from keras_zhparse.treebank.offsets import read_json_lines
from keras_zhparse.treebank.segmented import is_tagged, read_segmented, read_tagged
from keras_zhparse.treebank.sentences import DoubtfulLine, MalformedLine, most
from keras_zhparse.treebank.sinica import read_sinica

# Segmented text may open with a bracket too: ( 1 ), ( 这 是 or (/PU.
_BRACKETS = re.compile(r"\s*\((?!/|\s+(\d|[^\x00-\x7f]|\w\s+\)))")
_MARKUP = re.compile(r"\s*<[!?/A-Za-z]")
_TREE = re.compile(r"\(\s*[A-Z][-\w=]*\s+(\(|[^\s()]+\))")
_JSON = re.compile(r'\s*(\[\s*)?(\{\s*("|$)|\[\s*$)')
_CONLL = re.compile(r"\s*\d+([-.]\d+)?(\t|\s+(\S+\s+){5}(\d+|_)\s+[!-~]+(\s+[!-~]+){0,2}\s*$)")
_SINICA = re.compile(r"\s*(#\d+:\S*\s+)?[^\s():#]+\([^\s():]+:")
_SAMPLE_LINES = 50
_CONLL_COLUMNS = 8

_Reader = Callable[[Sequence[str]], Iterator[Sentence | DoubtfulLine]]


def read_treebank(
    path: str | os.PathLike[str],
    encoding: str = "utf-8",
    split: str | None = None,
    part: str | None = None,
) -> list[Sentence]:
    """Read a file or a folder. Each file's format is recognised by its content: CTB brackets,
    CoNLL-U/X, Sinica trees, IOB2, BMES, JSON lines, segmented text or word/tag text.

    `split` names a division of the Penn Chinese Treebank's files, and `part` its "train", "dev"
    or "test". Without a split, every file is read and `part` has no effect.
    """
    if Path(path).is_dir():
        files = treebank_files(Path(path), encoding, split, part)
        sentences = [sentence for file in files for sentence in _read_file(file, encoding)]
    elif split is not None and Path(path).exists():
        raise ZhparseError(
            f"{path} is a file, but --split {split} chooses among the files of a folder. "
            "Name the treebank's folder, or leave out --split."
        )
    else:
        sentences = _read_file(path, encoding)
    if not sentences:
        place = path if Path(path).is_dir() else f"{path}, line 1"
        raise ZhparseError(f"{place}: no sentences; it is empty or holds only comments and markup")
    return [replace(each, source=str(path)) for each in sentences]


def _read_file(path: str | os.PathLike[str], encoding: str) -> list[Sentence]:
    # Files joined with `cat` keep their byte-order marks.
    lines = [line.removeprefix("\ufeff") for line in read_lines(path, encoding)]
    read = _reader(lines)
    sentences, doubts = [], []
    try:
        for found in read(lines) if read else ():
            if isinstance(found, Sentence):
                sentences.append(found)
            else:
                doubts.append(found)
    except MalformedLine as error:
        raise ZhparseError(f"{path}, {error}") from None
    finally:
        # A doubt may explain the error: a file cut short has heads out of range.
        if doubts:
            number, cause = doubts[0]
            more = f" So too on {len(doubts) - 1} later lines." if doubts[1:] else ""
            warnings.warn(f"{path}, line {number}: {cause}{more}", ZhparseWarning, stacklevel=3)
    labels = frozenset(entity.label for each in sentences for entity in each.entities or ())
    return [replace(each, entity_labels=labels) for each in sentences]


def _reader(lines: Sequence[str]) -> _Reader | None:
    """Most of the opening lines decide, so that a faulty first line is reported as such."""
    content = (
        line for line in lines if line.strip(SPACING)[:1] not in ("", "#") or _SINICA.match(line)
    )
    sample = list(islice(content, _SAMPLE_LINES))
    if not sample:
        return None
    if _JSON.match(sample[0]):
        return read_json_lines
    if most(_CONLL.match(line) and len(line.split()) >= _CONLL_COLUMNS for line in sample):
        return read_conll
    if most(is_iob_row(line) for line in sample if not is_unsure_row(line)):
        return read_iob
    # Text may open with an angle bracket too: <红楼梦> or <br>.
    if _MARKUP.match(sample[0]) and (
        sample[0].rstrip()[-1] == ">" or any(map(_TREE.search, lines))
    ):
        return read_brackets
    for opening, read in ((_BRACKETS, read_brackets), (_CONLL, read_conll), (_SINICA, read_sinica)):
        if opening.match(sample[0]):
            return read
    if most(is_tagged(token) for line in sample for token in line.split()):
        return read_tagged
    return read_segmented
