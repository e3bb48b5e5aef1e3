"""A run's first network: from nothing, from pretrained vectors, or from another model."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Config
from keras_zhparse.models.embedding import INITIAL_SCALE
from keras_zhparse.models.network import Network
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.training.carrying import carry_weights


def new_network(
    config: Config,
    labels: Labels,
    strings: Sequence[str],
    vectors: Mapping[str, np.ndarray],
    word_lists: Sequence[Sequence[str]] = (),
) -> Network:
    if vectors:
        size = len(next(iter(vectors.values())))
        embedding = dataclasses.replace(config.embedding, size=size)
        config = dataclasses.replace(config, embedding=embedding)
    network = Network(config, labels, strings, word_lists=word_lists)
    _seed_embeddings(network, vectors, first_new=0)
    if network.encoder.marks_words and not vectors:
        _mark_words(network)
    return network


def continued_network(
    config: Config,
    labels: Labels,
    strings: Sequence[str],
    parent: Network,
    word_lists: Sequence[Sequence[str]] = (),
) -> Network:
    """Until it is trained, it gives the parent's results. The exception is a head that reads an
    unknown word as the mean of its characters, over an encoder that does not."""
    inherited = parent.strings
    if word_lists:  # their words displace the parent's strings that nothing vouches for
        wanted = set(strings).union(*word_lists)
        inherited = [each for each in inherited if len(each) == 1 or each in wanted]
    strings = list(dict.fromkeys([*inherited, *strings]))
    network = Network(config, labels, strings, parent.bert_shape, word_lists or parent.word_lists)
    network.calibration = parent.calibration
    parts = [(network.encoder, parent.encoder), *zip(network.heads, parent.heads, strict=False)]
    if any(type(new) is not type(old) for new, old in parts) or (
        config.embedding.size != parent.settings.embedding.size
    ):
        raise ZhparseError("with --init, --config cannot change the model's parts")
    for new, old in parts:
        carry_weights(new, old)
    rows = {string: row for row, string in enumerate(parent.strings, 1)}
    sources = [0, *(rows.get(string, 0) for string in strings)]
    network.embedding.table.assign(parent.embedding.table.numpy()[sources])
    if not any(part.tells_unknown_strings for part in (network.encoder, *network.heads)):
        _seed_embeddings(network, {}, first_new=len(inherited))
    return network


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
