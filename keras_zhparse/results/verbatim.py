"""A user's JSON values, carried as they were written. Reading a number would round it."""

import json
import re
from typing import NamedTuple

# Python refuses an integer of many digits, so even those stay text.
_SCANNER = json.JSONDecoder(parse_int=len, parse_float=len)
_PUNCTUATION = re.compile(r"[ \t\r\n]*[{:,}][ \t\r\n]*")


class Verbatim(NamedTuple):
    json: str


def members(line: str) -> dict[str, Verbatim]:
    """An object's values by their keys. Any other JSON has none, and the rest is a ValueError."""
    if not isinstance(whole := _SCANNER.decode(line), dict) or not whole:
        return {}
    found, stop = {}, 0
    while (start := _past_punctuation(line, stop)) < len(line):
        key, stop = _SCANNER.raw_decode(line, start)
        start = _past_punctuation(line, stop)
        _, stop = _SCANNER.raw_decode(line, start)
        found[key] = Verbatim(line[start:stop].replace("\r", " "))  # only ever white space
    return found


def _past_punctuation(line: str, at: int) -> int:
    match = _PUNCTUATION.match(line, at)
    assert match
    return match.end()


def string_of(value: Verbatim | None) -> str | None:
    return json.loads(value.json) if value and value.json.startswith('"') else None
