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
from keras_zhparse.treebank.sources import PublicTreebank

_SINICA_TREES = "sinica_treebank/parsed"
_SINICA_PART_BY_LAST_DIGIT = {9: "dev.txt", 0: "test.txt"}


def download(corpus: PublicTreebank, folder: Path, mirror: str | None = None) -> list[Path]:
    """Write the corpus into `folder`, but only once all of it has arrived and been checked."""
    folder.mkdir(parents=True, exist_ok=True)
    contents: dict[str, bytes] = {}
    for source in corpus.sources:
        url = f"{mirror.rstrip('/')}/{source.url.rpartition('/')[2]}" if mirror else source.url
        contents |= _files(source.saved_as, fetch(url, source.checksum))
    contents["LICENSE.txt"] = f"{corpus.licence}\n".encode()
    paths = {folder / name: content for name, content in contents.items()}
    for path, content in paths.items():
        if path.exists() and path.read_bytes() != content:
            raise ZhparseError(f"{path} exists with other contents. Move it, or change --out.")
    for path, content in paths.items():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return list(paths)


def fetch(url: str, checksum: str) -> bytes:
    """The file at `url`, which must have the checksum."""
    # pooch would log a scratch path, and advice meant for programmers.
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty())
    with tempfile.TemporaryDirectory() as scratch:
        try:
            path = pooch.retrieve(url, None, "file", scratch, downloader=downloader)
        except OSError as error:
            raise ZhparseError(
                f"cannot download {url}: {error}. Check the connection, or use --mirror."
            ) from None
        content = Path(path).read_bytes()
    if not has_checksum(content, checksum):
        raise ZhparseError(
            f"{url} does not match its recorded hash, so it was not saved. "
            "Try again, or name another source with --mirror."
        )
    return content


def has_checksum(content: bytes, checksum: str) -> bool:
    algorithm, _, digest = checksum.partition(":")
    if algorithm == "git":
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == digest
    return hashlib.new(algorithm, content).hexdigest() == digest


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
