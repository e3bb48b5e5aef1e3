"""Sentences that a model labels for itself, so that further training forgets nothing."""

import dataclasses
import logging
from importlib import resources

import numpy as np

from keras_zhparse.document import Sentence
from keras_zhparse.models.labels import COMMON, TREEBANK
from keras_zhparse.models.network import Network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.training.corpus import Corpus

log = logging.getLogger(__name__)


def with_replay(corpus: Corpus, parent: Network, count: int, seed: int) -> Corpus:
    """The standards take the sentences by turns."""
    texts = resources.files(__package__).joinpath("replay.txt").read_text("utf-8").splitlines()
    texts = [texts[at] for at in np.random.default_rng(seed).permutation(len(texts))[:count]]
    log.info("Replaying %d packaged sentences, as the first model labels them", len(texts))
    standards = parent.labels.standards or (TREEBANK,)
    labelled: dict[str, list[Sentence]] = {TREEBANK: [], COMMON: []}
    for turn, standard in enumerate(standards):
        parser = Parser(parent, words=standard)
        documents = parser.parse_many(texts[turn :: len(standards)], one_sentence=True)
        labelled[standard] += (each for document in documents for each in document.sentences)
    treebank, common = corpus.by_standard
    common = dataclasses.replace(common, silver=[*common.silver, *labelled[COMMON]])
    return Corpus(treebank.train, treebank.dev, [*treebank.silver, *labelled[TREEBANK]], common)
