"""Choosing the files of a folder, and the published splits of the Penn Chinese Treebank."""

import re
from pathlib import Path

from keras_zhparse.errors import ZhparseError

PARTS = ("train", "dev", "test")
# First and last file numbers, both included.
SPLITS = {
    "ctb5": {
        "train": [(1, 270), (400, 931), (1001, 1151)],
        "dev": [(301, 325)],
        "test": [(271, 300)],
    },
    "ctb5-constituency": {
        "train": [(1, 270), (440, 1151)],
        "dev": [(301, 325)],
        "test": [(271, 300)],
    },
    "ctb5-dependency": {
        "train": [(1, 815), (1001, 1136)],
        "dev": [(886, 931), (1148, 1151)],
        "test": [(816, 885), (1137, 1147)],
    },
}
_CTB_FILE = re.compile(r"chtb_(\d+)(\.\w+)?(\.gz)?", re.IGNORECASE)
_NOT_DATA = re.compile(r"readme|licen[cs]e", re.IGNORECASE)


def treebank_files(folder: Path, encoding: str, split: str | None, part: str | None) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(name[0] == "." for name in file.relative_to(folder).parts)
    ]
    numbered = _ctb_files(folder, files, encoding)
    if split is None:
        return list(numbered.values()) or [file for file in files if not _NOT_DATA.match(file.name)]
    if split not in SPLITS:
        raise ZhparseError(f"unknown split {split!r}; choose from {', '.join(SPLITS)}")
    if part not in PARTS:
        raise ZhparseError(f"the split {split} needs a part: {', '.join(PARTS)}")
    ranges = SPLITS[split][part]
    chosen = [
        file
        for number, file in numbered.items()
        if any(first <= number <= last for first, last in ranges)
    ]
    if not chosen:
        wanted = ", ".join(f"{first}–{last}" for first, last in ranges)
        raise ZhparseError(
            f"{folder} holds no file of the {part} part of {split}: chtb_N with N in {wanted}. "
            "Name the Penn Chinese Treebank's folder, or leave out --split."
        )
    return chosen


def _ctb_files(folder: Path, files: list[Path], encoding: str) -> dict[int, Path]:
    """The bracketed files by number, in order. Other folders of a release reuse their names."""
    numbers = {file: int(name[1]) for file in files if (name := _CTB_FILE.fullmatch(file.name))}
    # CTB 6 ships every file in two encodings.
    encoded = {"utf8", "utf-8"} if encoding.lower().startswith("utf") else {"gbk", "gb"}
    candidates = list(numbers)
    for preferred in ({"bracketed"}, encoded):
        candidates = [
            file
            for file in candidates
            if preferred & {name.lower() for name in file.relative_to(folder).parts}
        ] or candidates
    numbered: dict[int, Path] = {}
    for file in sorted(candidates, key=numbers.__getitem__):
        if (twin := numbered.setdefault(numbers[file], file)) != file:
            raise ZhparseError(
                f"{twin} and {file} have the same number. Name a folder that holds only one copy."
            )
    return numbered
