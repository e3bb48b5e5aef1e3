"""What a batch teaches: its own annotation, and a guide's words and trees wherever it has none."""

import torch
from torch import Tensor
from torch.nn import functional

from recipe import rows
from recipe.rows import ENTITY_LABELS, UNKNOWN
from recipe.twin.batches import Batch
from recipe.twin.layers import pick, shifted
from recipe.twin.network import Network, Scores, Words

_CUT_WEIGHT, _ENTITY_WEIGHT = 3.0, 3.0
_TEMPERATURE, _IMITATION_WEIGHT = 2.0, 0.1


def loss(network: Network, batch: Batch, guide: Network | None, phrase_weight: float) -> Tensor:
    """For each character."""
    encoded = network.encode(batch.characters)
    with torch.no_grad():
        guided = guide.encode(batch.characters) if guide else encoded
        words = batch.words(guided.cuts)
        wanted = guide.score(guided, words) if guide else None
    scores = network.score(encoded, words)
    lasts, entities = pick(batch.cells, words.lasts), Entities(batch, words)
    has_tree = words.mask & (lasts[:, :, rows.HEAD] != UNKNOWN)
    columns = torch.where(lasts[:, :, rows.HEAD] > 0, lasts[:, :, rows.HEAD] - 1, words.places)
    if wanted:
        columns = columns.where(has_tree, wanted.arcs.argmax(-1))
    relations = network.relations(scores, columns)
    inner = shifted(batch.characters > 0, -1)[..., None]
    given = batch.given_cuts != UNKNOWN

    cuts = _binary(encoded.cuts, batch.given_cuts.clamp(min=0).float(), inner & given)
    trees = _hard(scores.tags, lasts[:, :, rows.TAG], has_tree) + _hard(
        scores.arcs, columns, has_tree
    )
    trees += _hard(relations, lasts[:, :, rows.RELATION], has_tree)
    names, phrases = entities.loss(scores), _given_phrases(network, scores, batch, words)
    if guide and wanted:
        cut_targets = (guided.cuts / _TEMPERATURE).sigmoid()
        cuts += _TEMPERATURE * _binary(encoded.cuts / _TEMPERATURE, cut_targets, inner & ~given)
        with torch.no_grad():
            wanted_relations = guide.relations(wanted, columns)
        pairs = (
            (scores.tags, wanted.tags),
            (scores.arcs, wanted.arcs),
            (relations, wanted_relations),
        )
        trees += sum(_soft(*pair, words.mask & ~has_tree) for pair in pairs)
        misses = (scores.vectors - wanted.vectors).square().sum(-1)
        trees += _IMITATION_WEIGHT * (misses * words.mask).sum()
        phrases += _taught_phrases(network, scores, guide, wanted, words)
    total = _CUT_WEIGHT / 2 * cuts + trees + _ENTITY_WEIGHT * names + phrase_weight * phrases
    return total / (batch.characters > 0).sum()


def _hard(logits: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
    targets = targets.where(mask, UNKNOWN).flatten()
    return functional.cross_entropy(
        logits.flatten(0, 1), targets, ignore_index=UNKNOWN, reduction="sum"
    )


def _soft(logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    products = (wanted / _TEMPERATURE).softmax(-1) * (logits.float() / _TEMPERATURE).log_softmax(-1)
    return -_TEMPERATURE * (products.sum(-1) * weights).sum()


def _binary(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return (losses * weights).sum()


class Entities:
    """An unmarked word is in no entity, or in one whose label its corpus does not mark."""

    def __init__(self, batch: Batch, words: Words) -> None:
        firsts, self.words = pick(batch.cells, words.firsts), words
        self.tags = firsts[:, :, rows.ENTITY] * words.mask
        self.marked = self.tags > 0
        bits = torch.arange(len(ENTITY_LABELS), device=firsts.device)
        self.open = (firsts[:, :, rows.OPEN, None] >> bits) & 1
        before = self.marked.cumsum(1)
        self.holds_mark = (
            before[:, None] > (before - self.marked.long())[:, :, None]
        )  # [B, first, last]

    def loss(self, scores: Scores) -> Tensor:
        continues = self.marked & (self.tags % 2 == 0)
        total = _hard(scores.places, 1 + continues.long(), self.marked)
        total += _hard(scores.labels, (self.tags - 1) // 2, self.marked)
        shut = (scores.labels.detach().softmax(-1) * (1 - self.open)).sum(-1)
        outside = scores.places.log_softmax(-1)[:, :, 0]
        allowed = torch.logaddexp(outside + shut.log(), (1 - shut).clamp(min=0).log())
        total -= (allowed * (self.words.mask & ~self.marked)).sum()
        runs = (~continues).cumsum(1)
        targets = (runs * (self.marked & ~continues))[:, :, None] == runs[:, None]
        targets &= ~shifted(continues, -1)[:, None]
        weights = torch.where(self.holds_mark, 1.0, shut[:, :, None])
        return total + _binary(scores.entities, targets.float(), weights)


def _longer_spans(words: Words) -> Tensor:
    return words.mask[:, None] & (words.places[:, None] < words.places)


def _given_phrases(network: Network, scores: Scores, batch: Batch, words: Words) -> Tensor:
    first, last, labels = batch.phrases.unbind(2)
    targets = torch.zeros_like(scores.phrases).flatten(1)
    targets.scatter_add_(1, first * len(words.places) + last, (labels > 0).float())
    counted = _longer_spans(words) & (labels[:, :1, None] != UNKNOWN)
    total = _binary(scores.phrases, targets.view_as(scores.phrases), counted)
    return total + _hard(network.phrase_labels(scores, first, last), labels, labels != UNKNOWN)


def _taught_phrases(
    network: Network, scores: Scores, guide: Network, wanted: Scores, words: Words
) -> Tensor:
    """Labels are taught for each word, for the whole sentence and for the likeliest spans."""
    size, counted = len(words.places), _longer_spans(words)
    chances = wanted.phrases.sigmoid() * counted
    weights = (chances + torch.diag_embed(words.mask.float())).flatten(1)
    weights.scatter_(1, words.mask.sum(1, keepdim=True) - 1, 1.0)
    weights, cells = weights.topk(min(2 * size, size * size))
    spans = cells // size, cells % size
    with torch.no_grad():
        labels = guide.phrase_labels(wanted, *spans)
    total = _soft(network.phrase_labels(scores, *spans), labels, weights)
    return total + _binary(scores.phrases, chances, counted)
