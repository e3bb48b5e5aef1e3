"""Fetching a public treebank, checking it and laying out its train, dev and test files."""

import gzip
import hashlib
import io
import logging
import sys
import tempfile
import zipfile
from pathlib import Path

import pooch

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import replacing
from keras_zhparse.treebank.sources import PublicTreebank, Source

_SINICA_TREES = "sinica_treebank/parsed"
_SINICA_PART_BY_LAST_DIGIT = {9: "dev.txt", 0: "test.txt"}


def download(corpus: PublicTreebank, folder: Path, mirror: str | None = None) -> list[Path]:
    """Write the corpus into `folder`, but only once all of it has arrived and been checked."""
    folder.mkdir(parents=True, exist_ok=True)
    contents: dict[str, bytes] = {}
    for source in corpus.sources:
        contents |= _files(source.saved_as, _fetch(source, mirror))
    contents["LICENSE.txt"] = f"{corpus.licence}\n".encode()
    paths = {folder / name: content for name, content in contents.items()}
    for path, content in paths.items():
        if path.exists() and path.read_bytes() != content:
            raise ZhparseError(f"{path} exists with other contents. Move it, or change --out.")
    for path, content in paths.items():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return list(paths)


def _fetch(source: Source, mirror: str | None) -> bytes:
    name = source.url.rpartition("/")[2]
    url = f"{mirror.rstrip('/')}/{name}" if mirror else source.url
    algorithm, _, digest = source.checksum.partition(":")
    # pooch would log a scratch path, and advice meant for programmers.
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty())
    mismatch = ZhparseError(
        f"{url} does not match its recorded hash, so nothing was saved. "
        "Try again, or name another source with --mirror."
    )
    with tempfile.TemporaryDirectory() as scratch:
        try:
            known_hash = None if algorithm == "git" else source.checksum
            content = Path(
                pooch.retrieve(url, known_hash, name, scratch, downloader=downloader)
            ).read_bytes()
        except OSError as error:
            raise ZhparseError(
                f"cannot download {url}: {error}. Check the connection, or use --mirror."
            ) from None
        except ValueError:
            raise mismatch from None
    if algorithm == "git" and _git_blob_id(content) != digest:
        raise mismatch
    return content


def _git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _files(name: str, content: bytes) -> dict[str, bytes]:
    if name.endswith(".zip"):
        return _sinica_parts(content)
    return {name: gzip.compress(content, mtime=0) if name.endswith(".gz") else content}


def _sinica_parts(archive: bytes) -> dict[str, bytes]:
    """Deal the lines out by number, since the sentences grow longer through the file."""
    with zipfile.ZipFile(io.BytesIO(archive)) as members:
        lines = members.read(_SINICA_TREES).splitlines(keepends=True)
    parts: dict[str, list[bytes]] = {"train.txt": [], "dev.txt": [], "test.txt": []}
    for number, line in enumerate(lines, 1):
        parts[_SINICA_PART_BY_LAST_DIGIT.get(number % 10, "train.txt")].append(line)
    return {name: b"".join(part) for name, part in parts.items()}
