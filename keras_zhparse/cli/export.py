"""Write a model as a SavedModel for TF-Serving."""

import argparse
from pathlib import Path

from keras_zhparse.cli.options import add_model, add_user_dict
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.models.storage import BUNDLED, load_network


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="gets the next version's folder"
    )
    add_user_dict(parser)


def run(arguments: argparse.Namespace) -> None:
    start_tensorflow()
    from keras_zhparse.export.saved_model import export

    print(export(load_network(arguments.model or BUNDLED), arguments.out, arguments.user_dict))
