"""Reading and writing text files, and replacing files and folders whole."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import shutil
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from keras_zhparse.errors import ZhparseError

STANDARD_INPUT = STANDARD_OUTPUT = "-"
SURROGATE = re.compile("[\ud800-\udfff]")
_SAVE_AS_UTF8 = "Save the file as UTF-8, in an editor or with `iconv -f gb18030 -t utf-8`."
_NAME_THE_ENCODING = (
    "Name the file's encoding, such as --encoding gb18030, --encoding big5 or --encoding utf-16."
)
_COMPRESSIONS: dict[str, Callable[[IO[bytes], Any], Any]] = {
    # With no name or time in its header, the same text gives the same file.
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, 6, stream, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_MOST_LINKS = 40


def read_lines(
    path: str | os.PathLike[str], encoding: str | None = None, *, remedy: str | None = None
) -> Iterator[str]:
    """Yield lines without their endings or a byte-order mark. Compressed files are unpacked.

    Give `encoding` only where --encoding sets it; with none, the file must be UTF-8. `remedy`
    replaces the advice for a file that cannot be decoded.
    """
    remedy = remedy or (_SAVE_AS_UTF8 if encoding is None else _NAME_THE_ENCODING)
    encoding = "utf-8" if encoding is None else encoding
    name = input_name(path)
    number = 0
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        # Escaping bad bytes, not raising on them, lets the message name their line.
        with (
            _open_bytes(path) as raw,
            io.TextIOWrapper(_coded(raw, path, "rb"), codec, errors="surrogateescape") as stream,
        ):
            for line in stream:
                if SURROGATE.search(line):
                    raise UnicodeError
                number += 1
                yield line.removesuffix("\n")
    except UnicodeError:
        raise ZhparseError(f"{name}, line {number + 1}: not valid {encoding}. {remedy}") from None
    except LookupError:
        raise ZhparseError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ZhparseError(f"cannot read {name}: {reason}") from None


def input_name(path: str | os.PathLike[str]) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def require_files(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse a mistyped name before any long work starts."""
    for path in paths:
        if path != STANDARD_INPUT and (Path(path).is_dir() or not Path(path).exists()):
            reason = "it is a folder" if Path(path).is_dir() else "no such file"
            raise ZhparseError(f"cannot read {path}: {reason}")


def regular_file(path: str | os.PathLike[str], standard: IO[Any]) -> tuple[int, int] | None:
    """What tells a file from all others, under any name. None for a pipe, a device or no file.

    `standard` is the stream that "-" stands for.
    """
    try:
        status = os.fstat(standard.fileno()) if path == STANDARD_INPUT else Path(path).stat()
    except (OSError, AttributeError):  # a closed standard stream is None
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def protect_inputs(
    inputs: Iterable[str | os.PathLike[str]], output: str | os.PathLike[str]
) -> None:
    """Refuse an output that is one of the inputs, also through a link or a redirection."""
    written = regular_file(output, sys.stdout)
    for path in inputs:
        if written and regular_file(path, sys.stdin) == written:
            name = "standard output" if output == STANDARD_OUTPUT else output
            raise ZhparseError(
                f"cannot write {name}: it is the same file as an input ({input_name(path)}). "
                "Write to another file."
            )


def _open_bytes(path: str | os.PathLike[str]) -> IO[bytes]:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(path).open("rb")


def _coded(stream: IO[bytes], path: str | os.PathLike[str], mode: str) -> IO[bytes]:
    compression = _COMPRESSIONS.get(Path(path).suffix)
    return compression(stream, mode) if compression else stream


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """UTF-8, compressed if the name says so. A file is replaced only if the block succeeds;
    "-", /dev/stdout and their like are written from where they stand."""
    if path == STANDARD_OUTPUT:
        yield sys.stdout
        return
    with ExitStack() as stack:
        try:
            descriptor = _descriptor_named(Path(path))
            if descriptor is None:
                raw = stack.enter_context(stack.enter_context(replacing(Path(path))).open("wb"))
            else:
                raw = stack.enter_context(open(descriptor, "wb", closefd=False))
        except OSError as error:
            raise ZhparseError(f"cannot write {path}: {error.strerror}") from None
        yield stack.enter_context(io.TextIOWrapper(_coded(raw, path, "wb"), "utf-8", newline="\n"))


def _descriptor_named(path: Path) -> int | None:
    """Opening such a name afresh would lose the `>>` that the shell opened it with."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    raise ZhparseError(f"cannot write {path}: its links form a loop")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds.

    The scratch may become a file, or a folder if `path` does not exist yet.
    """
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a device or a pipe has no contents to protect
        return
    if path.is_dir() or not path.resolve().parent.is_dir():
        reason = "it is a folder" if path.is_dir() else f"the folder {path.parent} does not exist"
        raise ZhparseError(f"cannot write {path}: {reason}")
    path = path.resolve()
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        if path.is_file():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)
