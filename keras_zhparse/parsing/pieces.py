"""From a client's texts to the rows of requests that any export accepts."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from keras_zhparse.errors import ZhparseError
from keras_zhparse.parsing.base import Form
from keras_zhparse.text.limits import PADDING_ALLOWANCE, ROW_LIMIT, SENTENCE_LIMIT


class Piece(NamedTuple):
    """One row of a request: a part of the text numbered `row`, from the offset `start`."""

    row: int
    start: int
    text: str


def requests_for(texts: Sequence[str], form: Form, most_rows: int) -> Iterator[list[Piece]]:
    """Each has at most ROW_LIMIT characters, which any export takes even if all count double."""
    request: list[Piece] = []
    total = longest = 0
    for row, text in enumerate(texts):
        for start, part in _parts(text) if form == "text" else [(0, text)]:
            size = max(len(part), 1)
            if size > ROW_LIMIT:
                raise too_long(part)
            rows, total, longest = len(request) + 1, total + size, max(longest, size)
            if rows > most_rows or max(total, rows * longest / PADDING_ALLOWANCE) > ROW_LIMIT:
                yield request
                request, total, longest = [], size, size
            request.append(Piece(row, start, part))
    if request:
        yield request


def too_long(text: str) -> ZhparseError:
    return ZhparseError(
        f"too long for the server: {text[:20]!r}… has {len(text)} characters. "
        f"It takes {SENTENCE_LIMIT} in a sentence and {ROW_LIMIT} in a line."
    )


def _parts(text: str) -> Iterator[tuple[int, str]]:
    """Whole lines, as many as fit a row. A line break ends a sentence, so no result changes."""
    start = stop = 0
    for line in re.finditer(r"[^\r\n]*(?:[\r\n]|\Z)", text):
        if line.end() - start > ROW_LIMIT and stop > start:
            yield start, text[start:stop]
            start = stop
        stop = line.end()
    yield start, text[start:]
