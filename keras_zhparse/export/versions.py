"""Numbered version folders, each of which appears whole."""

import tempfile
from collections.abc import Callable
from pathlib import Path


def add_version(out: Path, write: Callable[[Path], None]) -> Path:
    """Have `write` fill a folder, which then takes the next free number under `out`."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as scratch:
        written = Path(scratch, "model")  # unlike the scratch folder, it follows the umask
        written.mkdir()
        write(written)
        return _number(written, out)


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
