"""What `parse` reads: texts, JSON Lines records, and input that comes with pauses."""

import json
import math
import queue
import threading
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.parsing.base import checked_text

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
            keys = _object_with_text(line)
        except (ValueError, RecursionError) as error:
            raise ZhparseError(f"{name}, line {number}: {error}") from None
        if "sentences" in keys and not warned:
            warned = True
            message = f'{name}, line {number}: the new parse replaces the key "sentences"'
            warnings.warn(message, ZhparseWarning, stacklevel=2)
        yield Record(keys["text"], keys)


def _object_with_text(line: str) -> dict[str, Any]:
    try:
        keys = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not JSON ({error.msg}: column {error.colno}). --jsonl reads one object a line."
        ) from None
    if not isinstance(keys, dict) or not isinstance(keys.get("text"), str):
        raise ValueError('expected an object whose "text" is a string')
    checked_text(keys["text"])
    return keys


def _finite(number: str) -> float:
    if math.isinf(value := float(number)):
        raise ValueError(f"the number {number:.40} is too large to carry; write it as a string")
    return value


_DECODER = json.JSONDecoder(parse_float=_finite)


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
