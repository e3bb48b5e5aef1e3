"""Parse raw text into words, tags and trees."""

import argparse
import gc
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

from keras_zhparse.cli.extracting import add_extract_options, check_extract_options, with_answers
from keras_zhparse.cli.inputs import Record, between_pauses, read_records
from keras_zhparse.cli.options import (
    add_encoding,
    add_parser_options,
    given_parser_options,
    load_parser,
)
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import (
    STANDARD_INPUT,
    STANDARD_OUTPUT,
    input_name,
    protect_inputs,
    read_lines,
    regular_file,
    require_files,
    writing,
)
from keras_zhparse.models.request import IfOffered
from keras_zhparse.parsing.base import BaseParser
from keras_zhparse.parsing.paragraphs import drop_spaces, join_lines
from keras_zhparse.results.formats import FORMATS, render, shown_tasks
from keras_zhparse.tasks import TASKS

_CLASHES = [
    ("join_lines", "one_sentence_per_line"),
    ("join_lines", "segmented"),
    ("join_lines", "jsonl"),
    ("drop_spaces", "segmented"),
]
_QUIET_SECONDS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="text files (default: standard input)")
    add("--text", help="parse this text")
    add("--format", choices=FORMATS, help="default: by the tasks; tree on a terminal, else conllu")
    add("--jsonl", action="store_true", help="each line is a JSON object with `text` and any keys")
    add("--one-sentence-per-line", action="store_true", help="split no line into sentences")
    add("--join-lines", action="store_true", help="read hard-wrapped paragraphs")
    add("--segmented", action="store_true", help="each line is a sentence's words, with spaces")
    add("--drop-spaces", action="store_true", help="remove spaces between Chinese characters")
    add("--tasks", metavar="TASK,…", help=f"of {', '.join(TASKS)} (default: the model's)")
    add("--output", default=STANDARD_OUTPUT, metavar="FILE", help="write here, once all is done")
    add_extract_options(parser)
    add_parser_options(parser)
    add_encoding(parser)
    add("--server", metavar="HOST:PORT", help="parse on a TF-Serving server's gRPC port")
    add("--server-model", default="zhparse", metavar="NAME", help="the model's name there")
    add("--tls", action="store_true", help="reach the server over TLS")


def run(arguments: argparse.Namespace) -> None:
    _check_flags(arguments)
    check_extract_options(arguments)
    paths = [] if arguments.text is not None else arguments.files or [STANDARD_INPUT]
    require_files(paths)
    protect_inputs(filter(None, [*paths, arguments.user_dict]), arguments.output)
    records = _records(arguments, paths)
    may_pause = not all(regular_file(path, sys.stdin) for path in paths)
    with writing(arguments.output) as stream:
        parser = _parser(arguments, stream.isatty())
        gc.freeze()  # or each full collection would walk all of TensorFlow's objects
        keys: deque[dict[str, Any]] = deque()  # of the records that are being parsed
        runs = between_pauses(records) if may_pause else [records]
        texts = (_texts(each, keys, arguments.drop_spaces) for each in runs)
        documents = _parse(parser, texts, arguments, stream)
        if arguments.extract:
            documents = with_answers(documents, keys, arguments)
        typed = STANDARD_INPUT in paths and sys.stdin.isatty()
        documents = _with_progress(documents, hidden=typed or stream.isatty())
        for piece in render(documents, _format(arguments), stream.isatty(), keys.popleft):
            stream.write(piece)


def _check_flags(arguments: argparse.Namespace) -> None:
    for first, second in _CLASHES:
        if getattr(arguments, first) and getattr(arguments, second):
            raise ZhparseError(f"{_flag(first)} cannot go with {_flag(second)}")
    if arguments.files and arguments.text is not None:
        raise ZhparseError("give either files or --text, not both")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _format(arguments: argparse.Namespace) -> str | None:
    if arguments.format or arguments.jsonl:
        return arguments.format or "json"
    return "words" if arguments.tasks == "words" and not arguments.confidence else None


def _records(arguments: argparse.Namespace, paths: list[str]) -> Iterator[Record]:
    sources: list[tuple[Iterable[str], str]]
    sources = [(read_lines(path, arguments.encoding), input_name(path)) for path in paths]
    if arguments.text is not None:
        # Under an ASCII locale, Python holds the argument's UTF-8 bytes as surrogates.
        text = arguments.text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
        sources = [(re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")), "--text")]
    if arguments.jsonl:
        return chain.from_iterable(read_records(*source) for source in sources)
    texts = (join_lines(lines) if arguments.join_lines else lines for lines, _ in sources)
    return (Record(text, {}) for text in chain.from_iterable(texts))


def _texts(records: Iterable[Record], keys: deque[dict[str, Any]], unspace: bool) -> Iterator[str]:
    for record in records:
        keys.append(record.keys)
        yield drop_spaces(record.text) if unspace else record.text


def _parse(
    parser: BaseParser, runs: Iterable[Iterable[str]], arguments: argparse.Namespace, stream: TextIO
) -> Iterator[Document]:
    """`stream` is flushed once the documents of each run have been taken."""
    flags = {"one_sentence": arguments.one_sentence_per_line, "segmented": arguments.segmented}
    for texts in runs:
        yield from parser.parse_many(texts, **flags)
        stream.flush()


def _parser(arguments: argparse.Namespace, terminal: bool) -> BaseParser:
    shown = shown_tasks(_format(arguments), terminal)
    if arguments.server and (given := given_parser_options(arguments)):
        flags = ", ".join(map(_flag, given))
        raise ZhparseError(
            f"a server has its own model, dictionary and settings; give {flags} to `zhparse export`"
        )
    start_tensorflow()
    if not arguments.server:
        tasks = arguments.tasks
        if tasks is None and shown:
            tasks = IfOffered(shown)
        return load_parser(arguments, tasks)
    from keras_zhparse.client import Client

    # What a server offers is unknown, but every model finds words.
    tasks = "words" if arguments.tasks is None and shown == ("words",) else arguments.tasks
    return Client(arguments.server, arguments.server_model, tasks=tasks, tls=arguments.tls)


def _with_progress(documents: Iterable[Document], hidden: bool) -> Iterator[Document]:
    from tqdm import tqdm

    with tqdm(unit=" characters", delay=_QUIET_SECONDS, disable=hidden or None) as bar:
        for document in documents:
            bar.update(len(document.text))
            yield document
