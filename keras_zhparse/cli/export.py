"""Write a model as a SavedModel for TF-Serving."""

import argparse
from pathlib import Path

from keras_zhparse.cli.options import add_parser_options, given_parser_options
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.files import require_files
from keras_zhparse.models.storage import load_network, model_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="gets the next version's folder, which every user may read, as a server must",
    )
    add_parser_options(parser)


def run(arguments: argparse.Namespace) -> None:
    require_files([arguments.user_dict] if arguments.user_dict else [])
    start_tensorflow()
    from keras_zhparse.export.saved_model import export

    options = given_parser_options(arguments)
    network = load_network(model_folder(options.pop("model", None)), options.pop("bert", None))
    print(export(network, arguments.out, **options))
