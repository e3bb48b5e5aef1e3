"""The `zhparse` program. Each command is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import logging
import os
import re
import sys
import warnings
from collections.abc import Sequence

from keras_zhparse import __version__
from keras_zhparse.cli.options import StoreLast
from keras_zhparse.cli.signals import stopping_cleanly
from keras_zhparse.errors import ZhparseError

COMMANDS = ("parse", "train", "evaluate", "convert", "embed", "label", "export", "download")
USER_MISTAKE = 2
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="zhparse", description="Chinese words, tags, phrase trees and dependency trees."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.register("action", None, StoreLast)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    _prepare_streams()
    try:
        with stopping_cleanly(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell("warning", message)
            arguments = build_parser().parse_args(argv)
            arguments.run(arguments)
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ZhparseError, OSError) as error:
        _tell("error", error)
        sys.exit(USER_MISTAKE)


def _tell(kind: str, message: object) -> None:
    """A message may quote a user's file, whose control characters must not drive the terminal."""
    text = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], str(message))
    print(f"zhparse: {kind}: {text}", file=sys.stderr)


def _prepare_streams() -> None:
    """Write UTF-8 under any locale, and show this package's log on standard error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    log = logging.getLogger("keras_zhparse")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
