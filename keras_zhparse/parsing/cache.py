"""Frozen graphs in the user's cache folder. Whatever goes wrong with it only costs time."""

import dataclasses
import hashlib
import json
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs

from keras_zhparse.parsing.graphs import Traits
from keras_zhparse.tasks.labels import Labels

FOLDER_VARIABLE = "ZHPARSE_CACHE"
_OFF = ("", "0", "off")
_DIGEST_SIZE = 32
_MOST_BYTES = 500 << 20
# The folder may be any that the user names, so only files named like these are ever removed.
_OWN_FILE = re.compile(r"[0-9a-f]{64}\.graph(\.\w+\.partial)?")


class Frozen(NamedTuple):
    graph: bytes  # an optimised GraphDef
    weights: list[np.ndarray]  # for the last of the feeds
    feeds: list[str]
    fetches: dict[str, str]  # by the names of Columns
    traits: Traits


def read(key: str) -> Frozen | None:
    """Only JSON and arrays are read, and only if the file starts with the digest of its rest."""
    try:
        # A graph is a program, so another user's is never run.
        if (path := _path(key)) is None or path.stat().st_uid != os.geteuid():
            return None
        with path.open("rb") as stream:
            if stream.read(_DIGEST_SIZE) != _digest_of_rest(stream):
                return None
            with np.load(stream, allow_pickle=False) as stored:
                about = json.loads(stored["about"].tobytes())
                if about.pop("key") != key:
                    return None
                weights = [stored[f"arr_{number}"] for number in range(about.pop("weights"))]
                tasks, words, labels = about.pop("traits")
                traits = Traits(tuple(tasks), words, Labels.from_dict(labels))
                frozen = Frozen(stored["graph"].tobytes(), weights, traits=traits, **about)
    except (OSError, RuntimeError):  # the second, where a user has no home
        return None
    with suppress(OSError):
        path.touch()  # the least recently used go first
    return frozen


def write(key: str, frozen: Frozen) -> None:
    size = len(frozen.graph) + sum(weight.nbytes for weight in frozen.weights)
    about = frozen._asdict() | {"key": key, "weights": len(frozen.weights)}
    del about["graph"]
    parts = {"graph": frozen.graph, "about": json.dumps(about, default=dataclasses.asdict).encode()}
    with suppress(OSError, RuntimeError):  # the second, where a user has no home
        if size > _MOST_BYTES or (path := _path(key)) is None:
            return
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_room(path.parent, size)
        handle, scratch = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
        try:
            with os.fdopen(handle, "w+b") as stream:
                stream.write(bytes(_DIGEST_SIZE))
                arrays = {name: np.frombuffer(part, np.uint8) for name, part in parts.items()}
                np.savez(stream, *frozen.weights, allow_pickle=False, **arrays)
                digest = _digest_of_rest(stream)
                stream.seek(0)
                stream.write(digest)
            Path(scratch).replace(path)  # so that another process reads all of it or none
        finally:
            Path(scratch).unlink(missing_ok=True)


def _digest_of_rest(stream: Any) -> bytes:
    """It leaves the stream where the rest starts."""
    stream.seek(_DIGEST_SIZE)
    digest = hashlib.file_digest(stream, "sha256").digest()
    stream.seek(_DIGEST_SIZE)
    return digest


def _path(key: str) -> Path | None:
    chosen = os.environ.get(FOLDER_VARIABLE)
    if chosen is None:
        return platformdirs.user_cache_path("keras_zhparse") / "graphs" / f"{key}.graph"
    return None if chosen.lower() in _OFF else Path(chosen).expanduser() / f"{key}.graph"


def _make_room(folder: Path, needed: int) -> None:
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):  # another process is making room too
            if _OWN_FILE.fullmatch(path.name):
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
    for _, size, path in sorted(files, reverse=True):
        needed += size
        if needed > _MOST_BYTES:
            path.unlink(missing_ok=True)
