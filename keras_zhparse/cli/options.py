"""Arguments that several commands share."""

import argparse
import inspect
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keras_zhparse import load
from keras_zhparse.errors import ZhparseWarning
from keras_zhparse.models.request import DICT_MODES
from keras_zhparse.tasks.labels import STANDARDS
from keras_zhparse.treebank.folders import SPLITS

if TYPE_CHECKING:
    from keras_zhparse.parsing.local import Parser

_LOAD_KEYWORDS = [name for name in inspect.signature(load).parameters if name != "tasks"]
_PATH_METAVARS = ("FILE", "DIR", "PATH", "MODEL")


class StoreLast(argparse.Action):
    """argparse's default action, but it warns when a repeated flag drops a file."""

    def __call__(self, parser: Any, namespace: Any, value: Any, flag: str | None = None) -> None:
        earlier = getattr(namespace, self.dest, self.default)
        names_file = self.type is Path or self.metavar in _PATH_METAVARS
        if names_file and earlier is not self.default and earlier != value:
            message = f"{flag} is given more than once; using {value}, not {earlier}"
            warnings.warn(message, ZhparseWarning, stacklevel=2)
        setattr(namespace, self.dest, value)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        default="utf-8",
        metavar="NAME",
        help="the input's encoding (default: utf-8); CTB 5 needs gb18030",
    )


def add_split(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--split",
        choices=SPLITS,
        help="divide the files of a Penn Chinese Treebank folder; ctb5 is the papers' split",
    )


def add_parser_options(parser: argparse.ArgumentParser, default_words: str = "common") -> None:
    """The keywords of `keras_zhparse.load`, but for `tasks`. What is not given stays None."""
    add = parser.add_argument
    shipped = "`bundled` (the default), `accurate`, `kmcnn` or `stack-tree-lstm`"
    add("--model", metavar="MODEL", help=f"a model folder, or {shipped}")
    add("--bert", type=Path, metavar="DIR", help="a local BERT, for --model accurate")
    add(
        "--words",
        choices=STANDARDS,
        help=f"the word standard: 图书 馆 and 不是, or 图书馆 and 不 是 (default: {default_words})",
    )
    add(
        "--confidence",
        action="store_true",
        default=None,
        help="give the chance that each word, tag, head and entity is right",
    )
    add(
        "--user-dict",
        type=Path,
        metavar="FILE",
        help="UTF-8, a word a line with an optional tag; jieba's dictionaries load as they are",
    )
    add(
        "--dict-mode",
        choices=DICT_MODES,
        help="an entry wins unless it would cut a known word (prefer, the default), or always",
    )


def given_parser_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those of `add_parser_options` that the user gave, as keywords for `load`."""
    values = {name: getattr(arguments, name, None) for name in _LOAD_KEYWORDS}
    return {name: value for name, value in values.items() if value is not None}


def load_parser(
    arguments: argparse.Namespace, tasks: Iterable[str] | None = None, **changes: Any
) -> "Parser":
    """Call `start_tensorflow` first."""
    options = given_parser_options(arguments) | changes
    return load(**options) if tasks is None else load(**options, tasks=tasks)


def count(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not least <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"must be from {least} to {2**31 - 1}")
        return int(text)

    return whole_number
