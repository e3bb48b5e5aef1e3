"""A head's entity taggers together: its own, then one for each set of labels taught later."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import tensorflow as tf

from keras_zhparse.models.contracts import Batch, Features, Gold
from keras_zhparse.models.joint.added import AddedTagger
from keras_zhparse.models.joint.entities import EntityTagger
from keras_zhparse.models.tensors import pick, starts_of
from keras_zhparse.tasks import ENTITIES
from keras_zhparse.tasks.lesson import Lesson
from keras_zhparse.text.dictionary import Trie
from keras_zhparse.text.matching import entity_tags, has_entries

_TAUGHT_RATE = 3.0
Tagger = EntityTagger | AddedTagger


class Taggers:
    """Over one batch's words, whose `vectors` are those in context and those of each word alone."""

    def __init__(
        self,
        layers: Sequence[Tagger],
        features: Features,
        batch: Batch,
        ends: tf.Tensor,
        vectors: tuple[tf.Tensor, tf.Tensor],
        training: bool,
    ) -> None:
        self._batch, self._starts, self._mask = batch, starts_of(ends), ends > 0
        self._readers = []
        for layer, first in _numbered(layers):
            tagger, read = layer, vectors
            if isinstance(layer, AddedTagger):
                read = layer.word_vectors(features, batch, ends, tf.concat(vectors, -1), training)
                tagger = layer.tagger
            self._readers.append((tagger, first, read))

    def loss(self, gold: Gold) -> tf.Tensor:
        tags, total = pick(gold.entities, self._starts), 0.0
        for tagger, first, read in self._readers:
            silent = gold.silent[:, first : first + tagger.count] > 0
            total += tagger.loss(*read, own_tags(tags, first, tagger.count), self._mask, silent)
        return total

    def decode(self, chosen: tf.Tensor | None) -> dict[str, tf.Tensor]:
        """The dictionary's entries, `chosen` [B, n], have the last word, and are certain."""
        tags: tf.Tensor = None
        batch, chances = self._batch, 0.0
        for tagger, first, read in self._readers:
            own, own_chances = tagger.decode(*read, self._mask)
            tags = own if tags is None else overlaid(tags, own, first)
            chances = tf.where(own > 0, own_chances, chances)
        if batch.matches is not None:
            trie, unchanged = batch.matches.trie, (tags, tf.zeros_like(tags))
            tags, named = tf.cond(
                has_entries(trie), lambda: self._named(tags, chosen, trie), lambda: unchanged
            )
            chances = tf.where(named > 0, 1.0, chances)
        if batch.in_address is not None:
            tags = without(tags, pick(batch.in_address, self._starts) > 0)
        return {"entities": tags, "entity_confidences": tf.where(tags > 0, chances, 0.0)}

    def _named(self, tags: tf.Tensor, chosen: tf.Tensor, trie: Trie) -> tuple[tf.Tensor, ...]:
        named = tf.reshape(entity_tags(tf.reshape(chosen, [-1]), trie), tf.shape(chosen))
        named = tf.where(self._mask, pick(named, self._starts), 0)
        return overlaid(tags, named, 0), named


def tagger_rates(
    layers: Sequence[Tagger], labels: Sequence[str], lesson: Lesson, new_rate: float
) -> Iterator[tuple[Tagger, float]]:
    for layer, first in _numbered(layers):
        own = {(ENTITIES.name, name) for name in labels[first : first + layer.count]}
        if own & lesson.labels:
            yield layer, new_rate if own.intersection(lesson.new_labels) else _TAUGHT_RATE


def _numbered(layers: Sequence[Tagger]) -> Iterator[tuple[Tagger, int]]:
    """Each with the number of its first label."""
    return zip(layers, accumulate((layer.count for layer in layers), initial=0), strict=False)


def own_tags(tags: tf.Tensor, first: int, count: int) -> tf.Tensor:
    """The tags as one tagger sees them, whose labels are `count` from `first`. An earlier label is
    no entity to it. A later one is unknown, since that tagger's entities replace its own."""
    own = tf.where(tags > 0, tf.maximum(tags - 2 * first, 0), tags)
    return tf.where(own > 2 * count, -1, own)


def overlaid(earlier: tf.Tensor, later: tf.Tensor, first: int) -> tf.Tensor:
    """A later tagger's entities, and those of the earlier tags that they do not touch."""
    continues = (earlier > 0) & tf.equal(earlier % 2, 0)
    groups = tf.cumsum(tf.cast(~continues, tf.int32), 1)
    touched = tf.reduce_any(tf.equal(groups[:, :, None], groups[:, None]) & (later > 0)[:, None], 2)
    return tf.where(later > 0, later + 2 * first, tf.where(touched, 0, earlier))


def without(tags: tf.Tensor, dropped: tf.Tensor) -> tf.Tensor:
    """With some words taken out of their entities. What follows one begins anew."""
    follows = tf.pad(dropped, [[0, 0], [1, 0]])[:, :-1] & (tags > 0)
    return tf.where(dropped, 0, tags - tf.cast(follows, tf.int32) * (1 - tags % 2))
