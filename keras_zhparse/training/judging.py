"""A model in training, scored in each word standard, and beside the model that it continues."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from keras_zhparse.document import Document, Sentence
from keras_zhparse.evaluation import score
from keras_zhparse.evaluation.calibration import Outcome, outcomes
from keras_zhparse.models.config import Ability
from keras_zhparse.models.network import Calibration, Network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.tasks import TASKS, WORDS
from keras_zhparse.tasks.labels import STANDARDS
from keras_zhparse.tasks.lesson import Label, Lesson
from keras_zhparse.training.corpus import Corpus, spread
from keras_zhparse.training.drift import Drift, drift
from keras_zhparse.training.new_labels import has_label, label_scores
from keras_zhparse.training.replay import FirstModel, packaged_texts, parsed

# Fewer words than this, or fewer answers that are wrong or right, would calibrate by chance.
_FEWEST_WORDS, _FEWEST_ERRORS = 2000, 50
_SUREST = 1e-4
_NEWTON_STEPS = 25
_MOST_TRAINING, _STAND_INS, _SAMPLES = 500, 50, 3


class Verdict(NamedTuple):
    scores: dict[str, float]  # those of a second standard have its name in front
    merit: float
    samples: list[Document]
    calibration: Calibration
    label_scores: dict[str, float]  # of the labels that the first model lacks
    drift: Drift | None


class _Trial(NamedTuple):
    standard: str
    gold: Sequence[Sentence]
    parser: Parser


def texts_to_judge(corpus: Corpus, continued: bool) -> list[str]:
    """All that a Judge may parse."""
    sentences = [each for part in corpus.by_standard for each in part.dev]
    sentences += corpus.taught if continued else ()
    return [*_probes(continued), *(each.text for each in sentences)]


def _probes(continued: bool) -> list[str]:
    return packaged_texts(held_out=True)[: None if continued else _SAMPLES]


class Judge:
    def __init__(
        self,
        network: Network,
        corpus: Corpus,
        first: FirstModel | None = None,
        lesson: Lesson | None = None,
        guarded: bool = True,
    ) -> None:
        """With no dev sentences, a sample of the training ones is scored."""
        self._first_calibration, network.calibration = network.calibration, {}
        self.has_dev = any(part.dev for part in corpus.by_standard)
        self.sentences = "dev" if self.has_dev else "train"
        self._lesson, self._guarded = lesson, guarded
        self._trials = [
            _Trial(standard, gold, self._parser(network, standard))
            for standard, part in zip(STANDARDS, corpus.by_standard, strict=True)
            if (gold := part.dev if self.has_dev else spread(part.train, _MOST_TRAINING))
        ]
        taught = corpus.taught
        texts = {each.text for each in taught}
        self._scored = [each for trial in self._trials for each in trial.gold]
        # A model is too sure of what it was trained on.
        self._calibrates = 2 * sum(each.text in texts for each in self._scored) < len(self._scored)
        # A new label that those sentences lack is scored on training sentences that have it.
        self._stand_ins: dict[Label, list[Sentence]] = {
            label: list(islice((each for each in taught if has_label(each, label)), _STAND_INS))
            for label in (lesson.new_labels if lesson else ())
            if not any(has_label(each, label) for each in self._scored)
        }
        self._probes = _probes(continued=first is not None)
        self._before = first.parse(self._probes, self._trials[0].standard) if first else []

    @staticmethod
    def _parser(network: Network, standard: str) -> Parser:
        words = standard if standard in network.labels.standards else network.labels.standards[0]
        return Parser(network, words=words, confidence=network.settings.can(Ability.CHANCES))

    def judge(self) -> Verdict:
        scores: dict[str, float] = {}
        merit, all_found = 0.0, []
        for standard, gold, parser in self._trials:
            found = parsed(parser, (each.text for each in gold))
            figures, prefix = score(gold, found), f"{standard}_" if scores else ""
            scores |= {prefix + name: value for name, value in figures.items()}
            merit += _merit(figures)
            all_found += found
        calibration = dict(self._first_calibration)
        if self._calibrates and sum(len(each.words) for each in all_found) >= _FEWEST_WORDS:
            for kind, own in outcomes(self._scored, all_found).items():
                if fitted := _fitted(own):
                    calibration[kind] = fitted
        parser = self._trials[0].parser
        probes = list(parser.parse_many(self._probes, one_sentence=True))
        new, moved = {}, None
        if self._lesson:
            new = label_scores(self._scored, all_found, self._lesson.new_labels)
            for label, gold in self._stand_ins.items():
                new |= label_scores(gold, parsed(parser, (each.text for each in gold)), [label])
            after = [sentence for document in probes for sentence in document.sentences]
            moved = drift(self._before, after, self._lesson)
            moved = moved if self._guarded else moved._replace(too_far=[])
        return Verdict(scores, merit, probes[:_SAMPLES], calibration, new, moved)


def _merit(scores: dict[str, float]) -> float:
    """Each task's score, by its weight. Tags count through a tree that needs them."""
    scored = {task: scores[name] for task in TASKS.values() if (name := task.measure_among(scores))}
    implied = {name for task in scored for name in task.needs} - {WORDS.name}
    return sum(task.weight * value for task, value in scored.items() if task.name not in implied)


def _fitted(judged: Sequence[Outcome]) -> tuple[float, float] | None:
    """Platt scaling: a logistic regression on the chances' logits."""
    chances, right = np.array(judged, float).T
    if min(right.sum(), (1 - right).sum()) < _FEWEST_ERRORS:
        return None
    chances = chances.clip(_SUREST, 1 - _SUREST)
    inputs = np.stack([np.log(chances / (1 - chances)), np.ones_like(chances)], 1)
    weights = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        fitted = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * (fitted * (1 - fitted)) @ inputs + np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (right - fitted) - weights)
    return (float(weights[0]), float(weights[1])) if weights[0] > 0 else None
