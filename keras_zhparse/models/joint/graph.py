"""Words from a score for each gap; tags and a spanning tree from a BiLSTM over those words."""

import tensorflow as tf
import tensorflow_text

from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.models.config import GraphConfig
from keras_zhparse.models.contracts import Analysis, Batch, Features, Gold, Head, Words
from keras_zhparse.models.labels import Labels
from keras_zhparse.models.tensors import (
    IMPOSSIBLE,
    best,
    best_tags,
    cross_entropy,
    pick,
    starts_of,
    time_dropout,
    word_ends,
)
from keras_zhparse.text.constraints import CUT, FREE

# A wrong cut spoils two words, and with them their tags and arcs.
_CUT_WEIGHT = 2.0
_GAP_UNITS = 64


class GraphHead(Head):
    def __init__(self, config: GraphConfig, labels: Labels, width: int, word_size: int) -> None:
        super().__init__()
        self.labels = labels
        self.word_width = word_width = 2 * config.units
        self.gap_sides = Affine(width, 2 * _GAP_UNITS)
        self.cut_output = Affine(_GAP_UNITS, 1)
        self.word_input = Affine(2 * width + word_size, config.units)
        self.lstms = [
            BiLSTM(word_width if layer else config.units, config.units)
            for layer in range(config.layers)
        ]
        self.tag_hidden = Affine(word_width + config.units, config.label_size)
        self.tag_output = Affine(config.label_size, len(labels.tags))
        self.as_dependent = Affine(word_width, config.arc_size)
        self.as_head = Affine(word_width, config.arc_size)
        self.bilinear = Affine(config.arc_size, config.arc_size, "zeros")
        self.root_output = Affine(config.arc_size, 1)
        self.relation_hidden = Affine(2 * word_width, config.label_size)
        self.relation_output = Affine(config.label_size, max(len(labels.relations), 1))
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        words = gold.words
        cuts = tf.reduce_max(tf.one_hot(words.ends - 1, tf.shape(batch.characters)[1]), 1)
        cut_losses = tf.nn.sigmoid_cross_entropy_with_logits(cuts, self._cut_logits(features))
        inner_gaps = tf.sequence_mask(batch.lengths - 1, tf.shape(cuts)[1], tf.float32)
        vectors, tag_logits = self._read_words(features, words.ends, training)
        own = tf.range(tf.shape(words.heads)[1])[None]
        columns = tf.where(tf.equal(words.heads, 0), own, words.heads - 1)
        arc_logits = self._arc_logits(vectors, words.mask, training)
        relation_logits = self._relation_logits(vectors, tf.maximum(columns, 0))
        losses = {
            "words": _CUT_WEIGHT * tf.reduce_sum(cut_losses * inner_gaps, 1),
            "tags": cross_entropy(tag_logits, words.tags, words.mask),
            "arcs": cross_entropy(arc_logits, columns, words.mask),
            "relations": cross_entropy(relation_logits, words.relations, words.mask),
        }
        return losses, Analysis(words, word_vectors=vectors)

    def decode(self, features: Features, batch: Batch, found: Analysis | None) -> Analysis:
        chosen = tf.equal(batch.gaps, FREE) & (self._cut_logits(features) > 0)
        ends = word_ends(batch.mask & (chosen | tf.equal(batch.gaps, CUT)))
        vectors, tag_logits = self._read_words(features, ends, training=False)
        tags = best_tags(tag_logits, pick(batch.tag_names, starts_of(ends)), self.labels)
        counts = tf.reduce_sum(tf.cast(ends > 0, tf.int32), 1)
        arcs = tf.nn.log_softmax(self._arc_logits(vectors, ends > 0, training=False))
        columns = tf.maximum(tensorflow_text.max_spanning_tree(counts, arcs)[1], 0)
        columns = tf.reshape(columns, tf.shape(ends))
        heads = tf.where(tf.equal(columns, tf.range(tf.shape(ends)[1])), 0, columns + 1)
        relations = best(self._relation_logits(vectors, columns))
        return Analysis(Words(ends, tags, heads, relations), word_vectors=vectors)

    def _cut_logits(self, features: Features) -> tf.Tensor:
        before, after = tf.split(self.gap_sides(features.vectors), 2, axis=-1)
        return self.cut_output(tf.nn.relu(before + tf.roll(after, -1, 1)))[:, :, 0]

    def _read_words(
        self, features: Features, ends: tf.Tensor, training: bool
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Each word's vector in context, and its tag scores."""
        starts, substrings = starts_of(ends), features.substrings
        parts = [
            pick(features.vectors, starts),
            pick(features.vectors, tf.maximum(ends - 1, 0)),
            self.dropout(substrings.lookup(substrings.ids_of(starts, ends)), training=training),
        ]
        vectors = local = self.word_input(tf.concat(parts, -1))
        counts = tf.reduce_sum(tf.cast(ends > 0, tf.int32), 1)
        for layer, lstm in enumerate(self.lstms):
            outputs = self.dropout(lstm(vectors, counts), training=training)
            vectors = vectors + outputs if layer else outputs
        hidden = tf.nn.relu(self.tag_hidden(tf.concat([vectors, local], -1)))
        return vectors, self.tag_output(hidden)

    def _arc_logits(self, vectors: tf.Tensor, mask: tf.Tensor, training: bool) -> tf.Tensor:
        """[B, dependent, head], biaffine. The diagonal holds each word's score as the root."""
        dependents, heads = (
            self.dropout(tf.nn.leaky_relu(role(vectors), 0.1), training=training)
            for role in (self.as_dependent, self.as_head)
        )
        logits = tf.matmul(self.bilinear(dependents), heads, transpose_b=True)
        positions = tf.range(tf.shape(mask)[1])
        diagonal = tf.equal(positions[:, None], positions)
        logits = tf.where(diagonal, self.root_output(dependents), logits)
        return tf.where(mask[:, None], logits, IMPOSSIBLE)

    def _relation_logits(self, vectors: tf.Tensor, columns: tf.Tensor) -> tf.Tensor:
        pairs = tf.concat([vectors, pick(vectors, columns)], -1)
        return self.relation_output(tf.nn.relu(self.relation_hidden(pairs)))
