"""Train a model on a treebank."""

import argparse
import dataclasses
import gc
import json
import logging
import shutil
from pathlib import Path
from typing import Any

from keras_zhparse.cli.options import add_encoding, add_split, count
from keras_zhparse.cli.startup import start_tensorflow
from keras_zhparse.document import Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.models.config import Ability, Config, override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.storage import MANIFEST, WEIGHTS, load_network, model_folder
from keras_zhparse.tasks.labels import COMMON, STANDARDS
from keras_zhparse.training.corpus import PARTS, Corpus
from keras_zhparse.treebank import read_treebank

log = logging.getLogger(__name__)
_DEMO = Path(__file__).parents[1] / "treebank" / "demo.mrg"
_DEMO_DEV_EVERY = 10
# A corpus is millions of small objects, which the collector would search again and again.
_COLLECT_EVERY = 100_000
_DEFAULT_PRESET = "joint"
# A trained model moves gently, and rehearses what it knew. Only what is new to it moves quickly,
# as no other sentence depends on that.
_CONTINUED = {
    "learning_rate": 0.0002,
    "embedding_rate": 100.0,
    "output_rate": 250.0,
    "tagger_rate": 15.0,
    "replay": 1500,
    "max_epochs": 6,
}
# Whole sets of outputs start again, and what the first model gave would now be wrong.
_REPLACING = {"learning_rate": 0.001, "embedding_rate": 20.0, "tagger_rate": 3.0}
# Where a model trains while the one that it continues is still in --out.
_UNFINISHED = "unfinished"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--preset", choices=PRESETS, help=f"which model to build (default: {_DEFAULT_PRESET})")
    files: dict[str, Any] = {
        "type": Path,
        "nargs": "+",
        "action": "extend",
        "default": [],
        "metavar": "PATH",
    }
    add("--train", **files, help="treebanks, entity files, segmented or tagged text; LDC folders")
    add("--dev", **files, help="the same, to pick the best epoch; optional with --init")
    add("--silver", **files, help="model-labelled trees, from `zhparse label`")
    add(
        "--words",
        choices=STANDARDS,
        help="those files' word standard (default: treebank; with --init, the one they follow)",
    )
    for name in PARTS:
        add(f"--common-{name}", **files, help=f"as --{name}, cut into common words")
    add("--word-lists", **files, help="lexicons, a word a line, that word boundaries can lean on")
    add("--out", type=Path, required=True, metavar="DIR", help="the model folder to write")
    add("--demo", action="store_true", help="train on the small packaged treebank")
    add("--epochs", type=count(1), metavar="N", help="run exactly N (default: stop early on dev)")
    add("--seed", type=count(0), default=0, metavar="N")
    add("--config", type=Path, metavar="FILE", help="JSON that overrides the preset's settings")
    add("--word-structures", type=Path, metavar="FILE", help="word-internal trees, for kmcnn")
    add("--bert", metavar="NAME", help="a BERT's folder or Hugging Face name, for the BERT presets")
    add("--cpu-replicas", type=count(1), default=1, metavar="N", help="split each batch N ways")
    start = parser.add_mutually_exclusive_group().add_argument
    start("--embeddings", type=Path, metavar="FILE", help="vectors in word2vec's text format")
    start(
        "--init", metavar="MODEL", help="continue from this folder or shipped model, as `bundled`"
    )
    add(
        "--replace-labels",
        action="store_true",
        help="with --init, the data's tags, relations and phrases take the place of the model's",
    )
    existing = parser.add_mutually_exclusive_group().add_argument
    existing("--resume", action="store_true", help="continue an interrupted run in --out")
    existing("--overwrite", action="store_true", help="replace the model in --out")
    add_split(parser)
    add_encoding(parser)


