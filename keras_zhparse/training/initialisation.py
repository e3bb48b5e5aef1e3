"""A run's first network: from nothing, from pretrained vectors, or from another model."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Config
from keras_zhparse.models.embedding import INITIAL_SCALE
from keras_zhparse.models.labels import Labels
from keras_zhparse.models.network import Network


def new_network(
    config: Config, labels: Labels, strings: Sequence[str], vectors: Mapping[str, np.ndarray]
) -> Network:
    if vectors:
        size = len(next(iter(vectors.values())))
        embedding = dataclasses.replace(config.embedding, size=size)
        config = dataclasses.replace(config, embedding=embedding)
    shape = pretrained = None
    if config.bert:
        from keras_zhparse.models.joint.bert import fetch_pretrained

        shape, pretrained = fetch_pretrained(config.bert)
    network = Network(config, labels, strings, shape)
    if pretrained is not None:
        network.encoder.take_weights(pretrained)
    _seed_embeddings(network, vectors, first_new=0)
    if config.ngrams and config.ngrams.mark_words and not vectors:
        _mark_words(network)
    return network


def continued_network(
    config: Config, labels: Labels, strings: Sequence[str], parent: Network
) -> Network:
    """New strings and labels go after the parent's, so its weights are a corner of the new ones."""
    strings = list(dict.fromkeys([*parent.strings, *strings]))
    network = Network(config, labels, strings, parent.bert_shape)
    parts = [(network.embedding, parent.embedding), (network.encoder, parent.encoder)]
    parts += zip(network.heads, parent.heads, strict=False)
    for new, old in parts:
        if type(new) is not type(old) or (new and len(new.weights) != len(old.weights)):
            raise ZhparseError("with --init, --config cannot change the model's parts")
        if new is not None:
            new.set_weights(list(map(_overlaid, new.get_weights(), old.get_weights())))
    _seed_embeddings(network, {}, first_new=len(parent.strings))
    return network


def _overlaid(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    corner = tuple(slice(min(sizes)) for sizes in zip(new.shape, old.shape, strict=True))
    new[corner] = old[corner]
    return new


def _seed_embeddings(network: Network, vectors: Mapping[str, np.ndarray], first_new: int) -> None:
    """A string with no pretrained vector starts as the mean of its characters."""
    table = network.embedding.table.numpy()
    rows = {string: row for row, string in enumerate(network.strings, 1)}
    if known := [string for string in rows if string in vectors]:
        given = np.stack([vectors[string] for string in known])
        given -= given.mean(0)
        table[[rows[string] for string in known]] = given * INITIAL_SCALE / (given.std() or 1)
    for string, row in rows.items():
        if row > first_new and len(string) > 1 and string not in vectors:
            table[row] = sum(table[rows.get(character, 0)] for character in string) / len(string)
    network.embedding.table.assign(table)


def _mark_words(network: Network) -> None:
    """An unknown n-gram is also the mean of its characters, so a word has to start elsewhere."""
    table = network.embedding.table.numpy()
    words = [row for row, string in enumerate(network.strings, 1) if len(string) > 1]
    table[words] += np.random.normal(0, INITIAL_SCALE, table.shape[1])
    network.embedding.table.assign(table)
