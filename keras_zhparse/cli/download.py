"""Download a public treebank as train, dev and test files."""

import argparse
import logging
from pathlib import Path

from keras_zhparse.treebank.sources import CORPORA

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=CORPORA, help="the treebank")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a folder for it")
    parser.add_argument(
        "--mirror",
        metavar="URL",
        help="fetch the same files from under this address; their hashes are still checked",
    )


def run(arguments: argparse.Namespace) -> None:
    from keras_zhparse.treebank.download import download

    corpus = CORPORA[arguments.name]
    _log.info(corpus.licence)
    for path in download(corpus, arguments.out, arguments.mirror):
        print(path)
