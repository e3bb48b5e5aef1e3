"""What encoders and heads take and give. B rows, n characters, W words, P phrases."""

from typing import NamedTuple

import keras
import tensorflow as tf

from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.request import Request
from keras_zhparse.models.tensors import pick, starts_of
from keras_zhparse.text.matching import Matches

UNLABELLED = -1


class Batch(NamedTuple):
    characters: tf.Tensor  # [B, n] folded code points, padded with zeros
    lengths: tf.Tensor  # [B]
    gaps: tf.Tensor  # [B, n] the constraint after each character
    tag_names: tf.Tensor  # [B, n] the dictionary's tag for the word that starts here
    common: tf.Tensor | bool = False  # [B, 1]: the row is cut into common words
    matches: Matches | None = None  # [B, n], of a dictionary that is preferred

    @property
    def mask(self) -> tf.Tensor:
        return self.characters > 0


class Features(NamedTuple):
    vectors: tf.Tensor  # [B, n, width]
    substrings: Substrings
    shallow: tf.Tensor  # the same from as few layers as word boundaries need


class Words(NamedTuple):
    ends: tf.Tensor  # [B, W] exclusive, in characters, padded with zeros
    tags: tf.Tensor
    heads: tf.Tensor  # from 1, with 0 for the root; or UNLABELLED
    relations: tf.Tensor

    @property
    def mask(self) -> tf.Tensor:
        return self.ends > 0

    @property
    def counts(self) -> tf.Tensor:
        return tf.reduce_sum(tf.cast(self.mask, tf.int32), 1)

    @property
    def starts(self) -> tf.Tensor:
        return starts_of(self.ends)


class Phrases(NamedTuple):
    starts: tf.Tensor  # [B, P] in characters
    ends: tf.Tensor
    labels: tf.Tensor  # NO_PHRASE for padding, and for nodes that are no phrase

    def in_words(self, words: Words) -> "Phrases":
        """The same, counted in words. Nodes inside a word become padding."""
        ends = tf.where(words.mask, words.ends, tf.int32.max)
        first, last = tf.searchsorted(ends, self.starts + 1), tf.searchsorted(ends, self.ends)
        real = (self.ends > 0) & tf.equal(pick(words.starts, first), self.starts)
        real &= tf.equal(pick(words.ends, last), self.ends)
        return Phrases(*(tf.where(real, each, 0) for each in (first, last + 1, self.labels)))

    def in_characters(self, words: Words) -> "Phrases":
        ends = pick(words.ends, tf.maximum(self.ends - 1, 0))
        return Phrases(pick(words.starts, self.starts), ends, self.labels)


class Gold(NamedTuple):
    """What a sentence lacks is UNLABELLED; with no words or phrases, it has only padding there."""

    words: Words
    phrases: Phrases  # each node that every correct binarisation has; padding is (0, 0)
    steps: tf.Tensor  # [B, T, fields] the oracle's Steps; padding is zeros
    cuts: tf.Tensor  # [B, n, standard]: 1 if a word ends with the character, else 0
    entities: tf.Tensor  # [B, n] the character's place in Labels.entity_tags
    silent: tf.Tensor | None = None  # [B, entity label]: the row's file does not mark this label


class Analysis(NamedTuple):
    """What the heads so far have found."""

    words: Words
    phrases: Phrases | None = None
    word_vectors: tf.Tensor | None = None  # [B, W, width], for a later head
    entities: tf.Tensor | None = None  # [B, W] places in Labels.entity_tags
    confidences: tf.Tensor | None = None  # [B, W, 3] word, tag and head, not yet calibrated


class Head(keras.layers.Layer):
    """Its scores come from methods of their own, which `loss` and `decode` share."""

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        """Named losses, each [B], and the gold analysis as a later head should see it."""
        raise NotImplementedError

    def decode(self, features: Features, batch: Batch, found: Analysis | None) -> Analysis:
        raise NotImplementedError

    def answer(self, features: Features, batch: Batch, request: Request) -> Analysis:
        """`decode` for a first head, which may leave out what the request does not need."""
        return self.decode(features, batch, None)


class Nodes(NamedTuple):
    starts: tf.Tensor  # [B, S]; padding ends at 0
    ends: tf.Tensor
    hidden: tf.Tensor  # [B, S, units]
    rows: tf.Tensor | None = None  # [N], if the others are [N, 1]: a list from all over the batch

    def own_rows(self, table: tf.Tensor) -> tf.Tensor:
        """A table of the batch [B, ...], with its rows lined up with the nodes'."""
        return table if self.rows is None else tf.gather(table, self.rows)

    def pick(self, values: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        """`values` [B, n] at a position in each node's own sentence."""
        if self.rows is None:
            return pick(values, positions)
        cells = self.rows[:, None] * tf.shape(values)[1] + positions
        return tf.gather(tf.reshape(values, [-1]), cells)


class TreeScorer(keras.layers.Layer):
    """Finds a binary tree over vectors [B, n, width]. Charts are [B, start, width - 1]."""

    units: int

    def hinge(
        self, vectors: tf.Tensor, lengths: tf.Tensor, wrong: tf.Tensor
    ) -> tuple[tf.Tensor, Nodes]:
        """The loss [B], and the nodes of the best tree with no `wrong` span and of its rival."""
        raise NotImplementedError

    def best_tree(
        self, vectors: tf.Tensor, lengths: tf.Tensor, forbidden: tf.Tensor | bool = False
    ) -> Nodes:
        raise NotImplementedError
