"""Padded batches of sentences of like length."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_zhparse.models.contracts import Batch, Gold, Phrases, Words
from keras_zhparse.training.examples import Example

# A small treebank gets smaller batches, since it is the number of steps that teaches.
_FEWEST_BATCHES = 12
_LENGTH_JITTER = 0.05


def plan_batches(
    examples: Sequence[Example], most_characters: int, random: np.random.Generator
) -> list[list[Example]]:
    lengths = np.array([len(example.characters) for example in examples])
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
    """Each field gains a leading batch axis."""
    fields = []
    for arrays in zip(*examples, strict=True):
        shape = (len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:])
        padded = np.zeros(shape, arrays[0].dtype)
        for row, array in zip(padded, arrays, strict=True):
            row[: len(array)] = array
        fields.append(padded)
    return Example(*fields)


def unpack(padded: Example) -> tuple[Batch, Gold]:
    padded = Example(*map(tf.convert_to_tensor, padded))
    lengths = tf.reduce_sum(tf.cast(padded.characters > 0, tf.int32), 1)
    free = tf.zeros_like(padded.characters)
    words, phrases = (tf.unstack(table, axis=2) for table in (padded.words, padded.phrases))
    gold = Gold(
        Words(*words), Phrases(*phrases), padded.steps, padded.cuts, padded.entities, padded.silent
    )
    return Batch(padded.characters, lengths, free, free, common=padded.common), gold
