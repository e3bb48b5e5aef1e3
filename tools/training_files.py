"""The shipped models' training files, made from the public data."""

import re
from pathlib import Path

from own_trees import FOLDER, write_treebank
from select_text import ENCYCLOPEDIA, select_sentences

from keras_zhparse.document import without_spacing
from keras_zhparse.files import read_lines
from keras_zhparse.treebank import read_treebank

_DATE = re.compile(r"(?<!\S)([0-9０-９〇一二三四五六七八九十]+)(年代|世纪|[年月日号时点分])(?!\S)")
_CEDICT_ENTRY = re.compile(r"(\S+) (\S+) \[(.)")
_CHINESE_WORD = re.compile("[一-鿿]{2,4}")
_THUOCL_NAMES = ("diming", "lishimingren")
# One in so many sentences of other genres is labelled in treebank words, the rest in common ones.
_TREEBANK_EVERY = 8


def write_training_files(data: Path, work: Path, characters: int) -> None:
    write_treebank(data / "text", work / "own-train.conllu", work / "own-dev.conllu")
    for part in ("train", "dev"):  # GCDT keeps a date's number with its unit, and GSD does not
        lines = read_lines(data / "gcdt" / f"{part}.txt")
        _write(work / f"gcdt-{part}.txt", [_DATE.sub(r"\1 \2", line) for line in lines])
    # Sentences with words alone cost the teacher as much as trees do.
    _write(work / "gcdt-part.txt", list(read_lines(work / "gcdt-train.txt"))[3::4])
    for number, words in enumerate(_word_lists(data / "lexicons")):
        _write(work / f"words-{number}.txt", sorted(set(filter(_CHINESE_WORD.fullmatch, words))))
    raw: dict[str, list[str]] = {"treebank": [], "common": []}
    for number, (source, sentence) in enumerate(select_sentences(data / "text", characters)):
        as_treebank = source in ENCYCLOPEDIA or number % _TREEBANK_EVERY == 0
        raw["treebank" if as_treebank else "common"].append(sentence)
    raw["common"] += (
        line for path in sorted(FOLDER.glob("raw-*.txt")) for line in read_lines(path)
    )
    held_out = {without_spacing(each.text) for each in read_treebank(work / "own-dev.conllu")}
    for standard, sentences in raw.items():
        kept = [each for each in sentences if without_spacing(each) not in held_out]
        _write(work / f"raw-{standard}.txt", kept)


def _word_lists(folder: Path) -> list[list[str]]:
    """Words, names, terms, and further names. CC-CEDICT gives a name's pinyin a capital."""
    lists: list[list[str]] = [[], [], [], []]
    for line in read_lines(folder / "cc-cedict.txt.gz"):
        if entry := _CEDICT_ENTRY.match(line):
            lists[entry[3].isupper()] += entry[1], entry[2]
    for path in sorted((folder / "thuocl").glob("THUOCL_*.txt")):
        words = [fields[0] for line in read_lines(path) if (fields := line.split())]
        lists[2 + path.stem.endswith(_THUOCL_NAMES)] += words
    return lists


def _write(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
