"""Score a model, or a file of parses, against a treebank."""

import argparse
import json
import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from keras_zhparse.cli.options import (
    add_encoding,
    add_parser_options,
    add_split,
    given_parser_options,
    load_parser,
)
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.document import Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.evaluation import score
from keras_zhparse.evaluation.calibration import calibration_errors
from keras_zhparse.evaluation.report import report
from keras_zhparse.evaluation.standards import followed_standard
from keras_zhparse.files import protect_inputs, replacing
from keras_zhparse.parsing.base import BaseParser
from keras_zhparse.tasks.labels import COMMON, TREEBANK
from keras_zhparse.treebank import read_treebank

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--gold", type=Path, required=True, metavar="PATH", help="an annotated file or a folder")
    add("--predicted", type=Path, metavar="FILE", help="UTF-8 parses to score, and no model")
    add_parser_options(parser, default_words="the one that gold follows")
    add("--segmented", action="store_true", help="give the model the gold words")
    add("--json", action="store_true", help="print one JSON object")
    add("--report", type=Path, metavar="FILE.html", help="write an error analysis")
    add_split(parser)
    add("--part", choices=("train", "dev", "test"), default="test", help="of --split")
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    _check_options(arguments)
    gold = read_treebank(arguments.gold, arguments.encoding, arguments.split, arguments.part)
    with replacing(arguments.report) if arguments.report else nullcontext() as page:
        predicted = (
            read_treebank(arguments.predicted) if arguments.predicted else _parse(gold, arguments)
        )
        scores = score(gold, predicted)
        if not scores:
            raise ZhparseError(
                f"nothing to score: the parses have none of the annotation of {arguments.gold}. "
                "A file of characters and their entities needs a model that finds entities."
            )
        errors = calibration_errors(gold, predicted) if arguments.confidence else {}
        if page:
            page.write_text(report(gold, predicted, scores | errors), encoding="utf-8")
    if arguments.json:
        print(json.dumps(scores | errors))
    else:
        lines = [f"{name:<18}{value:6.2f}" for name, value in scores.items()]
        print(*lines, *(f"{name:<18}{value:6.3f}" for name, value in errors.items()), sep="\n")


def _check_options(arguments: argparse.Namespace) -> None:
    for_a_model = [*given_parser_options(arguments), *["segmented"] * arguments.segmented]
    if arguments.predicted and for_a_model:
        flag = for_a_model[0].replace("_", "-")
        raise ZhparseError(f"--{flag} is for a model, so it cannot go with --predicted")
    if arguments.report:
        sources = (arguments.gold, arguments.predicted, arguments.user_dict)
        protect_inputs(filter(None, sources), arguments.report)


def _parse(gold: Sequence[Sentence], arguments: argparse.Namespace) -> list[Sentence]:
    """With no --words, in the standard that gold follows."""
    segmented = arguments.segmented
    if segmented and not all(sentence.segmented for sentence in gold):
        raise ZhparseError(f"--segmented needs gold words, but {arguments.gold} has characters")
    start_tensorflow()
    parser = load_parser(arguments, words=arguments.words or TREEBANK)
    predicted = _parsed_by(parser, gold, segmented)
    if arguments.words or segmented:
        return predicted
    parsed = {parser.traits.labels.standards[0]: predicted}
    if len(parser.traits.labels.standards) > 1 and any(sentence.segmented for sentence in gold):
        parsed[COMMON] = _parsed_by(load_parser(arguments, words=COMMON), gold, segmented)
    standard = followed_standard(gold, parsed)
    log.info("Scored in %s words; --words chooses the standard.", standard)
    return parsed[standard]


def _parsed_by(parser: BaseParser, gold: Sequence[Sentence], segmented: bool) -> list[Sentence]:
    from tqdm import tqdm

    texts = [" ".join(w.text for w in each.words) if segmented else each.text for each in gold]
    documents = parser.parse_many(texts, one_sentence=True, segmented=segmented)
    shown = tqdm(documents, total=len(texts), unit=" sentences", leave=False, disable=None)
    return [sentence for document in shown for sentence in document.sentences]
