"""Epochs: steps, a score on dev, the best model kept, and a checkpoint."""

import logging
import math
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from keras_zhparse.document import Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.evaluation import score
from keras_zhparse.models.network import Network
from keras_zhparse.models.storage import save_network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.training.batching import plan_batches
from keras_zhparse.training.board import Board
from keras_zhparse.training.checkpoint import Progress, restore_checkpoint, save_checkpoint
from keras_zhparse.training.distribution import agreed, is_chief
from keras_zhparse.training.examples import Example
from keras_zhparse.training.frozen import frozen_outputs
from keras_zhparse.training.stepper import Stepper

log = logging.getLogger(__name__)
_CHECKPOINT_SECONDS = 120
_WARM_UP_SHARE, _LONGEST_WARM_UP = 0.05, 200
_AVERAGE_EVERY = 10
_SAMPLE_PARSES = 3


class Loop:
    def __init__(
        self,
        network: Network,
        strategy: tf.distribute.Strategy,
        examples: Sequence[Example],
        dev: Sequence[Sentence],
        out: Path,
        seed: int,
    ) -> None:
        self._network, self._strategy, self._examples = network, strategy, examples
        self._dev, self._out, self._seed = dev, out, seed
        self._config = network.settings.training
        self._stepper = Stepper(network, strategy, examples[0])
        self._dev_texts = [sentence.text for sentence in dev]
        bert = network.settings.bert
        cached = tf.Variable(frozen_outputs(network, self._dev_texts)) if bert else None
        self._parser = Parser(network, cached=cached)
        self._board: Board | None = None  # only the chief has one, and only the chief writes

    def fit(self, fingerprint: str, epochs: int | None, resume: bool) -> None:
        progress = Progress(fingerprint)
        if resume:
            progress = restore_checkpoint(self._out, fingerprint, self._stepper.state)
            log.info("Resuming after epoch %d, batch %d", progress.epoch, progress.batch)
        if is_chief(self._strategy):
            self._board = Board(self._out / "tensorboard", self._network)
        self._checkpoint(progress)
        last_epoch = epochs or self._config.max_epochs
        patience = math.inf if epochs else self._config.patience
        while progress.epoch < last_epoch and progress.epoch - progress.best_epoch < patience:
            summary = self._run_epoch(progress, last_epoch)
            progress.epoch, progress.batch = progress.epoch + 1, 0
            with self._stepper.averaged_weights():
                scores = self._judge(progress)
            self._checkpoint(progress)
            figures = " ".join(f"{name} {value:.2f}" for name, value in scores.items())
            log.info("Epoch %d/%d: %s; dev %s", progress.epoch, last_epoch, summary, figures)
        log.info("The best model, from epoch %d, is in %s", progress.best_epoch, self._out)

    def _run_epoch(self, progress: Progress, last_epoch: int) -> str:
        random = np.random.default_rng([self._seed, progress.epoch])
        batches = plan_batches(self._examples, self._config.batch_characters, random)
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
            characters += sum(len(example.characters) for example in batch)
            self._average(progress, len(batches))
            if time.monotonic() - saved > _CHECKPOINT_SECONDS and progress.batch < len(batches):
                self._checkpoint(progress)
                saved = time.monotonic()
        speed = characters / (time.monotonic() - started)
        if self._board:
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

    def _judge(self, progress: Progress) -> dict[str, float]:
        """Score on dev, and keep the model if it is the best so far."""
        documents = self._parser._parse_batch(self._dev_texts, "sentence")
        scores = score(self._dev, [sentence for each in documents for sentence in each.sentences])
        arcs = scores.get("las", scores.get("uas", 0.0))
        merit = agreed(self._strategy, scores["words"] + 2 * arcs + scores.get("brackets", 0.0))
        improved = merit > progress.best_merit
        if improved:
            progress.best_merit, progress.best_epoch = merit, progress.epoch
        if self._board:
            self._board.scalars("dev", scores, progress.step)
            self._board.samples(documents[:_SAMPLE_PARSES], progress.step)
            if improved:
                save_network(self._network, self._out, scores)
                self._board.embeddings()
        return scores

    def _checkpoint(self, progress: Progress) -> None:
        if self._board:
            save_checkpoint(self._out, progress, self._stepper.state)
