"""Score a model, or a file of parses, against a treebank."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from keras_zhparse import load
from keras_zhparse.cli.options import add_encoding, add_model, add_split
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.document import Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.evaluation import score
from keras_zhparse.treebank import read_treebank


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--gold", type=Path, required=True, metavar="PATH", help="a treebank file or LDC folder")
    source = parser.add_mutually_exclusive_group()
    add_model(source)
    source.add_argument("--predicted", type=Path, metavar="FILE", help="UTF-8 parses to score")
    add("--segmented", action="store_true", help="give the model the gold words")
    add("--json", action="store_true", help="print one JSON object")
    add_split(parser)
    add("--part", choices=("train", "dev", "test"), default="test", help="of --split")
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.predicted and arguments.segmented:
        raise ZhparseError("--segmented tells a model the words, so it cannot go with --predicted")
    gold = read_treebank(arguments.gold, arguments.encoding, arguments.split, arguments.part)
    if arguments.predicted:
        predicted = read_treebank(arguments.predicted)
    else:
        predicted = _parse(gold, arguments.model, arguments.segmented)
    scores = score(gold, predicted)
    if arguments.json:
        print(json.dumps(scores))
    else:
        print(*(f"{name:<18}{value:6.2f}" for name, value in scores.items()), sep="\n")


def _parse(gold: Sequence[Sentence], model: Path | None, segmented: bool) -> list[Sentence]:
    from tqdm import tqdm

    start_tensorflow()
    texts = [" ".join(w.text for w in each.words) if segmented else each.text for each in gold]
    documents = load(model).parse_many(texts, one_sentence=True, segmented=segmented)
    shown = tqdm(documents, total=len(texts), unit=" sentences", leave=False, disable=None)
    return [sentence for document in shown for sentence in document.sentences]
