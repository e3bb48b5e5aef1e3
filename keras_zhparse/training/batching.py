"""Padded batches of sentences of like length."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_zhparse.models.contracts import Batch, Gold
from keras_zhparse.training.examples import Example

# A small treebank gets smaller batches, since it is the number of steps that teaches.
_FEWEST_BATCHES = 12
_LENGTH_JITTER = 0.05


def plan_batches(
    examples: Sequence[Example], most_characters: int, random: np.random.Generator
) -> list[list[Example]]:
    lengths = np.array([len(example["characters"]) for example in examples])
    most_characters = min(most_characters, lengths.sum() // _FEWEST_BATCHES)
    jittered = lengths * random.uniform(1 - _LENGTH_JITTER, 1 + _LENGTH_JITTER, len(lengths))
    batches: list[list[Example]] = []
    characters = most_characters
    for index in np.argsort(jittered):
        if characters + lengths[index] > most_characters:
            batches.append([])
            characters = 0
        batches[-1].append(examples[index])
        characters += lengths[index]
    return [batches[index] for index in random.permutation(len(batches))]


def pad(examples: Sequence[Example]) -> Example:
    """Each array gains a leading batch axis, and zeros after its end."""
    padded = {}
    for name, sample in examples[0].items():
        arrays = [each[name] for each in examples]
        padded[name] = np.zeros(
            (len(arrays), max(1, *map(len, arrays)), *sample.shape[1:]), np.int32
        )
        for row, array in zip(padded[name], arrays, strict=True):
            row[: len(array)] = array
    return padded


def unpack(padded: Example) -> tuple[Batch, Gold]:
    arrays = {name: tf.convert_to_tensor(array) for name, array in padded.items()}
    characters, common = arrays.pop("characters"), arrays.pop("common") > 0
    lengths, free = tf.reduce_sum(tf.cast(characters > 0, tf.int32), 1), tf.zeros_like(characters)
    return Batch(characters, lengths, free, free, common=common), Gold.of(arrays)
