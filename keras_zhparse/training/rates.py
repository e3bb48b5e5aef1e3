"""How quickly each weight moves, as a multiple of the learning rate."""

from collections.abc import Container
from typing import NamedTuple, TypeAlias

import numpy as np

from keras_zhparse.models.network import Network
from keras_zhparse.tasks.lesson import Lesson
from keras_zhparse.training.carrying import grown_outputs

# One number, or one for each row of a table [rows, 1], or for each output of a layer [units].
Share: TypeAlias = float | np.ndarray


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
    training = network.settings.training
    losses = [name for head in network.heads for name in head.light_losses]
    light = bool(losses) and not (replaced or lesson.moves_shared_layers)
    rest = 0.0 if light else 1.0
    shares = _common_shares(network, quick_strings, rest)
    for layer, is_new in () if replaced else grown_outputs(network.heads, parent.heads):
        shares |= dict.fromkeys(
            map(id, layer.weights), np.where(is_new, training.output_rate, rest)
        )
    for head in network.heads:
        for layer, share in head.quick_layers(lesson, training, light):
            shares |= dict.fromkeys(map(id, layer.weights), share)
    by_variable = [shares.get(id(each), rest) for each in network.trainable_variables]
    return Rates(by_variable, losses if light else None)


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
