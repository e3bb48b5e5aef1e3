"""Parse raw text into words, tags and trees."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from keras_zhparse.cli.options import (
    add_encoding,
    add_parser_options,
    given_parser_options,
    load_parser,
)
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import STANDARD_INPUT, read_lines, replacing, require_files
from keras_zhparse.parsing.base import BaseParser
from keras_zhparse.parsing.paragraphs import join_lines
from keras_zhparse.results.formats import FORMATS, render

_QUIET_SECONDS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="text files (default: standard input)")
    add("--text", help="parse this text")
    add("--format", choices=FORMATS, help="default: tree on a terminal, else conllu")
    add("--one-sentence-per-line", action="store_true", help="split no line into sentences")
    add("--join-lines", action="store_true", help="read hard-wrapped paragraphs")
    add("--segmented", action="store_true", help="each line is a sentence's words, with spaces")
    add("--tasks", metavar="dep,con", help="which trees to build (default: all the model's)")
    add("--output", type=Path, metavar="FILE", help="write here, once all is done")
    add_parser_options(parser)
    add_encoding(parser)
    add("--server", metavar="HOST:PORT", help="parse on a TF-Serving server's gRPC port")
    add("--server-model", default="zhparse", metavar="NAME", help="the model's name there")
    add("--tls", action="store_true", help="reach the server over TLS")


def run(arguments: argparse.Namespace) -> None:
    texts = _texts(arguments)
    with ExitStack() as stack:
        stream = sys.stdout
        if arguments.output:
            scratch = stack.enter_context(replacing(arguments.output))
            stream = stack.enter_context(scratch.open("w", encoding="utf-8", newline="\n"))
        parser = _parser(arguments)
        flags = {"one_sentence": arguments.one_sentence_per_line, "segmented": arguments.segmented}
        typed = arguments.text is None and not arguments.files and sys.stdin.isatty()
        documents = (
            (parser.parse(text, **flags) for text in texts)
            if typed
            else _with_progress(parser.parse_many(texts, **flags), hidden=stream.isatty())
        )
        for piece in render(documents, arguments.format, stream.isatty()):
            stream.write(piece)
            if typed:
                stream.flush()


def _texts(arguments: argparse.Namespace) -> Iterator[str]:
    if arguments.join_lines and (arguments.one_sentence_per_line or arguments.segmented):
        raise ZhparseError("--join-lines cannot go with --one-sentence-per-line or --segmented")
    sources: list[Iterable[str]]
    if arguments.text is None:
        require_files(arguments.files)
        paths = arguments.files or [STANDARD_INPUT]
        sources = [read_lines(path, arguments.encoding) for path in paths]
    elif arguments.files:
        raise ZhparseError("give either files or --text, not both")
    else:
        # Under an ASCII locale, Python holds the argument's UTF-8 bytes as surrogates.
        text = arguments.text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
        sources = [re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r"))]
    return chain.from_iterable(map(join_lines, sources) if arguments.join_lines else sources)


def _parser(arguments: argparse.Namespace) -> BaseParser:
    if arguments.server and (given := given_parser_options(arguments)):
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in given)
        raise ZhparseError(
            f"a server has its own model, dictionary and settings; give {flags} to `zhparse export`"
        )
    start_tensorflow()
    if not arguments.server:
        return load_parser(arguments, arguments.tasks)
    from keras_zhparse.client import Client

    return Client(
        arguments.server, arguments.server_model, tasks=arguments.tasks, tls=arguments.tls
    )


def _with_progress(documents: Iterable[Document], hidden: bool) -> Iterator[Document]:
    from tqdm import tqdm

    with tqdm(unit=" characters", delay=_QUIET_SECONDS, disable=hidden or None) as bar:
        for document in documents:
            bar.update(len(document.text))
            yield document
