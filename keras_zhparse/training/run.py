"""From a corpus and a configuration to a trained model folder."""

import dataclasses
import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Config
from keras_zhparse.models.labels import Labels
from keras_zhparse.models.network import Network
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.training.annotation import Annotated, Forms, WordStructures, annotate_forms
from keras_zhparse.training.corpus import Corpus, prepare
from keras_zhparse.training.embeddings import read_vectors
from keras_zhparse.training.examples import Example, make_examples
from keras_zhparse.training.frozen import FrozenOutputs, sentences_as_parsed
from keras_zhparse.training.initialisation import continued_network, new_network
from keras_zhparse.training.inventory import collect_labels, collect_strings, read_word_list
from keras_zhparse.training.judging import Judge
from keras_zhparse.training.loop import Loop
from keras_zhparse.training.punctuation import vary_punctuation
from keras_zhparse.training.replay import with_replay
from keras_zhparse.treebank.word_structures import read_word_structures

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    out: Path
    epochs: int | None = None  # None stops early on dev
    seed: int = 0
    resume: bool = False
    embeddings: Path | None = None
    word_structures: Path | None = None
    word_lists: Sequence[Path] = ()


def train(
    config: Config,
    corpus: Corpus,
    run: Run,
    strategy: tf.distribute.Strategy | None = None,
    parent: Network | None = None,
) -> None:
    strategy = strategy or tf.distribute.get_strategy()
    keras.utils.set_random_seed(run.seed)
    corpus, config = prepare(corpus, config, continued=parent is not None)
    longest = config.embedding.longest
    vectors = read_vectors(run.embeddings, longest) if run.embeddings else {}
    structures = _read_structures(run.word_structures) if run.word_structures else {}
    word_lists = [read_word_list(path, longest) for path in run.word_lists]

    treebank, common = corpus.by_standard
    gold = annotate_forms(treebank.train, common.train, config, structures)
    known = parent.labels if parent else None
    own_strings: list[str] = []
    if parent and config.training.replay and _keeps_labels(gold, parent.labels, config):
        # One correction is enough to give a string a vector.
        every = dataclasses.replace(config.embedding, min_count=1)
        own_strings = collect_strings(_flat(gold), every)
        corpus = with_replay(corpus, parent, config.training.replay, run.seed)
        treebank, common = corpus.by_standard
    silver = annotate_forms(treebank.silver, common.silver, config, structures)
    random = np.random.default_rng(run.seed)
    repeats = config.training.gold_repeats if silver else 1
    sentences = [
        vary_punctuation(each, config.training, random) for each in gold * repeats + silver
    ]
    labels = collect_labels(_flat(gold + sentences), known, partial=bool(config.graph))
    if not labels.standards:
        raise ZhparseError("no sentence gives its words. Add some that do, or use --init bundled.")
    # Repeats of one sentence must not make its strings look common.
    strings = collect_strings([forms[-1] for forms in gold + silver], config.embedding, vectors)
    strings = list(dict.fromkeys([*strings, *own_strings]))
    with strategy.scope():
        if parent is None:
            network = new_network(config, labels, strings, vectors, word_lists)
        else:
            network = continued_network(config, labels, strings, parent, word_lists)
    examples = make_examples(sentences, network.labels, config)
    if config.bert or config.adapters:
        dev = sentences_as_parsed([each.text for each in (*treebank.dev, *common.dev)])
        taught = [forms[0].characters for forms in examples]
        network.encoder.recall = FrozenOutputs(network.encoder, taught + dev)
    log.info(
        "Training %s (%.1f M weights) on %d sentences and %d model-labelled ones",
        config.preset,
        sum(np.prod(v.shape) for v in network.trainable_variables) / 1e6,
        len(gold),
        len(silver),
    )
    fingerprint = _fingerprint(network, examples, run.seed)
    judge = Judge(network, corpus)
    quick_strings = set(own_strings or strings).difference(parent.strings if parent else ())
    loop = Loop(network, strategy, examples, judge, run.out, run.seed, quick_strings)
    loop.fit(fingerprint, run.epochs, run.resume, continued=parent is not None)


def _flat(sentences: Sequence[Forms]) -> list[Annotated]:
    return [each for forms in sentences for each in forms]


def _keeps_labels(gold: Sequence[Forms], known: Labels, config: Config) -> bool:
    """Data of another scheme replaces a model's labels, and its old output would be wrong."""
    labels = collect_labels(_flat(gold), known, partial=bool(config.graph))
    pairs = (
        (labels.tags, known.tags),
        (labels.relations, known.relations),
        (labels.phrases, known.phrases),
    )
    return all(new[: len(old)] == old for new, old in pairs)


def _read_structures(path: Path) -> WordStructures:
    unfolded = read_word_structures(path, fold=str)
    return dict(zip(fold_strings(list(unfolded)), unfolded.values(), strict=True))


def _fingerprint(network: Network, examples: Sequence[tuple[Example, ...]], seed: int) -> str:
    digest = hashlib.sha256(repr((dataclasses.asdict(network.settings), seed)).encode())
    digest.update(repr((network.labels, network.strings, network.word_lists)).encode())
    for forms in examples:
        for array in (array for example in forms for array in example):
            digest.update(array.tobytes())
    return digest.hexdigest()
