"""What encoders and heads take and give. B rows, n characters, W words, P phrases."""

from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.models.config import TrainingConfig
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.request import Request
from keras_zhparse.models.tensors import pick, starts_of
from keras_zhparse.tasks.annotated import UNLABELLED
from keras_zhparse.tasks.lesson import Lesson
from keras_zhparse.text.matching import Matches


class Batch(NamedTuple):
    characters: tf.Tensor  # [B, n] folded code points, padded with zeros
    lengths: tf.Tensor  # [B]
    gaps: tf.Tensor  # [B, n] the constraint after each character
    tag_names: tf.Tensor  # [B, n] the dictionary's tag for the word that starts here
    common: tf.Tensor | bool = False  # [B, 1]: the row is cut into common words
    matches: Matches | None = None  # [B, n], of a dictionary that is preferred
    in_address: tf.Tensor | None = None  # [B, n]: 1 where a URL or an e-mail address goes on

    @property
    def mask(self) -> tf.Tensor:
        return self.characters > 0


class Features(NamedTuple):
    vectors: tf.Tensor  # [B, n, width]
    substrings: Substrings
    shallow: tf.Tensor  # the same from as few layers as word boundaries need
    cuts: tf.Tensor | None = None  # [B, n, standard]: logits, where a narrow scorer has had a say


class Words(NamedTuple):
    ends: tf.Tensor  # [B, W] exclusive, in characters, padded with zeros
    tags: tf.Tensor
    heads: tf.Tensor  # from 1, with 0 for the root; or UNLABELLED
    relations: tf.Tensor  # the root's is UNLABELLED

    @classmethod
    def bare(cls, ends: tf.Tensor, tags: tf.Tensor | None = None) -> "Words":
        unknown = tf.fill(tf.shape(ends), UNLABELLED)
        return cls(ends, unknown if tags is None else tags, unknown, unknown)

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


class Gold(SimpleNamespace):
    """The arrays that the tasks encode, by name and padded with zeros, and the oracle's `steps`.
    What a sentence lacks is UNLABELLED; with no words or phrases, it has only padding there."""

    words: Words
    phrases: Phrases

    @classmethod
    def of(cls, arrays: Mapping[str, tf.Tensor]) -> "Gold":
        words = Words._make(arrays[name] for name in Words._fields)
        phrases = Phrases._make(arrays[f"phrase_{name}"] for name in Phrases._fields)
        return cls(words=words, phrases=phrases, **arrays)


class Analysis(NamedTuple):
    """What the heads so far have found."""

    words: Words
    phrases: Phrases | None = None
    word_vectors: tf.Tensor | None = None  # [B, W, width], for a later head
    arrays: Mapping[str, tf.Tensor] = {}  # [B, W]: each column's `source` that `words` lacks


class Part(keras.layers.Layer):
    """An encoder or a head. What must be known before it is built is in its settings' section."""

    is_quick = False  # a character costs it several times less than it does the others
    tells_unknown_strings = False  # it does not read one as the mean of its characters

    def grow(self, old: Any) -> None:
        """Start the weights for new strings and labels, once those of `old` are copied in."""


class Encoder(Part):
    """Gives a vector for each character. This one gives its embedding."""

    is_large = False  # too large to copy into a cached graph
    marks_words = False  # with no pretrained vectors, it needs words to start apart from n-grams

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.built = width, True

    def encode(self, batch: Batch, substrings: Substrings, training: bool) -> Features:
        return Features(substrings.characters, substrings, substrings.characters)

    def prepare_for(self, sentences: list[np.ndarray], texts: Sequence[str]) -> None:
        """A run will encode only these folded sentences and these texts, many times over."""


class Head(Part):
    """Its scores come from methods of their own, which `loss` and `decode` share."""

    light_losses: tuple[str, ...] = ()  # those that teach it even while the shared layers stay

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        """Named losses, each [B], and the gold analysis as a later head should see it."""
        raise NotImplementedError

    def decode(
        self, features: Features, batch: Batch, found: Analysis | None, request: Request
    ) -> Analysis:
        """`found`, with what this head adds. It may leave out what the request does not need."""
        raise NotImplementedError

    def quick_layers(
        self, lesson: Lesson, training: TrainingConfig, light: bool
    ) -> Iterable[tuple[keras.layers.Layer, float]]:
        """Those with their own multiple of a continued run's rate. If `light`, no other moves."""
        return ()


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
