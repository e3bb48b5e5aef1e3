"""Write a model as a SavedModel for TF-Serving."""

import argparse
from pathlib import Path

from keras_zhparse.cli.options import add_parser_options, given_parser_options
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.files import require_files
from keras_zhparse.models.storage import load_network, model_folder
from keras_zhparse.text.limits import LEAST_REQUEST_LIMIT, REQUEST_LIMIT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="gets the next version's folder",
    )
    add_parser_options(parser)
    parser.add_argument(
        "--request-characters",
        type=int,
        metavar="N",
        help=f"refuse a request with more (default: {REQUEST_LIMIT}, "
        f"or {LEAST_REQUEST_LIMIT} for a model with BERT or from the papers)",
    )
    parser.add_argument(
        "--batch-characters",
        type=int,
        metavar="N",
        help="how many the network takes at once; results do not depend on it "
        f"(default: what suits a CPU's cache; for a GPU, try {REQUEST_LIMIT})",
    )


def run(arguments: argparse.Namespace) -> None:
    require_files([arguments.user_dict] if arguments.user_dict else [])
    start_tensorflow()
    from keras_zhparse.export.saved_model import export

    options = given_parser_options(arguments)
    network = load_network(model_folder(options.pop("model", None)), options.pop("bert", None))
    sizes = {name: getattr(arguments, name) for name in ("request_characters", "batch_characters")}
    print(export(network, arguments.out, **options, **sizes))
