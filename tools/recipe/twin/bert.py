"""Public BERT's constants, and its layers over the tokens of a batch with no padding."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from recipe.twin.layers import shifted

_ATTENTION = [f"attention.self.{name}" for name in ("query", "key", "value")]
PRODUCTS = (_ATTENTION, ["attention.output.dense"], ["intermediate.dense"], ["output.dense"])
_NORMS = ("attention.output", "output")
_EPSILON, _IGNORED = 1e-12, -1e9
Norm = tuple[Tensor, Tensor]


class Product(Protocol):
    def __call__(self, rows: Tensor) -> Tensor:
        """Times a kernel, plus a bias."""


class Packing(NamedTuple):
    """Between [B, n] places and the T tokens among them."""

    tokens: Tensor  # [B, n], the token at each place
    places: Tensor  # [T], in the flattened batch
    padding: Tensor  # [B, 1, 1, n], added to attention's logits

    @classmethod
    def of(cls, mask: Tensor) -> "Packing":
        tokens = mask.flatten().cumsum(0).view_as(mask) - 1
        return cls(tokens, mask.flatten().nonzero()[:, 0], ~mask[:, None, None] * _IGNORED)

    def packed(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.places)

    def padded(self, packed: Tensor) -> Tensor:
        return packed.index_select(0, self.tokens.flatten()).unflatten(0, self.tokens.shape)


class Bert:
    def __init__(self, folder: Path, tokens: Path, device: torch.device) -> None:
        self.heads = json.loads((folder / "config.json").read_bytes())["num_attention_heads"]
        self.weights = {
            key.removeprefix("bert.")
            .replace("gamma", "weight")
            .replace("beta", "bias"): value.float()
            for key, value in load_file(folder / "model.safetensors", str(device)).items()
        }
        with np.load(tokens) as stored:
            self.tokens = {
                name: torch.from_numpy(each).long().to(device) for name, each in stored.items()
            }
        points = map(chr, range(len(self.tokens["alone"])))
        self.alphanumeric = torch.tensor(
            [c.isascii() and c.isalnum() for c in points], device=device
        )
        self.alphanumeric &= self.tokens["alone"] != self.tokens["alone"][0]  # the unknown token

    def joined(self, layer: int, names: list[str], part: str) -> Tensor:
        return torch.cat([self.weights[f"encoder.layer.{layer}.{name}.{part}"] for name in names])

    def norms(self, layer: int) -> list[Norm]:
        return [self._norm(f"encoder.layer.{layer}.{name}") for name in _NORMS]

    def embed(self, characters: Tensor) -> tuple[Tensor, Packing]:
        """[T, width], with a marker at either end of each row."""
        points = characters * (characters < len(self.alphanumeric))
        continues = shifted(self.alphanumeric[points], 1)
        ids = torch.where(continues, self.tokens["after"][points], self.tokens["alone"][points])
        mask = functional.pad(characters > 0, [2, 0], value=True)
        ids = torch.where(shifted(mask, -1), functional.pad(ids, [1, 1]), self.tokens["markers"][1])
        ids[:, 0] = self.tokens["markers"][0]
        words, positions, segments = (
            self.weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        packing = Packing.of(mask)
        states = packing.packed(words[ids] + positions[: ids.shape[1]] + segments[0])
        return _normalised(states, self._norm("embeddings")), packing

    def _norm(self, owner: str) -> Norm:
        return self.weights[f"{owner}.LayerNorm.weight"], self.weights[f"{owner}.LayerNorm.bias"]


def layer(
    states: Tensor,
    packing: Packing,
    products: Sequence[Product],
    norms: Sequence[Norm],
    heads: int,
    kept: Tensor,
) -> Tensor:
    """`kept` [2, T, width] scales each of the two changes, for dropout."""
    parts = packing.padded(products[0](states)).unflatten(2, (3, heads, -1))
    queries, keys, values = parts.permute(2, 0, 3, 1, 4)
    logits = queries @ keys.mT * queries.shape[-1] ** -0.5 + packing.padding
    context = packing.packed((logits.softmax(-1) @ values).transpose(1, 2)).flatten(1)
    states = _normalised(states + products[1](context) * kept[0], norms[0])
    hidden = functional.gelu(products[2](states))
    return _normalised(states + products[3](hidden) * kept[1], norms[1])


def compiled_layer() -> Callable[..., Tensor]:
    """Compiled once for batches of any shape."""
    compiled = torch.compile(layer)

    def run(states: Tensor, packing: Packing, *others: Any) -> Tensor:
        varying = ([0], [0, 1], [0], [0, 3], [1])
        for tensor, axes in zip((states, *packing, others[-1]), varying, strict=True):
            torch._dynamo.maybe_mark_dynamic(tensor, axes)
        return compiled(states, packing, *others)

    return run


def _normalised(states: Tensor, norm: Norm) -> Tensor:
    return functional.layer_norm(states, norm[0].shape, *norm, _EPSILON)
