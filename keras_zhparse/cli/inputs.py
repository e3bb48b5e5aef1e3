"""What `parse` reads: texts, JSON Lines records, and input that comes with pauses."""

import json
import queue
import threading
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.parsing.base import checked_text
from keras_zhparse.results.verbatim import members, string_of

_PAUSE_SECONDS = 0.01
_READ_AHEAD = 256


class Record(NamedTuple):
    text: str
    keys: dict[str, Any]  # for the `json` output


def read_records(lines: Iterable[str], name: str) -> Iterator[Record]:
    """JSON Lines. Blank lines hold no record."""
    warned = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = _record(line)
        except (ValueError, RecursionError) as error:
            raise ZhparseError(f"{name}, line {number}: {error}") from None
        if "sentences" in record.keys and not warned:
            warned = True
            message = f'{name}, line {number}: the new parse replaces the key "sentences"'
            warnings.warn(message, ZhparseWarning, stacklevel=2)
        yield record


def _record(line: str) -> Record:
    try:
        keys = members(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not JSON ({error.msg}: column {error.colno}). --jsonl reads one object a line."
        ) from None
    if (text := string_of(keys.get("text"))) is None:
        raise ValueError('expected an object whose "text" is a string')
    return Record(checked_text(text), keys)


def between_pauses(records: Iterable[Record]) -> Iterator[Iterator[Record]]:
    """Runs of records that come without a pause. Use up each run before asking for the next."""
    arrived: queue.Queue[Record | Exception | None] = queue.Queue(_READ_AHEAD)
    ended = False

    def read() -> None:
        try:
            for record in records:
                arrived.put(record)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    def run() -> Iterator[Record]:
        nonlocal ended
        item = arrived.get()
        while isinstance(item, Record):
            yield item
            try:
                item = arrived.get(timeout=_PAUSE_SECONDS)
            except queue.Empty:
                return
        ended = True
        if item is not None:
            raise item

    # A daemon, since a read from an open pipe cannot be called off.
    threading.Thread(target=read, daemon=True).start()
    while not ended:
        yield run()
