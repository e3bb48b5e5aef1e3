"""Epochs: steps, a score on dev, the best model kept, and a checkpoint."""

import logging
import math
import time
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.models.network import Network
from keras_zhparse.models.storage import save_network
from keras_zhparse.training.batching import plan_batches
from keras_zhparse.training.board import Board
from keras_zhparse.training.checkpoint import (
    BOARD,
    CHECKPOINT,
    Progress,
    restore_checkpoint,
    save_checkpoint,
)
from keras_zhparse.training.distribution import agreed, is_chief
from keras_zhparse.training.examples import Example
from keras_zhparse.training.judging import Judge, Verdict
from keras_zhparse.training.new_labels import advice
from keras_zhparse.training.rates import Rates
from keras_zhparse.training.stepper import Stepper

log = logging.getLogger(__name__)
_CHECKPOINT_SECONDS = 120
_WARM_UP_SHARE, _LONGEST_WARM_UP = 0.05, 200
_AVERAGE_EVERY = 10


class Loop:
    def __init__(
        self,
        network: Network,
        strategy: tf.distribute.Strategy,
        examples: Sequence[tuple[Example, ...]],
        judge: Judge,
        out: Path,
        seed: int,
        rates: Rates,
    ) -> None:
        """Each of `examples` is one sentence's forms, of which an epoch sees one."""
        self._network, self._strategy, self._examples = network, strategy, examples
        self._judge, self._out, self._seed = judge, out, seed
        self._config = network.settings.training
        self._stepper = Stepper(network, strategy, examples[0][0], rates)
        self._is_chief = is_chief(strategy)  # the one worker that writes

    def fit(self, fingerprint: str, epochs: int | None, resume: bool, continued: bool) -> None:
        progress = Progress(fingerprint)
        if resume:
            progress = restore_checkpoint(self._out, fingerprint, self._stepper.state)
            log.info("Resuming after epoch %d, batch %d", progress.epoch, progress.batch)
        elif continued:
            verdict = self._judge.judge()
            progress.first_merit = verdict.merit
            log.info("Before training: %s %s", self._judge.sentences, _figures(verdict.scores))
        if self._is_chief:
            self._board = Board(self._out / BOARD, self._network)
        self._checkpoint(progress)
        last_epoch = epochs or self._config.max_epochs
        patience = math.inf if epochs else self._config.patience
        while progress.epoch < last_epoch and progress.epoch - progress.best_epoch < patience:
            summary = self._run_epoch(progress, last_epoch)
            progress.epoch, progress.batch = progress.epoch + 1, 0
            with self._stepper.averaged_weights():
                verdict = self._judge.judge()
                self._keep_if_best(verdict, progress)
            self._checkpoint(progress)
            figures = f"{self._judge.sentences} {_figures(verdict.scores)}"
            log.info("Epoch %d/%d: %s; %s", progress.epoch, last_epoch, summary, figures)
            _log_effects(verdict)
        self._conclude(progress)

    def _conclude(self, progress: Progress) -> None:
        if not progress.best_epoch:
            if self._is_chief:
                (self._out / CHECKPOINT).unlink()
            raise ZhparseError(
                "no model was written: every epoch drifted far from the first model in what the "
                "data does not teach. Check the data with `zhparse convert --to tree`, above all "
                "its words. If it is meant to change the model this much, add --replace-labels."
            )
        log.info("Kept the model of epoch %d", progress.best_epoch)
        if missed := advice(progress.label_scores):
            warnings.warn(missed, ZhparseWarning, stacklevel=3)
        if progress.best_merit < progress.first_merit:
            warnings.warn(
                "training never matched the model that it started from; that may be the better",
                ZhparseWarning,
                stacklevel=2,
            )

    def _run_epoch(self, progress: Progress, last_epoch: int) -> str:
        random = np.random.default_rng([self._seed, progress.epoch])
        seen = [
            forms[(at + progress.epoch) % len(forms)] for at, forms in enumerate(self._examples)
        ]
        batches = plan_batches(seen, self._config.batch_characters, random)
        # One scale for all batches gives each sentence the same weight, whatever its company.
        scale = len(batches) / len(self._examples)
        losses: Counter[str] = Counter()
        characters, started = 0, time.monotonic()
        saved = started
        remaining = batches[progress.batch :]
        for batch in tqdm(remaining, f"epoch {progress.epoch + 1}", leave=False, disable=None):
            done = (progress.epoch + progress.batch / len(batches)) / last_epoch
            progress.step, progress.batch = progress.step + 1, progress.batch + 1
            rate = self._rate(progress.step, done, last_epoch * len(batches))
            losses.update(self._stepper.step(batch, rate, progress.step, scale))
            if not math.isfinite(losses.total()):
                raise ZhparseError("training diverged; lower training.learning_rate with --config")
            characters += sum(len(example["characters"]) for example in batch)
            self._average(progress, len(batches))
            if time.monotonic() - saved > _CHECKPOINT_SECONDS and progress.batch < len(batches):
                self._checkpoint(progress)
                saved = time.monotonic()
        speed = characters / (time.monotonic() - started)
        if self._is_chief:
            by_character = {name: loss / characters for name, loss in losses.items()}
            self._board.scalars("loss", by_character, progress.step)
            pace = {"characters_per_second": speed, "learning_rate": rate}
            self._board.scalars("train", pace, progress.step)
        return f"loss {losses.total() / characters:.3f}, {speed:.0f} characters/s"

    def _rate(self, step: int, done: float, total_steps: int) -> float:
        if not self._config.decay:
            return self._config.learning_rate
        warm_up = min(_WARM_UP_SHARE * total_steps, _LONGEST_WARM_UP)
        return self._config.learning_rate * min(step / warm_up, 1 - done)

    def _average(self, progress: Progress, batches: int) -> None:
        if self._config.average_epochs and progress.step % _AVERAGE_EVERY == 0:
            reach = min(self._config.average_epochs * batches, progress.step / 4)
            self._stepper.average(min(_AVERAGE_EVERY / reach, 1.0))

    def _keep_if_best(self, verdict: Verdict, progress: Progress) -> None:
        merit = agreed(self._strategy, verdict.merit)
        drifted = agreed(self._strategy, float(bool(verdict.drift and verdict.drift.too_far)))
        # A score on the training sentences cannot choose, so there the latest epoch stands.
        improved = not drifted and (merit > progress.best_merit or not self._judge.has_dev)
        if improved:
            progress.best_merit, progress.best_epoch = merit, progress.epoch
            progress.label_scores = verdict.label_scores
        if self._is_chief:
            self._board.scalars("dev", verdict.scores, progress.step)
            self._board.samples(verdict.samples, progress.step)
            if improved:
                self._network.calibration = verdict.calibration
                save_network(self._network, self._out, verdict.scores)
                self._board.embeddings()

    def _checkpoint(self, progress: Progress) -> None:
        if self._is_chief:
            save_checkpoint(self._out, progress, self._stepper.state)


def _log_effects(verdict: Verdict) -> None:
    if verdict.label_scores:
        log.info("  F1 of what is new: %s", _figures(verdict.label_scores, ", "))
    if verdict.drift:
        log.info("  Changed from the first model, on packaged sentences: %s", verdict.drift)
        if verdict.drift.too_far:
            kinds = " and ".join(verdict.drift.too_far)
            log.warning("  Not kept: its %s drifted far, which the data does not teach", kinds)


def _figures(scores: dict[str, float], separator: str = " ") -> str:
    return separator.join(f"{name} {value:.2f}" for name, value in scores.items())
