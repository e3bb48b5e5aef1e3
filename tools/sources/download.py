"""Downloading the labelled sets and word lists, and laying them out as a data folder."""

import gzip
import json
import logging
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import replacing
from keras_zhparse.treebank.download import fetch, has_checksum
from sources import converters, dialogues

log = logging.getLogger(__name__)
MANIFEST = Path(__file__).with_name("manifest.json")
_GITHUB = "https://raw.githubusercontent.com"
_ORIGINALS = "originals"
_CONVERTERS: dict[str, Callable[[converters.Files], converters.Lines]] = {
    "aishell-ner": converters.aishell_ner,
    "brands": converters.brands,
    "crosswoz": dialogues.crosswoz,
    "gcdt": converters.gcdt,
    "kdconv": dialogues.kdconv,
    "places": converters.places,
    "xc-translate": converters.xc_translate,
}


class Source(NamedTuple):
    """`files` gives each path in the repository its checksum. `makes` gives each file of the data
    folder a pattern for the paths that it is made from. With no converter, it is a copy."""

    name: str
    repository: str
    commit: str
    licence: str
    credit: str
    makes: dict[str, str]
    files: dict[str, str]


def read_sources() -> list[Source]:
    return [Source(**each) for each in json.loads(MANIFEST.read_bytes())["downloaded"]]


def download_data(folder: Path, mirror: str | None = None) -> None:
    """Add the files that `folder` lacks, and leave those that it has as they are.

    A mirror is an address that serves OWNER/REPOSITORY/COMMIT/PATH, as GitHub does. What has
    arrived is kept in that layout under `folder`/originals, so a second run fetches only the rest.
    """
    for source in read_sources():
        for name, pattern in source.makes.items():
            if (folder / name).exists():
                continue
            log.info("%s: from %s (%s)", name, source.repository, source.licence)
            paths = [path for path in source.files if fnmatchcase(path, pattern)]
            files = {path: _original(source, path, folder, mirror) for path in paths}
            _save(folder / name, _converted(source, files, name))


def _original(source: Source, path: str, folder: Path, mirror: str | None) -> bytes:
    address, checksum = f"{source.repository}/{source.commit}/{path}", source.files[path]
    kept = folder / _ORIGINALS / address
    if not (kept.is_file() and has_checksum(kept.read_bytes(), checksum)):
        _save(kept, fetch(f"{(mirror or _GITHUB).rstrip('/')}/{address}", checksum))
    return kept.read_bytes()


def _converted(source: Source, files: converters.Files, name: str) -> bytes:
    if source.name not in _CONVERTERS:
        [content] = files.values()
        return content
    content = "".join(f"{line}\n" for line in _CONVERTERS[source.name](files)).encode()
    return gzip.compress(content, mtime=0) if name.endswith(".gz") else content


def _save(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise ZhparseError(f"cannot write {path}: {error.strerror}") from None
