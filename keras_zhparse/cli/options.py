"""Arguments that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path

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


def add_model(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="a model folder (default: the bundled model)"
    )


def add_user_dict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--user-dict",
        type=Path,
        metavar="FILE",
        help="UTF-8, a word a line with an optional tag; jieba's dictionaries load as they are",
    )


def count(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not least <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"must be from {least} to {2**31 - 1}")
        return int(text)

    return whole_number
