"""A fixed number of steps, from which a killed run resumes."""

import logging
import os
import time
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from recipe.rows import Rows
from recipe.twin.batches import STEPS_IN_ROUND, Batch, Rounds
from recipe.twin.labelling import rough_scores
from recipe.twin.layers import Settings
from recipe.twin.losses import loss
from recipe.twin.network import Network
from recipe.twin.optimizers import Optimizers
from recipe.twin.precision import quick_products

log = logging.getLogger(__name__)
_REPORTS, _WARM_UP_SHARE, _PHRASE_WEIGHT = 5, 0.04, 0.3
_MOST_WORKERS, _SECONDS_BETWEEN_SAVES = 5, 120


def fit(
    network: Network,
    rounds: Rounds,
    schedule: Settings,
    dev: Mapping[str, Rows],
    checkpoint: Path,
    guide: Network | None = None,
) -> None:
    device, steps = network.embedding.table.device, schedule["steps"]
    optimizers, step = Optimizers(network, schedule), 0
    if checkpoint.exists():
        tensors = load_file(checkpoint, str(device))
        step = int(tensors.pop("step"))
        optimizers.restore(tensors)
    numbers = range(step // STEPS_IN_ROUND, steps // STEPS_IN_ROUND)
    workers = min((os.cpu_count() or 1) // 3, _MOST_WORKERS)
    loader = torch.utils.data.DataLoader(
        rounds, None, sampler=numbers, num_workers=workers, pin_memory=device.type == "cuda"
    )
    started = saved = time.monotonic()
    for number, batches in zip(numbers, loader, strict=True):
        torch.manual_seed(number)
        network.train()
        for batch in batches:
            step += 1
            batch = Batch(*(each.to(device, non_blocking=True).long() for each in batch))
            with quick_products(device):
                total = loss(network, batch, guide, schedule.get("phrase_weight", _PHRASE_WEIGHT))
            total.backward()
            optimizers.step(min(step / (_WARM_UP_SHARE * steps), 1 - (step - 1) / steps))
        reports = step * _REPORTS // steps > (step - STEPS_IN_ROUND) * _REPORTS // steps
        if reports or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
            if not total.isfinite():
                raise ArithmeticError("training diverged")
            scratch = checkpoint.with_suffix(".partial")
            save_file(optimizers.tensors() | {"step": torch.tensor(step)}, scratch)
            scratch.replace(checkpoint)
            saved = time.monotonic()
        if reports:
            scores = {name: rough_scores(network, each) for name, each in dev.items()}
            log.info("Step %d/%d, %.0f s: %s", step, steps, time.monotonic() - started, scores)
