"""The student's encoder."""

import torch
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
from recipe.twin.precision import for_products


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
        strings = for_products(embedding(torch.cat([own, with_endings(substrings.ids)], 2)))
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
            inputs = self.dropout(for_products(vectors)) * mask[..., None]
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