def run(arguments: argparse.Namespace) -> None:
    from keras_zhparse.training.checkpoint import BOARD, CHECKPOINT

    for path in (arguments.out, *arguments.out.parents):
        if path.exists() and not path.is_dir():
            raise ZhparseError(f"cannot write a model to {arguments.out}: {path} is a file")
    if arguments.replace_labels and not arguments.init:
        raise ZhparseError("--replace-labels is for a run that continues a model with --init")
    in_place = arguments.init and model_folder(arguments.init).resolve() == arguments.out.resolve()
    folder = arguments.out / _UNFINISHED if in_place else arguments.out
    resume = arguments.resume and (folder / CHECKPOINT).exists()
    occupied = any((arguments.out / name).exists() for name in (MANIFEST, WEIGHTS, CHECKPOINT))
    if occupied and not (resume or arguments.overwrite):
        remedy = "it has no checkpoint to resume" if arguments.resume else "--resume continues it"
        raise ZhparseError(
            f"{arguments.out} already holds a model; {remedy}, and --overwrite replaces it"
        )
    gc.set_threshold(_COLLECT_EVERY)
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
        parent = load_network(model_folder(arguments.init), arguments.bert)
        parent.narrow = None  # its copy has none, and is compared with it
        if arguments.preset not in (None, parent.settings.preset):
            raise ZhparseError(f"--init names a {parent.settings.preset} model; drop --preset")
        schedule = PRESETS.get(parent.settings.preset, parent.settings).training
        gentle = override(schedule, _REPLACING if arguments.replace_labels else _CONTINUED)
        config = _configure(dataclasses.replace(parent.settings, training=gentle), arguments)
    if occupied and not resume:  # an earlier run's events would be mixed with this one's
        shutil.rmtree(folder / BOARD, ignore_errors=True)
    settings = Run(
        folder,
        arguments.epochs,
        arguments.seed,
        resume,
        arguments.embeddings,
        arguments.word_structures,
        arguments.word_lists,
        find_standards=arguments.words is None,
        replace_labels=arguments.replace_labels,
    )
    try:
        train(config, corpus, settings, strategy, parent)
    except KeyboardInterrupt:
        log.info("Interrupted. The same command with --resume continues from the last checkpoint.")
        raise
    if in_place and (folder / MANIFEST).exists():
        shutil.rmtree(arguments.out / BOARD, ignore_errors=True)
        for name in (WEIGHTS, MANIFEST, CHECKPOINT, BOARD):
            (folder / name).replace(arguments.out / name)
        shutil.rmtree(folder)
    log.info("The model is in %s", arguments.out)


def _configure(config: Config, arguments: argparse.Namespace) -> Config:
    if arguments.config:
        try:
            config = override(config, json.loads("\n".join(read_lines(arguments.config))))
        except json.JSONDecodeError as error:
            place = f"{arguments.config}, line {error.lineno}"
            raise ZhparseError(f"{place}: not JSON ({error.msg})") from None
        except ZhparseError as error:
            raise ZhparseError(f"{arguments.config}: {error}") from None
    if arguments.word_structures and not config.parses_characters:
        raise ZhparseError(f"--word-structures is for kmcnn and recursive-nn, not {config.preset}")
    if arguments.word_lists and not config.can(Ability.WORD_LISTS):
        raise ZhparseError(
            f"--word-lists needs convolutions or adapters, and {config.preset} has neither"
        )
    if arguments.bert and not arguments.init:
        if not config.can(Ability.BERT):
            raise ZhparseError("--bert is for --preset joint-bert and joint-adapters")
        config = override(config, {config.encoder_section: {"source": arguments.bert}})
    return config


def _read_corpus(arguments: argparse.Namespace) -> Corpus:
    if arguments.demo:
        if arguments.train or arguments.dev:
            raise ZhparseError("--demo brings its own treebank; drop --train and --dev")
        sentences = read_treebank(_DEMO)
        train = [each for number, each in enumerate(sentences) if number % _DEMO_DEV_EVERY]
        return Corpus(train, sentences[::_DEMO_DEV_EVERY])
    treebank = {part: getattr(arguments, part) for part in PARTS}
    common = {part: getattr(arguments, f"common_{part}") for part in PARTS}
    if arguments.words == COMMON:
        common = {part: treebank[part] + common[part] for part in PARTS}
        treebank = {part: [] for part in PARTS}
    if not (treebank["dev"] or common["dev"]) and arguments.split:
        treebank["dev"], common["dev"] = treebank["train"], common["train"]
    needed = ("train",) if arguments.init else ("train", "dev")
    if not all(treebank[part] or common[part] for part in needed):
        raise ZhparseError("name treebanks with --train and --dev, or try --demo")
    if not (treebank["dev"] or common["dev"]):
        log.info("With no --dev, the scores are on the training sentences themselves")

    def read(paths: dict[str, list[Path]]) -> dict[str, Any]:
        return {
            part: [s for path in paths[part] for s in sentences_of(path, part)] for part in PARTS
        }

    def sentences_of(path: Path, part: str) -> list[Sentence]:
        if part == "silver":
            return read_treebank(path)
        return read_treebank(path, arguments.encoding, arguments.split, part)

    return Corpus(**read(treebank), common=Corpus(**read(common)))
