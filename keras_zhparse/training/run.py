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

from keras_zhparse.models.config import Config
from keras_zhparse.models.network import Network
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.training import examples as ex
from keras_zhparse.training.corpus import Corpus, prepare
from keras_zhparse.training.embeddings import read_vectors
from keras_zhparse.training.frozen import frozen_outputs
from keras_zhparse.training.initialisation import continued_network, new_network
from keras_zhparse.training.loop import Loop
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


def train(
    config: Config,
    corpus: Corpus,
    run: Run,
    strategy: tf.distribute.Strategy | None = None,
    parent: Network | None = None,
) -> None:
    strategy = strategy or tf.distribute.get_strategy()
    keras.utils.set_random_seed(run.seed)
    corpus, config = prepare(corpus, config)
    vectors = read_vectors(run.embeddings, config.embedding.longest) if run.embeddings else {}
    structures = _read_structures(run.word_structures) if run.word_structures else {}
    gold, silver = (ex.annotate(part, config, structures) for part in (corpus.train, corpus.silver))

    random = np.random.default_rng(run.seed)
    repeats = config.training.gold_repeats if silver else 1
    rate = config.training.vary_endings
    sentences = [ex.vary_ending(each, rate, random) for each in gold * repeats + silver]
    # Repeats of one sentence must not make its strings look common.
    strings = ex.collect_strings(gold + silver, config.embedding, vectors)
    labels = ex.collect_labels(gold + sentences, parent.labels if parent else None)
    with strategy.scope():
        if parent is None:
            network = new_network(config, labels, strings, vectors)
        else:
            network = continued_network(config, labels, strings, parent)
    examples = ex.make_examples(sentences, network.labels, config)
    if config.bert:
        examples = _with_frozen_outputs(network, sentences, examples)
    log.info(
        "Training %s (%.1f M weights) on %d sentences and %d model-labelled ones",
        config.preset,
        sum(np.prod(v.shape) for v in network.trainable_variables) / 1e6,
        len(gold),
        len(silver),
    )
    fingerprint = _fingerprint(network, examples, run.seed)
    loop = Loop(network, strategy, examples, corpus.dev, run.out, run.seed)
    loop.fit(fingerprint, run.epochs, run.resume)


def _read_structures(path: Path) -> ex.WordStructures:
    unfolded = read_word_structures(path, fold=str)
    return dict(zip(fold_strings(list(unfolded)), unfolded.values(), strict=True))


def _with_frozen_outputs(
    network: Network, sentences: Sequence[ex.Annotated], examples: Sequence[ex.Example]
) -> list[ex.Example]:
    outputs = frozen_outputs(network, [sentence.text for sentence in sentences])
    pieces = np.split(outputs, np.cumsum([len(sentence.text) for sentence in sentences[:-1]]))
    return [each._replace(cached=piece) for each, piece in zip(examples, pieces, strict=True)]


def _fingerprint(network: Network, examples: Sequence[ex.Example], seed: int) -> str:
    digest = hashlib.sha256(repr((dataclasses.asdict(network.settings), seed)).encode())
    digest.update(repr((network.labels, network.strings)).encode())
    for example in examples:
        for array in (example.characters, example.words, example.phrases):
            digest.update(array.tobytes())
    return digest.hexdigest()
