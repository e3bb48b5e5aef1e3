"""The student's convolutions, and the teacher's BERT with its adapters."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from recipe.twin.layers import (
    BiLSTM,
    Settings,
    StringEmbedding,
    Substrings,
    TimeDropout,
    WordListMatches,
    affine,
    shifted,
    table,
    with_endings,
)
from recipe.twin.precision import quickest

_ADAPTER_SCALE, _BERT_DROPOUT = 0.3, 0.1
_ATTENTION = [f"attention.self.{name}" for name in ("query", "key", "value")]
_PRODUCTS = (_ATTENTION, ["attention.output.dense"], ["intermediate.dense"], ["output.dense"])
# Multiplies its inputs by the kernel of this number, and adds the bias.
Product = Callable[[int, Tensor], Tensor]


class ConvolutionEncoder(nn.Module):
    def __init__(self, settings: Settings, strings: list[str], lists: int) -> None:
        """The characters come first among the `strings`."""
        super().__init__()
        own, embedding = settings["convolutions"], settings["embedding"]
        width, units = own["width"], own.get("lstm_units", 0)
        self.width, self.lstms_beside = width + 2 * units, units > 0
        self.dilations, self.cut_depth = own["dilations"], own["cut_depth"]
        self.character_table = table(sum(len(each) == 1 for each in strings) + 1, width, 0.1)
        self.project = affine(5 * embedding["size"], width)
        self.matches = WordListMatches(lists, embedding["longest"], width)
        self.windows = nn.ModuleList(affine(3 * width, width) for _ in self.dilations)
        self.lstms = nn.ModuleList(
            BiLSTM(2 * units if at and units else width, units or width // 2)
            for at in range(own["lstm_layers"])
        )
        self.dropout = TimeDropout(own["dropout"])

    def forward(
        self, characters: Tensor, substrings: Substrings, embedding: StringEmbedding
    ) -> tuple[Tensor, Tensor]:
        """The vectors, and those that word boundaries read."""
        mask, own = characters > 0, substrings.ids[:, :, :1]
        strings = embedding(torch.cat([own, with_endings(substrings.ids)], 2))
        longer = embedding.longest - 2
        alone, pair, after, pair_before, before = strings.split([1, 1, longer, 1, longer], 2)
        parts = [each.sum(2) for each in (alone, pair, pair_before, after, before)]
        vectors = self.dropout(functional.embedding(own[:, :, 0], self.character_table))
        vectors = vectors + self.project(self.dropout(torch.cat(parts, -1)))
        vectors = vectors + self.matches(substrings)
        scale, shallow = (1 + len(self.windows)) ** -0.5, None
        for depth, (dilation, window) in enumerate(
            zip(self.dilations, self.windows, strict=True), 1
        ):
            inputs = self.dropout(vectors) * mask[..., None]
            around = [shifted(inputs, dilation), inputs, shifted(inputs, -dilation)]
            vectors = vectors + window(torch.cat(around, -1)).relu()
            if depth == self.cut_depth:
                shallow = self.dropout(vectors * scale)
        vectors = local = vectors * scale
        for at, lstm in enumerate(self.lstms):
            outputs = lstm(self.dropout(vectors), mask)
            vectors = outputs if self.lstms_beside and not at else vectors + outputs
        vectors = self.dropout(torch.cat([local, vectors], -1) if self.lstms_beside else vectors)
        return vectors, vectors if shallow is None else shallow


class Bert:
    """Constants."""

    def __init__(self, folder: Path, tokens: Path, device: torch.device) -> None:
        self.heads = json.loads((folder / "config.json").read_bytes())["num_attention_heads"]
        self.precision = quickest(device)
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
        parts = [self.weights[f"encoder.layer.{layer}.{name}.{part}"] for name in names]
        return torch.cat(parts).to(self.precision)

    def embed(self, characters: Tensor) -> tuple[Tensor, Tensor]:
        """With a marker at either end of each row; and the mask."""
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
        states = words[ids] + positions[: ids.shape[1]] + segments[0]
        return self.normalised(states, "embeddings.LayerNorm"), mask

    def normalised(self, states: Tensor, name: str) -> Tensor:
        scale, offset = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(states, scale.shape, scale, offset, 1e-12)


class LowRank(nn.Module):
    def __init__(self, units: int, width: int, rank: int) -> None:
        super().__init__()
        self.down, self.up = table(width, rank, width**-0.5), table(rank, units, 0.0)


class AdaptedBertEncoder(nn.Module):
    def __init__(self, settings: Settings, bert: Bert, lists: int) -> None:
        super().__init__()
        own = settings["adapters"]
        self.bert, self.width, self.frozen_layers = bert, own["width"], own["frozen_layers"]
        self.layers = own["frozen_layers"] + own["adapted_layers"]
        self.kernels, self.biases = (
            [bert.joined(layer, names, part) for layer in range(self.layers) for names in _PRODUCTS]
            for part in ("weight", "bias")
        )
        adapted = self.kernels[self.frozen_layers * len(_PRODUCTS) :]
        self.adapters = nn.ModuleList(LowRank(len(k), k.shape[1], own["rank"]) for k in adapted)
        self.project = affine(2 * self.kernels[0].shape[1], self.width)
        self.matches = WordListMatches(lists, settings["embedding"]["longest"], self.width)
        self.dropout = TimeDropout(own["dropout"])
        plain = self._lower(bert.tokens["plain"][None], self._product)
        self.markers = plain[-1][:, [0, -1]]
        self.stand_in: Callable[[Tensor], Tensor] | None = None  # for `run_bert`

    def adapted_kernels(self) -> list[Tensor]:
        frozen = len(self.kernels) - len(self.adapters)
        return self.kernels[:frozen] + [
            torch.addmm(kernel.float(), each.up.T, each.down.T, alpha=_ADAPTER_SCALE).to(
                kernel.dtype
            )
            for kernel, each in zip(self.kernels[frozen:], self.adapters, strict=True)
        ]

    def forward(
        self, characters: Tensor, substrings: Substrings, embedding: StringEmbedding
    ) -> tuple[Tensor, Tensor]:
        with torch.autocast(characters.device.type, enabled=False):  # each product has its own type
            if self.stand_in:
                states = self.stand_in(characters)
            else:
                states = self.run_bert(characters, self._product, _BERT_DROPOUT * self.training)
        vectors = self.dropout(
            (self.project(self.dropout(states)) + self.matches(substrings)).relu()
        )
        return vectors, vectors

    def run_bert(self, characters: Tensor, product: Product, dropout: float) -> Tensor:
        """[B, n, 2 widths]: a mean of frozen layers, beside the top adapted one."""
        outputs = self._lower(characters, product)
        mixed = torch.stack(outputs[:0:-2][:3]).mean(0)[:, 1:-1]
        states = torch.cat([self.markers.expand(len(characters), -1, -1), outputs[-1][:, 1:-1]], 1)
        mask = functional.pad(characters > 0, [2, 0], value=True)
        for layer in range(self.frozen_layers, self.layers):
            states = self._layer(layer, states, mask, product, dropout)
        return torch.cat([mixed, states[:, 2:]], -1)

    def _product(self, at: int, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, 1).to(self.bert.precision)
        outputs = functional.linear(rows, self.kernels[at], self.biases[at])
        if (adapted := at - self.frozen_layers * len(_PRODUCTS)) >= 0:
            down, up = (each.to(rows.dtype) for each in self.adapters[adapted].parameters())
            outputs.addmm_(rows @ down, up * _ADAPTER_SCALE)
        return outputs.unflatten(0, inputs.shape[:2])

    def _lower(self, characters: Tensor, product: Product) -> list[Tensor]:
        states, mask = self.bert.embed(characters)
        outputs = [states]
        for layer in range(self.frozen_layers):
            outputs.append(self._layer(layer, outputs[-1], mask, product, 0.0))
        return outputs

    def _layer(
        self, layer: int, states: Tensor, mask: Tensor, product: Product, dropout: float
    ) -> Tensor:
        def added(change: Tensor, name: str) -> Tensor:
            total = states + functional.dropout(change, dropout)
            return self.bert.normalised(total, f"encoder.layer.{layer}.{name}.LayerNorm")

        at = layer * len(_PRODUCTS)
        parts = product(at, states).float().unflatten(2, (3, self.bert.heads, -1))
        queries, keys, values = parts.permute(2, 0, 3, 1, 4)
        context = functional.scaled_dot_product_attention(
            queries, keys, values, mask[:, None, None]
        )
        states = added(product(at + 1, context.transpose(1, 2).flatten(2)), "attention.output")
        hidden = functional.gelu(product(at + 2, states))
        return added(product(at + 3, hidden), "output")
