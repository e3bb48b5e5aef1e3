"""A fixed number of Adam's steps, from which a killed run resumes."""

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
from recipe.twin.precision import quick_products

log = logging.getLogger(__name__)
_REPORTS, _WARM_UP_SHARE, _CLIP_NORM = 5, 0.04, 1.0
_MOST_WORKERS, _SECONDS_BETWEEN_SAVES = 5, 120
_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


def fit(
    network: Network,
    rounds: Rounds,
    schedule: Settings,
    dev: Mapping[str, Rows],
    checkpoint: Path,
    teacher: Network | None = None,
) -> None:
    device, steps = network.embedding.table.device, schedule["steps"]
    groups = [
        {
            "params": [
                weights
                for name, weights in network.named_parameters()
                if (".adapters." in name) == of_bert
            ],
            "share": share,
        }
        for of_bert, share in ((False, 1.0), (True, schedule.get("adapter_share", 1.0)))
    ]
    optimizer = torch.optim.AdamW(
        groups, betas=(0.9, 0.98), weight_decay=schedule["decay"], fused=True
    )
    step = _restore(checkpoint, network, optimizer) if checkpoint.exists() else 0
    for _, weights in _learning(network):  # the table's sparse gradient is added to these
        weights.grad = torch.zeros_like(weights)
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
            rate = min(step / (_WARM_UP_SHARE * steps), 1 - (step - 1) / steps)
            for group in optimizer.param_groups:
                group["lr"] = schedule["learning_rate"] * group["share"] * rate
            batch = Batch(*(each.to(device, non_blocking=True).long() for each in batch))
            with quick_products(device):
                total = loss(network, batch, teacher)
            total.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), _CLIP_NORM)
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)
        reports = step * _REPORTS // steps > (step - STEPS_IN_ROUND) * _REPORTS // steps
        if reports or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
            if not total.isfinite():
                raise ArithmeticError("training diverged")
            _save(checkpoint, network, optimizer, step)
            saved = time.monotonic()
        if reports:
            scores = {name: rough_scores(network, each) for name, each in dev.items()}
            log.info("Step %d/%d, %.0f s: %s", step, steps, time.monotonic() - started, scores)


def _learning(network: Network) -> list[tuple[str, torch.nn.Parameter]]:
    return [(name, each) for name, each in network.named_parameters() if each.requires_grad]


def _save(path: Path, network: Network, optimizer: torch.optim.Optimizer, step: int) -> None:
    tensors = {"step": torch.tensor(step)}
    for name, weights in _learning(network):
        state = {f"{name}/{part}": optimizer.state[weights][part] for part in _ADAM_STATE}
        tensors |= {key: each.detach().clone() for key, each in (state | {name: weights}).items()}
    save_file(tensors, scratch := path.with_suffix(".partial"))
    scratch.replace(path)


def _restore(path: Path, network: Network, optimizer: torch.optim.Optimizer) -> int:
    tensors = load_file(path, str(network.embedding.table.device))
    for name, weights in _learning(network):
        weights.data.copy_(tensors[name])
        optimizer.state[weights] = {part: tensors[f"{name}/{part}"] for part in _ADAM_STATE}
    return int(tensors["step"])
