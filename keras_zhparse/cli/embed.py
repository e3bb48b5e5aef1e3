"""Train word2vec vectors for characters, and for words if the text is or gets segmented."""

import argparse
from collections.abc import Iterable

from keras_zhparse import load
from keras_zhparse.cli.options import add_encoding, count
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.files import protect_inputs, read_lines, require_files
from keras_zhparse.models.presets import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", nargs="+", metavar="TEXT", help="text files, plain or .gz")
    add("--out", required=True, metavar="FILE", help="in word2vec's text format")
    add("--preset", choices=PRESETS, default="kmcnn", help="whose width to use (default: kmcnn)")
    add("--size", type=count(1), metavar="N", help="a width of your own")
    words = parser.add_mutually_exclusive_group().add_argument
    words("--model", metavar="MODEL", help="segment with this folder or shipped model")
    words("--segmented", action="store_true", help="spaces already part the text's words")
    add("--epochs", type=count(1), default=5, metavar="N")
    add("--min-count", type=count(1), default=3, metavar="N", help="drop rarer strings")
    add("--seed", type=count(0), default=0, metavar="N")
    add("--workers", type=count(1), default=1, metavar="N", help="only 1 is repeatable")
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    require_files(arguments.texts)
    protect_inputs(arguments.texts, arguments.out)
    start_tensorflow()
    from tqdm import tqdm

    from keras_zhparse.training.embeddings import train_vectors

    lines: Iterable[str] = (
        line for path in arguments.texts for line in read_lines(path, arguments.encoding)
    )
    if arguments.model:
        documents = load(arguments.model, tasks=["words"]).parse_many(lines)
        lines = (" ".join(word.text for word in document.words) for document in documents)
    train_vectors(
        tqdm(lines, unit=" lines", leave=False, disable=None),
        bool(arguments.model or arguments.segmented),
        arguments.size or PRESETS[arguments.preset].embedding.size,
        arguments.out,
        epochs=arguments.epochs,
        min_count=arguments.min_count,
        seed=arguments.seed,
        workers=arguments.workers,
    )
