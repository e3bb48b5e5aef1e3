"""The model that a run continues, and packaged sentences as it labels them."""

import logging
from collections.abc import Collection, Iterable
from importlib import resources

import numpy as np

from keras_zhparse.document import Sentence
from keras_zhparse.models.network import Network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.tasks.labels import COMMON, TREEBANK
from keras_zhparse.training.corpus import Corpus

log = logging.getLogger(__name__)
_HELD_OUT_EVERY = 12


def packaged_texts(held_out: bool) -> list[str]:
    """No run learns from those that are held out."""
    texts = resources.files(__package__).joinpath("replay.txt").read_text("utf-8").splitlines()
    return [text for at, text in enumerate(texts) if (at % _HELD_OUT_EVERY == 0) == held_out]


def parsed(parser: Parser, texts: Iterable[str]) -> list[Sentence]:
    documents = parser.parse_many(texts, one_sentence=True)
    return [sentence for document in documents for sentence in document.sentences]


class FirstModel:
    def __init__(self, network: Network) -> None:
        self.network, self.labels = network, network.labels
        # The one that users get by default comes first.
        self.standards = network.labels.standards[::-1] or (TREEBANK,)
        self._parsers: dict[str, Parser] = {}

    def parse(self, texts: Iterable[str], standard: str) -> list[Sentence]:
        standard = standard if standard in self.standards else self.standards[0]
        if standard not in self._parsers:
            self._parsers[standard] = Parser(self.network, words=standard)
        return parsed(self._parsers[standard], texts)


def replayed(first: FirstModel, count: int, names: Collection[str], seed: int) -> Corpus:
    """Silver sentences, which the standards take by turns. They will deny every label that the
    first model lacks, so those that hold one of such a label's `names` are left out."""
    texts = packaged_texts(held_out=False)
    texts = [text for text in texts if not any(name in text for name in names)] or texts
    texts = [texts[at] for at in np.random.default_rng(seed).permutation(len(texts))[:count]]
    log.info("Replaying %d packaged sentences, as the first model labels them", len(texts))
    labelled: dict[str, list[Sentence]] = {TREEBANK: [], COMMON: []}
    for turn, standard in enumerate(first.standards):
        labelled[standard] = first.parse(texts[turn :: len(first.standards)], standard)
    return Corpus(silver=labelled[TREEBANK], common=Corpus(silver=labelled[COMMON]))
