"""Have a teacher model label raw text, for `train --silver`. Run it again to resume."""

import argparse
from pathlib import Path

from keras_zhparse import load
from keras_zhparse.cli.options import add_encoding, add_model
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.files import read_lines, require_files
from keras_zhparse.models.storage import BUNDLED, WEIGHTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", nargs="+", metavar="TEXT", help="text files, plain or .gz")
    add("--out", type=Path, required=True, metavar="DIR", help="a folder for the labelled trees")
    add("--one-sentence-per-line", action="store_true", help="split no line into sentences")
    add("--bfloat16", action="store_true", help="quicker on a CPU with bfloat16 instructions")
    add_model(parser)
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    require_files(arguments.texts)
    start_tensorflow(onednn=True)
    import tensorflow as tf

    from keras_zhparse.training.distillation import label_text

    if arguments.bfloat16:
        tf.config.optimizer.set_experimental_options({"auto_mixed_precision_onednn_bfloat16": True})
    teacher = load(arguments.model)
    lines = (line for path in arguments.texts for line in read_lines(path, arguments.encoding))
    weights = (arguments.model or BUNDLED) / WEIGHTS
    label_text(teacher, weights, lines, arguments.out, arguments.one_sentence_per_line)
