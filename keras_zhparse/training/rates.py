"""How quickly each weight moves, as a multiple of the learning rate."""

from collections.abc import Container
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from keras_zhparse.models.network import Network
from keras_zhparse.training.carrying import grown_outputs
from keras_zhparse.training.lesson import RELATION, TAG, WORDS, Lesson

# One number, or one for each row of a table [rows, 1], or for each output of a layer [units].
Share: TypeAlias = float | np.ndarray
_TAUGHT_TAGGER, _TAUGHT_BOUNDARIES, _BELOW_NEW_OUTPUTS = 3.0, 8.0, 8.0


class Rates(NamedTuple):
    shares: list[Share]  # for each trainable variable; with 0 it stays as it is
    losses: Container[str] | None = None  # those that reach a weight that moves; None for all


def plain_rates(network: Network, quick_strings: Container[str]) -> Rates:
    shares = _common_shares(network, quick_strings, 1.0)
    return Rates([shares.get(id(each), 1.0) for each in network.trainable_variables])


def continued_rates(
    network: Network, parent: Network, quick_strings: Container[str], lesson: Lesson, replaced: bool
) -> Rates:
    """What is new moves quickly, as nothing depends on it yet; what is untaught, hardly or not."""
    head, quick = network.heads[0], network.settings.training.output_rate
    whole = replaced or lesson.moves_shared_layers or not network.settings.graph
    rest = 1.0 if whole else 0.0
    shares = _common_shares(network, quick_strings, rest)
    for layer, is_new in () if replaced else grown_outputs(network.heads, parent.heads):
        shares |= dict.fromkeys(map(id, layer.weights), np.where(is_new, quick, rest))
    if graph := network.settings.graph:
        parts: list[tuple[Any, float]] = []
        if not whole:
            cutters = (head.gap_sides, head.cut_output, head.common_output)
            share = _TAUGHT_BOUNDARIES if WORDS in lesson.kinds else 1.0
            parts += [(layer, share) for layer in cutters if layer]
        new_kinds = {kind for kind, _ in lesson.new_labels}
        for kind, layer in ((TAG, head.tag_hidden), (RELATION, head.relation_hidden)):
            if kind in new_kinds:  # it has to keep apart what was one label before
                parts.append((layer, _BELOW_NEW_OUTPUTS))
        counts, names = graph.added_entities, network.labels.entities
        stop = len(names)
        for tagger, count in zip((head.added or [])[::-1], counts[::-1], strict=True):
            own, stop = set(names[stop - count : stop]), stop - count
            if own - set(parent.labels.entities):
                parts.append((tagger, network.settings.training.tagger_rate))
            elif own & lesson.entity_labels:
                parts.append((tagger, _TAUGHT_TAGGER))
        if lesson.entity_labels & set(names[:stop]):
            parts.append((head.entities, _TAUGHT_TAGGER))
        shares |= {id(each): share for layer, share in parts for each in layer.weights}
    by_variable = [shares.get(id(each), rest) for each in network.trainable_variables]
    return Rates(by_variable, None if whole else ("words", "entities"))


def _common_shares(
    network: Network, quick_strings: Container[str], rest: float
) -> dict[int, Share]:
    shares: dict[int, Share] = {}
    if (rate := network.settings.training.embedding_rate) != 1:
        rows = [
            rest,
            *(rate if len(s) > 1 and s in quick_strings else rest for s in network.strings),
        ]
        shares[id(network.embedding.table)] = np.array(rows)[:, None]
    return shares
