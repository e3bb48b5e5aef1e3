"""The teacher's encoder: BERT, with low-rank adapters in its upper layers."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from recipe.twin.bert import PRODUCTS, Bert, Packing, Product, compiled_layer, layer
from recipe.twin.layers import (
    Settings,
    StringEmbedding,
    Substrings,
    TimeDropout,
    WordListMatches,
    affine,
    table,
)
from recipe.twin.precision import quickest
from recipe.twin.products import ADAPTER_SCALE, AdaptedProduct, EightBitProduct, FloatProduct

_BERT_DROPOUT = 0.1
_MASKS = 256  # a fresh dropout mask for every token would take a twentieth of a step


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
            [
                bert.joined(number, names, part)
                for number in range(self.layers)
                for names in PRODUCTS
            ]
            for part in ("weight", "bias")
        )
        adapted = self.kernels[self.frozen_layers * len(PRODUCTS) :]
        self.adapters = nn.ModuleList(LowRank(len(k), k.shape[1], own["rank"]) for k in adapted)
        self.project = affine(2 * self.kernels[0].shape[1], self.width)
        self.matches = WordListMatches(lists, settings["embedding"]["longest"], self.width)
        self.dropout = TimeDropout(own["dropout"])
        self._layer: Callable[..., Tensor] = layer
        self.multiply(eight_bits=False)
        self.markers = self._lower(bert.tokens["plain"][None])[0][-1][[0, -1]]

    def multiply(self, eight_bits: bool, fix_adapters: bool = False) -> None:
        """Chooses how products are done. Fixed adapters are added to their kernels, and so free."""
        precision = quickest(self.kernels[0].device)

        def fixed(kernel: Tensor, bias: Tensor) -> Product:
            if eight_bits:
                return EightBitProduct.of(kernel, bias)
            return FloatProduct(kernel.to(precision), bias.to(precision))

        self.adapters.requires_grad_(not fix_adapters)
        self._products: list[Product] = []
        adapters = [None] * (len(self.kernels) - len(self.adapters)) + list(self.adapters)
        for kernel, bias, each in zip(self.kernels, self.biases, adapters, strict=True):
            if each is None:
                product = fixed(kernel, bias)
            elif fix_adapters:
                product = fixed(kernel + ADAPTER_SCALE * each.up.T @ each.down.T, bias)
            else:
                product = AdaptedProduct(fixed(kernel, bias), each.down, each.up, precision)
            self._products.append(product)

    def compile_layers(self) -> None:
        """Fuses the work between products. It needs a C++ compiler, and takes a minute."""
        self._layer = compiled_layer()

    def forward(
        self, characters: Tensor, substrings: Substrings, embedding: StringEmbedding
    ) -> tuple[Tensor, Tensor]:
        with torch.autocast(characters.device.type, enabled=False):  # each product has its own type
            states = self._states(characters, _BERT_DROPOUT * self.training)
        vectors = self.dropout(
            (self.project(self.dropout(states)) + self.matches(substrings)).relu()
        )
        return vectors, vectors

    def _states(self, characters: Tensor, dropout: float) -> Tensor:
        """[B, n, 2 widths]: a mean of frozen layers, beside the top adapted one."""
        outputs, packing = self._lower(characters)
        mixed, top = (
            packing.padded(each)[:, 1:-1]
            for each in (torch.stack(outputs[:0:-2][:3]).mean(0), outputs[-1])
        )
        states = packing.packed(torch.cat([self.markers.expand(len(top), -1, -1), top], 1))
        for number in range(self.frozen_layers, self.layers):
            states = self._run(number, states, packing, dropout)
        return torch.cat([mixed, packing.padded(states)[:, 2:]], -1)

    def _lower(self, characters: Tensor) -> tuple[list[Tensor], Packing]:
        states, packing = self.bert.embed(characters)
        outputs = [states]
        for number in range(self.frozen_layers):
            outputs.append(self._run(number, outputs[-1], packing, 0.0))
        return outputs, packing

    def _run(self, number: int, states: Tensor, packing: Packing, dropout: float) -> Tensor:
        kept = states.new_ones(2, 1, 1)
        if dropout:
            masks = functional.dropout(states.new_ones(_MASKS, states.shape[1]), dropout)
            kept = masks[torch.randint(_MASKS, (2, len(states)), device=states.device)]
        products = self._products[number * len(PRODUCTS) : (number + 1) * len(PRODUCTS)]
        return self._layer(
            states, packing, products, self.bert.norms(number), self.bert.heads, kept
        )
