"""Reading a file or a folder of any supported format."""

import os
import re
from pathlib import Path

from keras_zhparse.document import Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.treebank.brackets import read_brackets
from keras_zhparse.treebank.conll import read_conll
from keras_zhparse.treebank.folders import treebank_files
from keras_zhparse.treebank.sentences import MalformedLine
from keras_zhparse.treebank.sinica import read_sinica

_READER_BY_OPENING = (
    (re.compile(r"\s*[(<]"), read_brackets),
    (re.compile(r"\s*\d+([-.]\d+)?\s"), read_conll),
    (re.compile(r"\s*(#\d+:\S*\s+)?[^\s():#]+\([^\s():]+:"), read_sinica),
)


def read_treebank(
    path: str | os.PathLike[str],
    encoding: str = "utf-8",
    split: str | None = None,
    part: str | None = None,
) -> list[Sentence]:
    """Read CTB brackets, CoNLL-U/X or Sinica trees from a file or a folder.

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
    return sentences


def _read_file(path: str | os.PathLike[str], encoding: str) -> list[Sentence]:
    # Files joined with `cat` keep their byte-order marks.
    lines = [line.removeprefix("\ufeff") for line in read_lines(path, encoding)]
    try:
        for number, line in enumerate(lines, 1):
            for opening, read in _READER_BY_OPENING:
                if opening.match(line):
                    return list(read(lines))
            if line.strip() and not line.lstrip().startswith("#"):
                raise MalformedLine(
                    number,
                    f"{line[:30]!r} begins no bracketed tree, CoNLL row or Sinica tree. "
                    "Name a treebank in one of those formats, and check --encoding.",
                )
    except MalformedLine as error:
        raise ZhparseError(f"{path}, {error}") from None
    return []
