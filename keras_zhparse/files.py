"""Reading text files, and replacing files and folders whole."""

import codecs
import gzip
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from keras_zhparse.errors import ZhparseError

STANDARD_INPUT = "-"
SURROGATE = re.compile("[\ud800-\udfff]")
_SAVE_AS_UTF8 = "Save the file as UTF-8, in an editor or with `iconv -f gb18030 -t utf-8`."
_NAME_THE_ENCODING = (
    "Name the file's encoding, such as --encoding gb18030, --encoding big5 or --encoding utf-16."
)


def read_lines(
    path: str | os.PathLike[str], encoding: str | None = None, *, remedy: str | None = None
) -> Iterator[str]:
    """Yield lines without their endings or a byte-order mark. `.gz` files are unpacked.

    Give `encoding` only where --encoding sets it; with none, the file must be UTF-8. `remedy`
    replaces the advice for a file that cannot be decoded.
    """
    remedy = remedy or (_SAVE_AS_UTF8 if encoding is None else _NAME_THE_ENCODING)
    encoding = "utf-8" if encoding is None else encoding
    name = "standard input" if path == STANDARD_INPUT else str(path)
    number = 0
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        # Escaping bad bytes, not raising on them, lets the message name their line.
        with io.TextIOWrapper(_open_bytes(path), codec, errors="surrogateescape") as stream:
            for line in stream:
                if SURROGATE.search(line):
                    raise UnicodeError
                number += 1
                yield line.removesuffix("\n")
    except UnicodeError:
        raise ZhparseError(f"{name}, line {number + 1}: not valid {encoding}. {remedy}") from None
    except LookupError:
        raise ZhparseError(f"unknown encoding {encoding!r}; try utf-8, gb18030 or big5") from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ZhparseError(f"cannot read {name}: {reason}") from None


def require_files(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse a mistyped name before any long work starts."""
    for path in paths:
        if path != STANDARD_INPUT and (Path(path).is_dir() or not Path(path).exists()):
            reason = "it is a folder" if Path(path).is_dir() else "no such file"
            raise ZhparseError(f"cannot read {path}: {reason}")


def _open_bytes(path: str | os.PathLike[str]) -> IO[bytes]:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if Path(path).suffix == ".gz":
        return gzip.open(path)  # type: ignore[return-value]
    return Path(path).open("rb")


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
