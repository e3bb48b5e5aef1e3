"""Encoders over a pretrained BERT, whose own weights never change."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import AdapterConfig, BertConfig
from keras_zhparse.models.contracts import Batch, Encoder, Features
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.joint.bert_files import BertShape, read_bert
from keras_zhparse.models.joint.bert_tokens import BertTokens
from keras_zhparse.models.joint.frozen import FrozenOutputs, sentences_as_parsed
from keras_zhparse.models.joint.matches import WordListMatches
from keras_zhparse.models.joint.transformer import Transformer
from keras_zhparse.models.tensors import time_dropout


class BertEncoder(Encoder):
    is_large = True

    def _use(
        self, config: BertConfig | AdapterConfig, bert: Transformer, tokens: list[str]
    ) -> None:
        self._frozen_layers, self.bert = config.frozen_layers, bert
        with tf.init_scope():
            self._tokens = BertTokens(tokens)
        self.project = Affine(2 * bert.width, config.width)
        self.dropout = time_dropout(config.dropout)
        self.adapters: list[keras.layers.Layer] = []
        self.matches: WordListMatches | None = None
        self._recall: FrozenOutputs | None = None

    def prepare_for(self, sentences: list[np.ndarray], texts: Sequence[str]) -> None:
        self._recall = FrozenOutputs(self.frozen, sentences + sentences_as_parsed(texts))

    def frozen(self, characters: tf.Tensor) -> tf.Tensor:
        """[B, n] -> [B, n, 2 * hidden], all that no weight changes: the mean of the top frozen
        layer and those two and four under it, beside the highest layer with no adapter."""
        outputs = self._lower(characters)
        mixed = outputs[:0:-2][:3]
        top = outputs[-1][:, 1:-1]
        if not self.adapters:
            top = self._upper(top, characters > 0)
        return tf.concat([tf.add_n(mixed)[:, 1:-1] / len(mixed), top], -1)

    def encode(self, batch: Batch, substrings: Substrings, training: bool) -> Features:
        mixed, top = tf.split((self._recall or self.frozen)(batch.characters), 2, axis=-1)
        if self.adapters:
            top = self._upper(top, batch.mask)
        vectors = self.project(self.dropout(tf.concat([mixed, top], -1), training=training))
        if self.matches:
            vectors += self.matches.encode(substrings)
        vectors = self.dropout(tf.nn.relu(vectors), training=training)
        return Features(vectors, substrings, vectors)

    def _lower(self, characters: tf.Tensor) -> list[tf.Tensor]:
        ids, mask = self._tokens.ids_and_mask(characters)
        outputs = [self.bert.embed(ids)]
        for number in range(self._frozen_layers):
            outputs.append(self.bert.layer(number, outputs[-1], mask))
        return outputs

    def _upper(self, states: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        each = len(self.bert.product_shapes)
        for number in range(self.bert.depth - self._frozen_layers):
            adapters = self.adapters[number * each : (number + 1) * each]
            states = self.bert.layer(self._frozen_layers + number, states, mask, adapters)
        return states


class StoredBertEncoder(BertEncoder):
    """BERT's weights are its own variables, so a saved model opens with no other file."""

    def __init__(self, config: BertConfig, shape: BertShape | None) -> None:
        """With a `shape`, the weights are left for the caller to load."""
        super().__init__(config.width)
        files = None
        if shape is None:
            files = read_bert(config.source, config.frozen_layers)
            shape = files.shape
        self.shape = shape
        self.stored = [self.add_weight(each, "zeros", trainable=False) for each in shape.sizes]
        if files:
            self.set_weights(files.arrays)
        self._use(config, Transformer(shape.heads, self.stored), shape.tokens)
        self.built = True
