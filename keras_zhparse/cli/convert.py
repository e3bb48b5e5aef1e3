"""Print a treebank as CoNLL-U, bracketed trees or raw text, or draw it."""

import argparse
import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

from keras_zhparse.cli.options import add_encoding, add_split
from keras_zhparse.document import Document, Sentence, without_spacing
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.results.formats import render
from keras_zhparse.treebank import read_treebank
from keras_zhparse.treebank.common_words import to_common_words
from keras_zhparse.treebank.folders import PARTS
from keras_zhparse.treebank.phrases import with_phrases

# They would drive a terminal or end a line. Tabs and line feeds are the formats' own.
_CONTROLS = [*range(9), *range(0x0B, 0x20), *range(0x7F, 0xA0), 0x2028, 0x2029]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="an annotated file or a folder; - for standard input"
    )
    parser.add_argument(
        "--to", required=True, choices=("conllu", "brackets", "text", "tree", "html")
    )
    parser.add_argument(
        "--words",
        choices=("treebank", "common"),
        default="treebank",
        help="keep the file's words (the default), or rewrite GSD's into common words",
    )
    add_encoding(parser)
    add_split(parser)
    parser.add_argument("--part", choices=PARTS, help="the part of --split to print")


def run(arguments: argparse.Namespace) -> None:
    if (arguments.split is None) != (arguments.part is None):
        raise ZhparseError("--split and --part go together, as in --split ctb5 --part dev")
    sentences = read_treebank(arguments.path, arguments.encoding, arguments.split, arguments.part)
    if arguments.words == "common":
        sentences = _in_common_words(sentences, arguments.path)
    # A control character is spacing, and a leaf holds none.
    safe = dict.fromkeys(_CONTROLS, "" if arguments.to == "brackets" else " ")
    sys.stdout.writelines(
        text.translate(safe) for text in _output(sentences, arguments.to, arguments.path)
    )


def _in_common_words(sentences: Sequence[Sentence], path: str) -> list[Sentence]:
    if not any(word.upos and word.xpos for sentence in sentences for word in sentence.words):
        message = f"{path}: the words stay as they are, since --words common needs UPOS and XPOS"
        warnings.warn(message, ZhparseWarning, stacklevel=1)
    return [to_common_words(sentence) for sentence in sentences]


def _output(sentences: Sequence[Sentence], form: str, path: str) -> Iterable[str]:
    if form == "text":
        return (f"{sentence.text}\n" for sentence in sentences)
    if form == "brackets":
        return (f"{each.brackets or _derived_brackets(each, path)}\n" for each in sentences)
    return render((Document(each.text, (each,)) for each in sentences), form, terminal=False)


def _derived_brackets(sentence: Sentence, path: str) -> str | None:
    # A CoNLL word may hold a space, but a leaf may not.
    words = tuple(word._replace(text=without_spacing(word.text)) for word in sentence.words)
    try:
        return with_phrases(replace(sentence, words=words)).brackets
    except ZhparseError as error:
        raise ZhparseError(f"{path}: {error}") from None
