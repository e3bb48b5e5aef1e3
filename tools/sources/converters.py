"""From a source's own files, by their paths, to the lines of one file of the data folder."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

Files = dict[str, bytes]
Lines = Iterator[str]
Span = tuple[int, int, str]

_AISHELL_LABELS = {"[": "PER", "(": "LOC", "<": "ORG"}
_AISHELL_PIECE = re.compile(r"([\[(<]?)([^\[\]()<>]+)")
_NAME_KEYS = ("brand", "operator")
_CHINESE_NAME_KEY = re.compile(r"(brand|name|operator):zh(-Han[st])?")
_CHINESE = re.compile("[一-鿿]")


def record(identifier: str, text: str, spans: list[Span], **more: object) -> str:
    """Offsets count code points. `partial` says that a mention may be left unmarked."""
    fields = {"id": identifier, "text": text, "entities": spans}
    return json.dumps(fields | more, ensure_ascii=False)


def _lines(files: Files) -> Lines:
    for content in files.values():
        yield from filter(None, map(str.strip, content.decode("utf-8-sig").split("\n")))


def gcdt(files: Files) -> Lines:
    return (line.replace("-LSB-", "[").replace("-RSB-", "]") for line in _lines(files))


def aishell_ner(files: Files) -> Lines:
    for identifier, marked in map(str.split, _lines(files)):
        text, spans = "", []
        for bracket, piece in _AISHELL_PIECE.findall(marked):
            if bracket:
                spans.append((len(text), len(text) + len(piece), _AISHELL_LABELS[bracket]))
            text += piece
        yield record(identifier, text, spans)


def xc_translate(files: Files) -> Lines:
    """The translations that hold their mention just once, and no translator's brackets."""
    seen = set()
    for question in map(json.loads, _lines(files)):
        types = question["entity_types"]
        for target in question["targets"]:
            text, mention = target["translation"].strip(), target["mention"].strip()
            if text.count(mention) == 1 and "[" not in text and text not in seen:
                seen.add(text)
                span = (text.index(mention), text.index(mention) + len(mention), types[-1])
                yield record(question["id"], text, [span], types=types, partial=True)


def places(files: Files) -> Lines:
    for path, content in files.items():
        for row in csv.DictReader(content.decode().splitlines()):
            yield f"{PurePosixPath(path).stem}\t{row['code']}\t{row['name']}"


def brands(files: Files) -> Lines:
    """A name is Chinese by its tag or its region, as Japanese ones use the same characters."""
    rows = set()
    for category in map(json.loads, files.values()):
        for item in (each for each in category["items"] if "templateSource" not in each):
            regions = set(map(str, item["locationSet"]["include"]))
            is_local = regions & {"cn", "hk", "mo", "tw"} and "jp" not in regions
            for key, name in item["tags"].items():
                is_chinese = _CHINESE_NAME_KEY.fullmatch(key) or (is_local and key in _NAME_KEYS)
                if is_chinese and _CHINESE.search(name):
                    rows.add((name, category["properties"]["path"]))
    return map("\t".join, sorted(rows))
