"""Print a treebank as CoNLL-U, bracketed trees or raw text."""

import argparse
import sys
from dataclasses import replace

from keras_zhparse.cli.options import add_encoding, add_split
from keras_zhparse.document import Document, Sentence, without_spacing
from keras_zhparse.errors import ZhparseError
from keras_zhparse.treebank import read_treebank
from keras_zhparse.treebank.folders import PARTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a CTB, CoNLL or Sinica file or folder; - for standard input"
    )
    parser.add_argument("--to", required=True, choices=("conllu", "brackets", "text"))
    add_encoding(parser)
    add_split(parser)
    parser.add_argument("--part", choices=PARTS, help="the part of --split to print")


def run(arguments: argparse.Namespace) -> None:
    if (arguments.split is None) != (arguments.part is None):
        raise ZhparseError("--split and --part go together, as in --split ctb5 --part dev")
    sentences = read_treebank(arguments.path, arguments.encoding, arguments.split, arguments.part)
    for number, sentence in enumerate(sentences, 1):
        if arguments.to == "conllu":
            sys.stdout.write(Document(sentence.text, (sentence,)).to_conllu(number))
        elif arguments.to == "brackets":
            print(sentence.brackets or _derived_brackets(sentence, arguments.path))
        else:
            print(sentence.text)


def _derived_brackets(sentence: Sentence, path: str) -> str | None:
    from keras_zhparse.treebank.phrases import with_phrases

    # A CoNLL word may hold a space, but a leaf may not.
    words = tuple(word._replace(text=without_spacing(word.text)) for word in sentence.words)
    try:
        return with_phrases(replace(sentence, words=words)).brackets
    except ZhparseError as error:
        raise ZhparseError(f"{path}: {error}") from None
