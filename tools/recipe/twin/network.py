"""The heads' scores over given words. B rows, n characters, W words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from recipe.rows import ENTITY_LABELS
from recipe.twin.adapted_bert import AdaptedBertEncoder
from recipe.twin.bert import Bert
from recipe.twin.encoders import ConvolutionEncoder
from recipe.twin.layers import (
    BiLSTM,
    Settings,
    StringEmbedding,
    TimeDropout,
    affine,
    pick,
    shifted,
)
from recipe.twin.precision import for_products

IMPOSSIBLE = -1e9
_GAP_UNITS, _ENTITY_UNITS, _EDGE_UNITS = 64, 96, 32
_SPAN_OFFSET, _PRIOR_LOGIT = 0.5, -2.0
_DISTANCE_BOUNDS = (-16, -10, -6, -4, -3, -2, -1, 0, 2, 3, 4, 5, 7, 11, 17)


class Words(NamedTuple):
    firsts: Tensor  # [B, W] characters
    lasts: Tensor
    mask: Tensor

    @classmethod
    def ending(cls, is_last: Tensor) -> "Words":
        order = (~is_last).byte().argsort(dim=1, stable=True)[:, : int(is_last.sum(1).max())]
        mask = pick(is_last, order)
        return cls(shifted(order + 1, 1) * mask, order * mask, mask)

    @property
    def places(self) -> Tensor:
        return torch.arange(self.mask.shape[1], device=self.mask.device)


class Encoded(NamedTuple):
    vectors: Tensor  # [B, n, width]
    ids: Tensor  # [B, n, longest]
    cuts: Tensor  # [B, n, standard]


class Scores(NamedTuple):
    vectors: Tensor  # [B, W, width]
    tags: Tensor
    arcs: Tensor  # [B, dependent, head], with the root on the diagonal
    places: Tensor  # outside an entity, beginning one, or inside one
    labels: Tensor
    entities: Tensor  # [B, first, last]
    phrases: Tensor  # the same
    edges: tuple[Tensor, Tensor]  # each word as a phrase's first and last


class EntitySpans(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.as_first = affine(_ENTITY_UNITS, _EDGE_UNITS, zeros=True)
        self.as_last = affine(_ENTITY_UNITS, _EDGE_UNITS)


class EntityTagger(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = affine(width, _ENTITY_UNITS)
        self.place_output = affine(_ENTITY_UNITS, 3)
        self.label_output = affine(_ENTITY_UNITS, len(ENTITY_LABELS))
        self.spans = EntitySpans()

    def forward(self, inputs: Tensor, words: Words) -> tuple[Tensor, Tensor, Tensor]:
        hidden = self.hidden(inputs).relu()
        places = self.place_output(hidden).float()
        outside, begin, inside = places.log_softmax(-1).unbind(-1)
        running = inside.cumsum(1)
        closing = running + shifted(torch.maximum(outside, begin) * words.mask, -1)
        spans = self.spans.as_first(hidden) @ self.spans.as_last(hidden).mT
        spans = spans + (begin - running + _SPAN_OFFSET)[:, :, None] + closing[:, None]
        real = words.mask[:, None] & (words.places[:, None] <= words.places)
        return places, self.label_output(hidden).float(), spans.where(real, IMPOSSIBLE)


class GraphHead(nn.Module):
    bounds: Tensor

    def __init__(self, settings: Settings, about: Settings, width: int) -> None:
        super().__init__()
        own = settings["graph"]
        units, arc_size, label_size = own["units"], own["arc_size"], own["label_size"]
        self.word_width = word_width = 2 * units if own["layers"] else units
        self.gap_sides = affine(width, 2 * _GAP_UNITS)
        self.cut_output, self.common_output = affine(_GAP_UNITS, 1), affine(_GAP_UNITS, 1, True)
        self.word_input = affine(2 * width + settings["embedding"]["size"], units)
        self.lstms = nn.ModuleList(
            BiLSTM(word_width if layer else units, units) for layer in range(own["layers"])
        )
        self.tag_hidden = affine(word_width + units, label_size)
        self.tag_output = affine(label_size, len(about["tags"]))
        self.as_dependent, self.as_head = (affine(word_width, arc_size) for _ in range(2))
        self.bilinear, self.root_output = affine(arc_size, arc_size, True), affine(arc_size, 1)
        self.distance_output = affine(arc_size, len(_DISTANCE_BOUNDS) + 1, zeros=True)
        self.relation_hidden = affine(2 * word_width, label_size)
        self.relation_output = affine(label_size, len(about["relations"]))
        self.entities = EntityTagger(word_width + units)
        self.dropout = TimeDropout(own["dropout"])
        self.register_buffer("bounds", torch.tensor(_DISTANCE_BOUNDS), persistent=False)

    def cuts(self, shallow: Tensor) -> Tensor:
        before, after = self.gap_sides(shallow).chunk(2, -1)
        hidden = (before + after.roll(-1, 1)).relu()
        logits = self.cut_output(hidden)
        return torch.cat([logits, logits + self.common_output(hidden)], -1).float()

    def in_context(self, local: Tensor, words: Words) -> Tensor:
        vectors = local
        for layer, lstm in enumerate(self.lstms):
            outputs = self.dropout(lstm(vectors, words.mask))
            vectors = vectors + outputs if layer else outputs
        return vectors

    def arcs(self, vectors: Tensor, words: Words) -> Tensor:
        dependents, heads = (
            self.dropout(functional.leaky_relu(role(vectors), 0.1))
            for role in (self.as_dependent, self.as_head)
        )
        distances = words.places - words.places[:, None]
        ranges = torch.bucketize(distances, self.bounds, right=True).expand(len(vectors), -1, -1)
        logits = self.bilinear(dependents) @ heads.mT + self.distance_output(dependents).gather(
            2, ranges
        )
        logits = logits.where(distances != 0, self.root_output(dependents))
        return logits.float().where(words.mask[:, None], IMPOSSIBLE)


class SpanHead(nn.Module):
    def __init__(self, size: int, labels: int, width: int) -> None:
        super().__init__()
        self.as_first, self.as_last = affine(width, size), affine(width, size)
        self.bilinear, self.first_output = affine(size, size, zeros=True), affine(size, 1)
        self.label_hidden, self.label_output = affine(2 * size + 1, size), affine(size, labels)

    def forward(self, vectors: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        firsts, lasts = (
            functional.leaky_relu(f(vectors), 0.1) for f in (self.as_first, self.as_last)
        )
        logits = self.bilinear(firsts) @ lasts.mT + self.first_output(firsts) + _PRIOR_LOGIT
        return logits.float(), (firsts, lasts)


class Network(nn.Module):
    def __init__(
        self, settings: Settings, about: Settings, strings: list[str], bert: Bert | None = None
    ) -> None:
        super().__init__()
        self.settings, self.strings, lists = settings, strings, about["word_lists"]
        self.embedding = StringEmbedding(settings["embedding"], strings, lists)
        self.encoder = (
            AdaptedBertEncoder(settings, bert, len(lists))
            if bert
            else ConvolutionEncoder(settings, strings, len(lists))
        )
        self.graph = GraphHead(settings, about, self.encoder.width)
        self.spans = SpanHead(
            settings["spans"]["size"], len(about["phrases"]), self.graph.word_width
        )

    def encode(self, characters: Tensor) -> Encoded:
        substrings = self.embedding.substrings(characters)
        vectors, shallow = self.encoder(characters, substrings, self.embedding)
        return Encoded(vectors, substrings.ids, self.graph.cuts(shallow))

    def score(self, encoded: Encoded, words: Words) -> Scores:
        graph, longest, more = self.graph, self.embedding.longest, words.lasts - words.firsts
        cells = words.firsts * longest + more.clamp(max=longest - 1)
        own = graph.dropout(self.embedding(pick(encoded.ids.flatten(1), cells) * (more < longest)))
        characters = for_products(encoded.vectors)
        parts = [pick(characters, words.firsts), pick(characters, words.lasts), for_products(own)]
        local = graph.word_input(torch.cat(parts, -1))
        vectors = graph.in_context(local, words)
        both = torch.cat([vectors, local], -1)
        tags = graph.tag_output(graph.tag_hidden(both).relu())
        entities, phrases = graph.entities(both, words), self.spans(vectors)
        return Scores(vectors, tags, graph.arcs(vectors, words), *entities, *phrases)

    def relations(self, scores: Scores, columns: Tensor) -> Tensor:
        pairs = torch.cat([scores.vectors, pick(scores.vectors, columns)], -1)
        return self.graph.relation_output(self.graph.relation_hidden(pairs).relu())

    def phrase_labels(self, scores: Scores, first: Tensor, last: Tensor) -> Tensor:
        parts = [
            pick(scores.edges[0], first),
            pick(scores.edges[1], last),
            (first == last)[..., None],
        ]
        return self.spans.label_output(self.spans.label_hidden(torch.cat(parts, -1)).relu())
