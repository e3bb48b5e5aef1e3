"""A model in training, scored on the dev sentences of each word standard."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from keras_zhparse.document import Document, Sentence
from keras_zhparse.evaluation import score
from keras_zhparse.evaluation.alignment import Side
from keras_zhparse.models.labels import STANDARDS, TREEBANK
from keras_zhparse.models.network import UNCALIBRATED, Calibration, Network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.training.corpus import Corpus

# Fewer words than this, or fewer errors, would calibrate by chance.
_FEWEST_OUTCOMES, _FEWEST_ERRORS = 2000, 50
_SUREST = 1e-4
_NEWTON_STEPS = 25


class Verdict(NamedTuple):
    scores: dict[str, float]  # those of a second standard have its name in front
    merit: float
    documents: list[Document]
    calibration: Calibration


class Judge:
    def __init__(self, network: Network, corpus: Corpus) -> None:
        self._first_calibration, network.calibration = network.calibration, UNCALIBRATED
        self._trials = [
            (standard, part.dev, self._parser(network, standard))
            for standard, part in zip(STANDARDS, corpus.by_standard, strict=True)
            if part.dev
        ]

    @staticmethod
    def _parser(network: Network, standard: str) -> Parser:
        words = standard if standard in network.labels.standards else TREEBANK
        return Parser(network, words=words, confidence=bool(network.settings.graph))

    def judge(self) -> Verdict:
        scores: dict[str, float] = {}
        outcomes: list[tuple[int, float, bool]] = []
        merit, documents = 0.0, []
        for standard, gold, parser in self._trials:
            own = list(parser.parse_many((each.text for each in gold), one_sentence=True))
            found = [sentence for document in own for sentence in document.sentences]
            figures, prefix = score(gold, found), f"{standard}_" if scores else ""
            scores |= {prefix + name: value for name, value in figures.items()}
            merit += _merit(figures)
            documents += own
            outcomes += _outcomes(gold, found)
        calibration = tuple(
            _fitted([pair for kind, *pair in outcomes if kind == place]) or first
            for place, first in enumerate(self._first_calibration)
        )
        return Verdict(scores, merit, documents, calibration)


def _merit(scores: dict[str, float]) -> float:
    trees = 2 * scores.get("las", scores.get("uas", 0.0)) + scores.get("brackets", 0.0)
    tags = scores.get("upos", scores.get("xpos", 0.0))
    # Entities are few, and their score would otherwise pick the epoch by its noise.
    return scores.get("words", 0.0) + (trees or tags) + scores.get("entities", 0.0) / 4


def _outcomes(
    gold: Sequence[Sentence], found: Sequence[Sentence]
) -> Iterator[tuple[int, float, bool]]:
    """(place in a Confidence, the chance, whether it came true)"""
    chances = [each for sentence in found for each in sentence.confidences or ()]
    if not chances or not all(sentence.segmented for sentence in gold):
        return
    expected = {placed.span: placed for placed in Side(gold).words}
    for (word, span, head), chance in zip(Side(found).words, chances, strict=True):
        yield 0, chance.word, span in expected
        if span not in expected:
            continue
        right, _, right_head = expected[span]
        if chance.tag is not None and (right.upos or right.xpos):
            yield 1, chance.tag, right.upos in (None, word.upos) and right.xpos in (None, word.xpos)
        if chance.head is not None and right.head is not None:
            yield 2, chance.head, head == right_head


def _fitted(outcomes: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """Platt scaling: a logistic regression on the chances' logits."""
    chances, right = np.array(outcomes, float).reshape(-1, 2).T
    if len(right) < _FEWEST_OUTCOMES or (1 - right).sum() < _FEWEST_ERRORS:
        return None
    chances = chances.clip(_SUREST, 1 - _SUREST)
    inputs = np.stack([np.log(chances / (1 - chances)), np.ones_like(chances)], 1)
    weights = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        fitted = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * (fitted * (1 - fitted)) @ inputs + np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (right - fitted) - weights)
    return (float(weights[0]), float(weights[1])) if weights[0] > 0 else None
