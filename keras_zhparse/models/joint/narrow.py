"""A narrow scorer that settles the obvious gaps, and leaves the others to the convolutions."""

from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from keras_zhparse.models.config import EmbeddingConfig
from keras_zhparse.models.contracts import Batch, Features
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.joint.convolutions import ConvolutionEncoder
from keras_zhparse.models.joint.graph import GraphHead, of_standard
from keras_zhparse.models.tensors import windows
from keras_zhparse.text.constraints import FREE
from keras_zhparse.text.dictionary import ROOT

_SURE = 5.0  # a logit. A lower one is quicker, and changes more words
_DISPUTED = 0.1
_WIDTH, _KIND_SIZE, _STANDARDS = 32, 8, 2
# The first layer sees every string that crosses or touches the gap.
_OFFSETS = ((-3, -2, -1, 0, 1), (-1, 0, 1))


class NarrowScorer:
    """It imitates one finished model, whose embedding it reads, and no training moves it."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.weights = weights

    @staticmethod
    def shapes(embedding: EmbeddingConfig, lists: int) -> dict[str, tuple[int, ...]]:
        size, longest = embedding.size, embedding.longest
        shapes: dict[str, tuple[int, ...]] = {"kinds": (lists + 1, _KIND_SIZE)}
        layers = {"strings": longest * size, "matches": longest * _KIND_SIZE}
        shapes |= {name: (width, _WIDTH) for name, width in layers.items()}
        for at, offsets in enumerate(_OFFSETS):
            shapes |= {f"window_{at}": (len(offsets) * _WIDTH, _WIDTH), f"bias_{at}": (_WIDTH,)}
        return shapes | {"output": (_WIDTH, _STANDARDS)}

    def logits(self, batch: Batch, substrings: Substrings) -> tf.Tensor:
        """[B, n, standard]"""
        shape = [*tf.unstack(tf.shape(batch.characters), 2), _WIDTH]

        def times(inputs: tf.Tensor, name: str) -> tf.Tensor:
            kernel = self.weights[name]
            return tf.matmul(tf.reshape(inputs, [-1, kernel.shape[0]]), kernel)

        vectors = times(substrings.lookup(substrings.ids), "strings")
        vectors += times(tf.gather(self.weights["kinds"], substrings.kinds), "matches")
        for at, offsets in enumerate(_OFFSETS):
            around = windows(tf.reshape(vectors, shape), batch.lengths, offsets)
            change = tf.nn.bias_add(times(around, f"window_{at}"), self.weights[f"bias_{at}"])
            vectors += tf.nn.relu(change)
        return tf.reshape(times(vectors, "output"), [*shape[:2], _STANDARDS])

    def features_for_words(
        self, encoder: ConvolutionEncoder, head: GraphHead, batch: Batch, substrings: Substrings
    ) -> Features:
        """The cuts that `overruling` gives, with convolutions only round the unsettled gaps."""
        own = self.logits(batch, substrings)
        unsettled = (tf.abs(of_standard(own, batch)) < _SURE) & tf.equal(batch.gaps, FREE)
        if batch.matches is not None:  # a dictionary's entries are weighed against the chances
            prefixes, trie = batch.matches
            longest = tf.maximum(
                tf.gather(trie.entries, prefixes), tf.gather(trie.deleted, prefixes)
            )
            unsettled |= tf.reduce_any(tf.not_equal(longest, ROOT), 1, keepdims=True)
        sides = (unsettled | tf.roll(unsettled, 1, 1)) & batch.mask
        shallow = encoder.shallow_at(sides, batch, substrings)
        features = Features(shallow, substrings, shallow)
        full = tf.tensor_scatter_nd_update(own, tf.where(sides), head.cut_logits(features)[0])
        return features._replace(cuts=tf.where(unsettled[:, :, None], _overruled(full, own), own))

    def overruling(self, head: GraphHead, batch: Batch, features: Features) -> Features:
        """For the other tasks, which must have the same words."""
        own = self.logits(batch, features.substrings)
        return features._replace(cuts=_overruled(head.cut_logits(features), own))


def _overruled(full: tf.Tensor, narrow: tf.Tensor) -> tf.Tensor:
    """A disputed gap goes the narrow scorer's way, but barely: a dictionary can still mend it."""
    disputed = (tf.abs(narrow) >= _SURE) & tf.not_equal(full > 0, narrow > 0)
    return tf.where(disputed, _DISPUTED * tf.sign(narrow), full)
