"""Train a model on a treebank."""

import argparse
import dataclasses
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from keras_zhparse.cli.options import add_encoding, add_split, count
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.models.config import Config, override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.storage import BUNDLED, MANIFEST, WEIGHTS, load_network
from keras_zhparse.treebank import read_treebank

if TYPE_CHECKING:
    from keras_zhparse.training.corpus import Corpus

log = logging.getLogger(__name__)
_DEMO = Path(__file__).parents[1] / "treebank" / "demo.mrg"
_DEMO_DEV_EVERY = 10
_DEFAULT_PRESET = "joint"
_CONTINUED_RATE = 0.001


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--preset", choices=PRESETS, help=f"which model to build (default: {_DEFAULT_PRESET})")
    add("--train", type=Path, metavar="PATH", help="a treebank file, or an LDC folder")
    add("--dev", type=Path, metavar="PATH", help="the treebank that picks the best epoch")
    add("--out", type=Path, required=True, metavar="DIR", help="the model folder to write")
    add("--demo", action="store_true", help="train on the small packaged treebank")
    add("--epochs", type=count(1), metavar="N", help="run exactly N (default: stop early on dev)")
    add("--seed", type=count(0), default=0, metavar="N")
    add("--config", type=Path, metavar="FILE", help="JSON that overrides the preset's settings")
    add("--silver", type=Path, metavar="PATH", help="model-labelled trees, from `zhparse label`")
    add("--word-structures", type=Path, metavar="FILE", help="word-internal trees, for kmcnn")
    add("--bert", metavar="NAME", help="a BERT's folder or Hugging Face name, for joint-bert")
    add("--cpu-replicas", type=count(1), default=1, metavar="N", help="split each batch N ways")
    start = parser.add_mutually_exclusive_group().add_argument
    start("--embeddings", type=Path, metavar="FILE", help="vectors in word2vec's text format")
    start("--init", metavar="MODEL", help="continue from this model folder, or from `bundled`")
    existing = parser.add_mutually_exclusive_group().add_argument
    existing("--resume", action="store_true", help="continue an interrupted run in --out")
    existing("--overwrite", action="store_true", help="replace the model in --out")
    add_split(parser)
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    from keras_zhparse.training.checkpoint import CHECKPOINT

    resume = arguments.resume and (arguments.out / CHECKPOINT).exists()
    occupied = any((arguments.out / name).exists() for name in (MANIFEST, WEIGHTS, CHECKPOINT))
    if occupied and not (resume or arguments.overwrite):
        remedy = "it has no checkpoint to resume" if arguments.resume else "--resume continues it"
        raise ZhparseError(
            f"{arguments.out} already holds a model; {remedy}, and --overwrite replaces it"
        )
    corpus = _read_corpus(arguments)
    config = (
        None
        if arguments.init
        else _configure(PRESETS[arguments.preset or _DEFAULT_PRESET], arguments)
    )

    start_tensorflow()
    from keras_zhparse.training.distribution import choose_strategy
    from keras_zhparse.training.run import Run, train

    strategy, parent = choose_strategy(arguments.cpu_replicas), None
    if config is None:
        parent = load_network(BUNDLED if arguments.init == "bundled" else Path(arguments.init))
        if arguments.preset not in (None, parent.settings.preset):
            raise ZhparseError(f"--init names a {parent.settings.preset} model; drop --preset")
        schedule = PRESETS.get(parent.settings.preset, parent.settings).training
        gentle = dataclasses.replace(schedule, learning_rate=_CONTINUED_RATE)
        config = _configure(dataclasses.replace(parent.settings, training=gentle), arguments)
    settings = Run(
        arguments.out,
        arguments.epochs,
        arguments.seed,
        resume,
        arguments.embeddings,
        arguments.word_structures,
    )
    try:
        train(config, corpus, settings, strategy, parent)
    except KeyboardInterrupt:
        log.info("Interrupted. The same command with --resume continues from the last checkpoint.")
        raise


def _configure(config: Config, arguments: argparse.Namespace) -> Config:
    if arguments.config:
        try:
            config = override(config, json.loads("\n".join(read_lines(arguments.config))))
        except json.JSONDecodeError as error:
            place = f"{arguments.config}, line {error.lineno}"
            raise ZhparseError(f"{place}: not JSON ({error.msg})") from None
        except ZhparseError as error:
            raise ZhparseError(f"{arguments.config}: {error}") from None
    if arguments.word_structures and (config.finds_arcs or config.tagger):
        raise ZhparseError(f"--word-structures is for kmcnn and recursive-nn, not {config.preset}")
    if arguments.bert:
        if not config.bert or arguments.init:
            raise ZhparseError("--bert is for a new model with --preset joint-bert")
        config = override(config, {"bert": {"source": arguments.bert}})
    return config


def _read_corpus(arguments: argparse.Namespace) -> "Corpus":
    from keras_zhparse.training.corpus import Corpus

    if arguments.demo:
        if arguments.train or arguments.dev:
            raise ZhparseError("--demo brings its own treebank; drop --train and --dev")
        sentences = read_treebank(_DEMO)
        train = [each for number, each in enumerate(sentences) if number % _DEMO_DEV_EVERY]
        return Corpus(train, sentences[::_DEMO_DEV_EVERY])
    dev = arguments.dev or (arguments.split and arguments.train)
    if not arguments.train or not dev:
        raise ZhparseError("name treebanks with --train and --dev, or try --demo")
    return Corpus(
        read_treebank(arguments.train, arguments.encoding, arguments.split, "train"),
        read_treebank(dev, arguments.encoding, arguments.split, "dev"),
        read_treebank(arguments.silver) if arguments.silver else (),
    )
