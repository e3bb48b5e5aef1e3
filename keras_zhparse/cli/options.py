"""Arguments that several commands share."""

import argparse

from keras_zhparse.treebank.folders import SPLITS


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        default="utf-8",
        metavar="NAME",
        help="the input's encoding (default: utf-8); CTB 5 needs gb18030",
    )


def add_split(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--split",
        choices=SPLITS,
        help="divide the files of a Penn Chinese Treebank folder; ctb5 is the papers' split",
    )
