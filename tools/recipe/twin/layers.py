"""What the encoders and heads share. B rows, n characters."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

Settings = dict[str, Any]
_BASE = 0x110005
FORGET_BIAS = 1.0
_CHARACTER_FORGETTING, _MATCH_FORGETTING, _MATCH_SIZE = 0.2, 0.15, 8


def affine(width: int, units: int, zeros: bool = False) -> nn.Linear:
    layer = nn.Linear(width, units)
    (nn.init.zeros_ if zeros else nn.init.xavier_uniform_)(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def table(rows: int, size: int, scale: float) -> nn.Parameter:
    return nn.Parameter(scale * torch.randn(rows, size))


def pick(values: Tensor, positions: Tensor) -> Tensor:
    """Each row's own `positions` [B, P] out of `values` [B, n] or [B, n, width]."""
    if values.ndim == 2:
        return values.gather(1, positions)
    return values.gather(1, positions[..., None].expand(-1, -1, values.shape[2]))


def shifted(values: Tensor, steps: int) -> Tensor:
    """Along the second axis, to later places if `steps` is positive; zeros come in."""
    edges = [0, 0] * (values.ndim - 2) + [max(steps, 0), max(-steps, 0)]
    return functional.pad(values, edges).narrow(1, max(-steps, 0), values.shape[1])


class TimeDropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return inputs
        return inputs * functional.dropout(torch.ones_like(inputs[:, :1]), self.rate)


class BiLSTM(nn.Module):
    """Packed sequences would need the lengths on the CPU, so each row is reversed by a gather."""

    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.sides = nn.ModuleList(nn.LSTM(width, units, batch_first=True) for _ in range(2))
        for name, weights in self.named_parameters():
            if "weight" in name:
                nn.init.normal_(weights, 0, weights.shape[1] ** -0.5)
            else:
                nn.init.zeros_(weights).data[units : 2 * units] = FORGET_BIAS / 2

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        steps = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)
        backward = pick(self.sides[1](pick(inputs, mirrored))[0], mirrored)
        return torch.cat([self.sides[0](inputs)[0], backward], -1)


class Substrings(NamedTuple):
    ids: Tensor  # [B, n, longest]
    kinds: Tensor


class StringEmbedding(nn.Module):
    keys: Tensor
    ids: Tensor
    kinds: Tensor

    def __init__(self, settings: Settings, strings: list[str], lists: list[list[str]]) -> None:
        super().__init__()
        self.longest, self.forget = settings["longest"], settings["forget"]
        self.table = table(len(strings) + 1, settings["size"], 0.1)
        rows = {string: row for row, string in enumerate(strings, 1)}
        kinds = {word: kind for kind, words in enumerate(lists, 1) for word in words}
        known = list(rows | kinds)
        keys, order = keys_of(known).sort()
        self.register_buffer("keys", keys, persistent=False)
        for name, values in (("ids", rows), ("kinds", kinds)):
            column = torch.tensor([values.get(each, 0) for each in known])[order]
            self.register_buffer(name, column, persistent=False)

    def substrings(self, characters: Tensor) -> Substrings:
        keys = [characters]
        for offset in range(1, self.longest):
            keys.append(keys[-1] * _BASE + shifted(characters, -offset))
        wanted = torch.stack(keys, -1)
        nearest = torch.searchsorted(self.keys, wanted).clamp(max=len(self.keys) - 1)
        found = self.keys[nearest] == wanted
        ids, kinds = self.ids[nearest] * found, self.kinds[nearest] * found
        if self.training:
            draws = torch.rand(2, *ids.shape, device=ids.device)
            draws[0, :, :, 0] /= _CHARACTER_FORGETTING
            ids, kinds = ids * (draws[0] > self.forget), kinds * (draws[1] > _MATCH_FORGETTING)
        return Substrings(ids, kinds)

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.table, sparse=True)


def keys_of(strings: Sequence[str]) -> Tensor:
    """A string's code points as digits, wrapping at 64 bits."""
    points = np.array(strings)[:, None].view(np.int32)
    keys = np.zeros(len(strings), np.int64)
    for column in points.T:
        keys = np.where(column > 0, keys * _BASE + column, keys)
    return torch.from_numpy(keys)


def with_endings(starting: Tensor) -> Tensor:
    """[B, n, longest] -> the strings of 2, 3, … characters that start here, then that end here."""
    longer = starting.unbind(2)[1:]
    return torch.stack([*longer, *(shifted(each, at) for at, each in enumerate(longer, 1))], 2)


class WordListMatches(nn.Module):
    def __init__(self, lists: int, longest: int, width: int) -> None:
        super().__init__()
        self.table = table(lists + 1, _MATCH_SIZE, 1.0)
        self.project = affine(2 * (longest - 1) * _MATCH_SIZE, width, zeros=True)

    def forward(self, substrings: Substrings) -> Tensor:
        # So few rows are looked up so often that a product has the quicker gradient.
        kinds = torch.arange(len(self.table), device=self.table.device)
        chosen = (with_endings(substrings.kinds)[..., None] == kinds).float()
        return self.project((chosen @ self.table).flatten(2))


def keras_weights(module: nn.Module) -> dict[str, np.ndarray]:
    """By the path of attributes that leads to each in the Keras model."""
    found = {}
    for name, parameter in module.named_parameters():
        if ".sides." not in name:
            is_kernel = name.endswith(".weight")
            found[name.replace(".weight", ".kernel")] = parameter.T if is_kernel else parameter
    for name, lstm in module.named_modules():
        if isinstance(lstm, nn.LSTM):
            owner, side = name.split(".sides.")
            kernel, recurrent, bias, other_bias = lstm.parameters()
            parts = {
                "kernels": kernel.T,
                "recurrent_kernels": recurrent.T,
                "biases": bias + other_bias,
            }
            for part, weights in parts.items():
                i, f, candidate, o = weights.chunk(4, -1)
                f = f - FORGET_BIAS * (part == "biases")
                found[f"{owner}.{part}.{side}"] = torch.cat([i, f, o, candidate], -1)
    return {name: each.detach().cpu().contiguous().numpy() for name, each in found.items()}
