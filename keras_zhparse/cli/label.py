"""Have a teacher model label raw text, for `train --silver`. Run it again to resume."""

import argparse
from pathlib import Path

from keras_zhparse.cli.options import add_encoding, add_parser_options, load_parser
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.files import read_lines, require_files
from keras_zhparse.models.storage import WEIGHTS, model_folder
from keras_zhparse.tasks.labels import TREEBANK


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", nargs="+", metavar="TEXT", help="text files, plain or .gz")
    add("--out", type=Path, required=True, metavar="DIR", help="a folder for the labelled trees")
    add("--one-sentence-per-line", action="store_true", help="split no line into sentences")
    add("--bfloat16", action="store_true", help="quicker on a CPU with bfloat16 instructions")
    add_parser_options(parser, default_words=TREEBANK)
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    require_files(arguments.texts)
    start_tensorflow(onednn=True)
    import tensorflow as tf

    from keras_zhparse.training.distillation import fingerprint, label_text

    if arguments.bfloat16:
        tf.config.optimizer.set_experimental_options({"auto_mixed_precision_onednn_bfloat16": True})
    # `train --silver` takes its trees for the treebank's words, unless it is told otherwise.
    teacher = load_parser(arguments, words=arguments.words or TREEBANK)
    lines = (line for path in arguments.texts for line in read_lines(path, arguments.encoding))
    sources = [model_folder(arguments.model) / WEIGHTS, *filter(None, [arguments.user_dict])]
    options = [arguments.words, arguments.dict_mode, arguments.confidence]
    run = fingerprint(sources) + "".join(map(str, filter(None, options)))
    label_text(teacher, run, lines, arguments.out, arguments.one_sentence_per_line)
