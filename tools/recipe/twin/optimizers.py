"""Adam. If a schedule asks for them, Muon for hidden layers and Adagrad for the strings' table."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from recipe.twin.layers import Settings

_CLIP_NORM = 1.0
# Adam moves a rare string as far for a tiny gradient as for a large one, and so blurs its vector.
_FIRST_SUM_OF_SQUARES = 1e-7


class Optimizers:
    def __init__(self, network: nn.Module, schedule: Settings) -> None:
        self._weights = {n: each for n, each in network.named_parameters() if each.requires_grad}
        groups: dict[str, list[Tensor]] = {}
        for name, weights in self._weights.items():
            weights.grad = torch.zeros_like(weights)  # the table's sparse gradient is added to it
            groups.setdefault(_kind(name, schedule), []).append(weights)
        self._owners: dict[Tensor, torch.optim.Optimizer] = {}
        self._peaks: dict[torch.optim.Optimizer, float] = {}
        for kind, weights in groups.items():
            optimizer = _optimizer(kind, weights, schedule)
            self._owners |= dict.fromkeys(weights, optimizer)
            self._peaks[optimizer] = schedule[kind]

    def step(self, share_of_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._weights.values(), _CLIP_NORM)
        for optimizer, peak in self._peaks.items():
            optimizer.param_groups[0]["lr"] = peak * share_of_rate
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)

    def tensors(self) -> dict[str, Tensor]:
        """The weights that learn, and what is remembered of their gradients."""
        found: dict[str, Tensor] = {}
        for name, weights in self._weights.items():
            state = self._owners[weights].state[weights]
            found |= {name: weights} | {f"{name}/{part}": each for part, each in state.items()}
        return {key: each.detach().clone() for key, each in found.items()}

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        for key, tensor in tensors.items():
            name, _, part = key.partition("/")
            weights = self._weights[name]
            if part:
                self._owners[weights].state[weights][part] = tensor
            else:
                weights.data.copy_(tensor)


def _kind(name: str, schedule: Settings) -> str:
    """The schedule's key for the rate of these weights."""
    if ".weight" in name and "_output." not in name and "muon_rate" in schedule:
        return "muon_rate"
    is_table = name == "embedding.table" and "table_rate" in schedule
    return "table_rate" if is_table else "learning_rate"


def _optimizer(kind: str, weights: list[Tensor], schedule: Settings) -> torch.optim.Optimizer:
    if kind == "muon_rate":
        return torch.optim.Muon(weights, 0, schedule["muon_decay"], adjust_lr_fn="match_rms_adamw")
    if kind == "table_rate":
        first, on_cpu = _FIRST_SUM_OF_SQUARES, weights[0].is_cpu
        return torch.optim.Adagrad(weights, initial_accumulator_value=first, fused=on_cpu)
    return torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=schedule["decay"], fused=True)
