"""The entity corpora, in the project's labels: its own marked sentences, and the public ones."""

import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from keras_zhparse.files import read_lines
from recipe.names import FOLDER
from recipe.rows import ENTITY_LABELS

Marked = tuple[str, list[tuple[int, int, str]]]
_MARK = re.compile(r"\{(\w+) ([^{}]+)\}")
_DEV_EVERY = 20
_WORKS = ("Movie", "Book", "Book series", "TV series", "Musical work", "Artwork")
# What each corpus's labels become, and the labels of which it marks every mention. AISHELL-NER
# also marks places inside words, so its places are left unknown.
PUBLIC: dict[str, tuple[dict[str, str], tuple[str, ...]]] = {
    "aishell-ner": ({"PER": "PER", "ORG": "ORG"}, ("PER", "ORG")),
    "xc-translate": (dict.fromkeys(_WORKS, "WORK") | {"Person": "PER", "Landmark": "LOC"}, ()),
    "kdconv": ({"ATTRACTION": "LOC"} | {label: label for label in ("PER", "ORG", "WORK")}, ()),
    "crosswoz": ({"HOTEL": "ORG", "RESTAURANT": "ORG", "ATTRACTION": "LOC", "STATION": "LOC"}, ()),
}


def read_marked(line: str) -> Marked:
    """From a line such as `{PER 小李}到了`."""
    text, spans, done = "", [], 0
    for match in _MARK.finditer(line):
        text += line[done : match.start()]
        spans.append((len(text), len(text) + len(match[2]), match[1]))
        text, done = text + match[2], match.end()
    text += line[done:]
    if re.search("[{}]", text) or any(label not in ENTITY_LABELS for *_, label in spans):
        raise ValueError(f"expected marks such as {{PER 小李}} in {line}")
    return text, spans


def own_marked(dev: bool) -> list[Marked]:
    lines = (line for path in sorted(FOLDER.glob("marked-*.txt")) for line in read_lines(path))
    marked = dict(map(read_marked, filter(None, lines))).items()
    return [each for each in marked if is_dev(each[0]) == dev]


def is_dev(text: str) -> bool:
    return zlib.crc32(text.encode()) % _DEV_EVERY == 0


def public_marked(data: Path, name: str) -> Iterator[Marked]:
    """A sentence with no mark is of use only from a corpus that leaves none out."""
    labels, complete = PUBLIC[name]
    for record in map(json.loads, read_lines(data / "entities" / f"{name}.jsonl.gz")):
        text = record["text"]
        spans = [(a, b, labels[label]) for a, b, label in record["entities"] if label in labels]
        if (spans or complete) and text.count("《") == text.count("》"):
            yield text, spans
