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
from keras_zhparse.models.config import Ability, Config
from keras_zhparse.models.network import Network
from keras_zhparse.tasks.annotated import Annotated, Forms
from keras_zhparse.tasks.labels import NO_LABELS
from keras_zhparse.tasks.lesson import Lesson
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.training.annotation import WordStructures, annotate_forms
from keras_zhparse.training.continuing import corrected_strings, rehearsal, whole_words
from keras_zhparse.training.corpus import Corpus, prepare
from keras_zhparse.training.embeddings import read_vectors
from keras_zhparse.training.examples import Example, make_examples
from keras_zhparse.training.initialisation import continued_network, new_network
from keras_zhparse.training.inventory import (
    collect_labels,
    collect_strings,
    read_word_list,
    without_replaced,
)
from keras_zhparse.training.judging import Judge, texts_to_judge
from keras_zhparse.training.loop import Loop
from keras_zhparse.training.names import in_standards, with_added_tagger
from keras_zhparse.training.punctuation import vary_punctuation
from keras_zhparse.training.rates import continued_rates, plain_rates
from keras_zhparse.training.replay import FirstModel
from keras_zhparse.training.vetting import (
    in_known_schemes,
    sorted_by_standard,
    with_new_tags_paired,
)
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
    encoder_of: Network | None = None  # a new model starts with this one's strings and encoder
    # These two are for a run that continues a model.
    find_standards: bool = False  # of the files that are not known to be in common words
    replace_labels: bool = False


def train(
    config: Config,
    corpus: Corpus,
    run: Run,
    strategy: tf.distribute.Strategy | None = None,
    parent: Network | None = None,
) -> None:
    strategy = strategy or tf.distribute.get_strategy()
    keras.utils.set_random_seed(run.seed)
    first = FirstModel(parent) if parent else None
    if first and run.find_standards:
        corpus = sorted_by_standard(corpus, first)
    if first and not run.replace_labels:
        corpus = with_new_tags_paired(in_known_schemes(corpus, first), first)
    corpus, config = prepare(corpus, config, continued=first is not None)
    longest = config.embedding.longest
    vectors = read_vectors(run.embeddings, longest) if run.embeddings else {}
    structures = _read_structures(run.word_structures) if run.word_structures else {}
    word_lists = [read_word_list(path, longest) for path in run.word_lists]

    treebank, common = corpus.by_standard
    gold = annotate_forms(treebank.train, common.train, config, structures)
    silver = annotate_forms(treebank.silver, common.silver, config, structures)
    taught, lesson = gold + silver, None
    known = parent.labels if parent else NO_LABELS
    if first:
        if run.replace_labels:
            known = without_replaced(first.labels, _flat(taught))
        lesson = Lesson.of(_flat(taught), first.labels)
        config = with_added_tagger(config, lesson)
        silver = silver + rehearsal(taught, first, lesson, config, run.seed)
    random = np.random.default_rng(run.seed)
    repeats = config.training.gold_repeats if silver else 1
    sentences = [
        vary_punctuation(each, config.training, random) for each in gold * repeats + silver
    ]
    partial = config.can(Ability.PARTIAL)
    labels = collect_labels(_flat(gold + sentences), known, partial)
    if not labels.standards:
        raise ZhparseError("no sentence gives its words. Add some that do, or use --init bundled.")
    sentences = [in_standards(each, labels.standards) for each in sentences]

    with strategy.scope():
        if parent and first and lesson:
            strings = whole_words(taught, config, lesson)
            network = continued_network(config, labels, strings, parent, word_lists)
            quick = set(strings).difference(parent.strings)
            quick |= corrected_strings(taught, first, longest) if partial else set()
            rates = continued_rates(network, parent, quick, lesson, run.replace_labels)
        elif donor := run.encoder_of:
            network = Network(config, labels, donor.strings, word_lists=donor.word_lists)
            network.embedding.set_weights(donor.embedding.get_weights())
            network.encoder.set_weights(donor.encoder.get_weights())
            rates = plain_rates(network, set())
        else:
            # Repeats of one sentence must not make its strings look common.
            strings = collect_strings([forms[-1] for forms in taught], config.embedding, vectors)
            network = new_network(config, labels, strings, vectors, word_lists)
            rates = plain_rates(network, set(strings))
    examples = make_examples(sentences, network.labels, config)
    texts = texts_to_judge(corpus, continued=first is not None)
    network.encoder.prepare_for([forms[0]["characters"] for forms in examples], texts)
    weights = zip(network.trainable_variables, rates.shares, strict=True)
    log.info(
        "Training %s (%.1f M weights) on %d sentences and %d model-labelled or made-up ones",
        config.preset,
        sum(np.count_nonzero(np.broadcast_to(share, v.shape)) for v, share in weights) / 1e6,
        len(gold),
        len(silver),
    )
    fingerprint = _fingerprint(network, examples, run.seed)
    judge = Judge(network, corpus, first, lesson, guarded=not run.replace_labels)
    loop = Loop(network, strategy, examples, judge, run.out, run.seed, rates)
    loop.fit(fingerprint, run.epochs, run.resume, continued=first is not None)


def _flat(sentences: Sequence[Forms]) -> list[Annotated]:
    return [each for forms in sentences for each in forms]


def _read_structures(path: Path) -> WordStructures:
    unfolded = read_word_structures(path, fold=str)
    return dict(zip(fold_strings(list(unfolded)), unfolded.values(), strict=True))


def _fingerprint(network: Network, examples: Sequence[tuple[Example, ...]], seed: int) -> str:
    digest = hashlib.sha256(repr((dataclasses.asdict(network.settings), seed)).encode())
    digest.update(repr((network.labels, network.strings, network.word_lists)).encode())
    for forms in examples:
        for array in (array for example in forms for array in example.values()):
            digest.update(array.tobytes())
    return digest.hexdigest()
