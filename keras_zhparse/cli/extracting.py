"""`parse --extract`: the answers of `keras_zhparse.extract` as keys of the `json` output."""

import argparse
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError, ZhparseWarning

NAMES = ("values", "facts", "keyphrases", "search_tokens")


def add_extract_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    names = ", ".join(NAMES)
    add("--extract", nargs="+", action="extend", metavar="NAME", help=f"add to the json: {names}")
    add("--today", metavar="YYYY-MM-DD", help="the day that relative dates count from")


def check_extract_options(arguments: argparse.Namespace) -> None:
    """Also settles the names, and the format."""
    given = ",".join(arguments.extract or ()).split(",") if arguments.extract else []
    arguments.extract = list(dict.fromkeys(given))
    for name in given:
        if name not in NAMES:
            raise ZhparseError(
                f"--extract takes {', '.join(NAMES)}, not {name!r}; files go before --extract"
            )
    if arguments.today is not None and "values" not in given:
        raise ZhparseError("--today needs --extract values")
    if given:
        from keras_zhparse.extract.amounts.valuing import read_today

        if arguments.format not in (None, "json"):
            raise ZhparseError(f"--extract writes json, not --format {arguments.format}")
        arguments.format, arguments.today = "json", read_today(arguments.today)


def with_answers(
    documents: Iterable[Document], keys: deque[dict[str, Any]], arguments: argparse.Namespace
) -> Iterator[Document]:
    """Adds each document's answers to its keys, which are the first in `keys` when it comes."""
    from keras_zhparse import extract

    replaced: set[str] = set()
    for document in documents:
        for name in arguments.extract:
            if name in keys[0] and name not in replaced:
                replaced.add(name)
                warnings.warn(f'--extract replaces the key "{name}"', ZhparseWarning, stacklevel=2)
            options = {"today": arguments.today} if name == "values" else {}
            keys[0][name] = _plain(getattr(extract, name)(document, **options))
        yield document


def _plain(item: Any) -> Any:
    if hasattr(item, "_asdict"):
        return {name: _plain(field) for name, field in item._asdict().items()}
    if isinstance(item, list | tuple):
        return [_plain(each) for each in item]
    return f"{item:f}" if isinstance(item, Decimal) else item  # a float would round it
