"""Frozen graphs in the user's cache folder. Whatever goes wrong with it only costs time."""

import json
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs

FOLDER_VARIABLE = "ZHPARSE_CACHE"
_OFF = ("", "0", "off")
_MOST_BYTES = 500 << 20
# The folder may be any that the user names, so only files named like these are ever removed.
_OWN_FILE = re.compile(r"[0-9a-f]{64}\.graph(\.\w+\.partial)?")


class Frozen(NamedTuple):
    graph: bytes  # an optimised GraphDef
    weights: list[np.ndarray]  # for the last of the feeds
    feeds: list[str]
    fetches: dict[str, str]  # by the names of Columns
    tasks: list[str]
    tag_names: list[str]


def read(key: str) -> Frozen | None:
    """Only JSON and arrays are read, and the archive's checksums cover them all."""
    try:
        # A graph is a program, so another user's is never run.
        if (path := _path(key)) is None or path.stat().st_uid != os.geteuid():
            return None
        with np.load(path, allow_pickle=False) as stored:
            about = json.loads(stored["about"].tobytes())
            if about.pop("key") != key:
                return None
            weights = [stored[f"arr_{number}"] for number in range(about.pop("weights"))]
            frozen = Frozen(stored["graph"].tobytes(), weights, **about)
    except Exception:  # a damaged archive can fail in zipfile, zlib, NumPy or its header's parser
        return None
    with suppress(OSError):
        path.touch()  # the least recently used go first
    return frozen


def write(key: str, frozen: Frozen) -> None:
    size = len(frozen.graph) + sum(weight.nbytes for weight in frozen.weights)
    about = frozen._asdict() | {"key": key, "weights": len(frozen.weights)}
    del about["graph"]
    parts = {"graph": frozen.graph, "about": json.dumps(about).encode()}
    with suppress(OSError, RuntimeError):  # the second, where a user has no home
        if size > _MOST_BYTES or (path := _path(key)) is None:
            return
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_room(path.parent, size)
        handle, scratch = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
        try:
            with os.fdopen(handle, "wb") as stream:
                arrays = {name: np.frombuffer(part, np.uint8) for name, part in parts.items()}
                np.savez(stream, *frozen.weights, allow_pickle=False, **arrays)
            Path(scratch).replace(path)  # so that another process reads all of it or none
        finally:
            Path(scratch).unlink(missing_ok=True)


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
