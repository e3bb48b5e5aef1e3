"""Numbered version folders, each of which appears whole and readable."""

import stat
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

from keras_zhparse.errors import ZhparseWarning

_READ, _ENTER = 0o444, 0o111


def add_version(out: Path, write: Callable[[Path], None]) -> Path:
    """Have `write` fill a folder, which then takes the next free number under `out`."""
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    if is_new:
        _let_all_read(out)
    elif ~out.stat().st_mode & (stat.S_IROTH | stat.S_IXOTH):
        warnings.warn(
            f"a server that runs as another user cannot read {out}; if yours does, as the Docker "
            "image's does, run `chmod a+rx` on that folder",
            ZhparseWarning,
            stacklevel=2,
        )
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as scratch:
        written = Path(scratch, "model")
        written.mkdir()
        write(written)
        for path in (written, *written.rglob("*")):
            _let_all_read(path)
        return _number(written, out)


def _let_all_read(path: Path) -> None:
    path.chmod(path.stat().st_mode | _READ | (_ENTER if path.is_dir() else 0))


def _number(written: Path, out: Path) -> Path:
    """Renaming onto a folder that has files fails, so of two rivals one gets the next number."""
    while True:
        versions = [int(path.name) for path in out.iterdir() if path.name.isdecimal()]
        folder = out / str(max(versions, default=0) + 1)
        try:
            return written.rename(folder)
        except OSError:
            if not folder.exists():
                raise
