"""Words from a score for each gap; tags and a spanning tree from a BiLSTM over those words."""

from collections.abc import Iterator

import keras
import tensorflow as tf
import tensorflow_text

from keras_zhparse.decoding.eisner import eisner
from keras_zhparse.layers.affine import Affine
from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.models.config import GraphConfig, TrainingConfig
from keras_zhparse.models.contracts import UNLABELLED, Analysis, Batch, Features, Gold, Head, Words
from keras_zhparse.models.joint.added import AddedTagger
from keras_zhparse.models.joint.entities import EntityTagger
from keras_zhparse.models.joint.taggers import Tagger, Taggers, tagger_rates
from keras_zhparse.models.joint.user_words import apply_dictionary
from keras_zhparse.models.request import Request
from keras_zhparse.models.tensors import (
    IMPOSSIBLE,
    best,
    cross_entropy,
    pick,
    starts_of,
    tag_penalties,
    time_dropout,
    word_ends,
)
from keras_zhparse.tasks import DEPENDENCIES, ENTITIES, TAGS, WORDS
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.tasks.lesson import Lesson
from keras_zhparse.text.constraints import CUT, FREE

# A wrong cut spoils two words, and with them their tags and arcs.
_CUT_WEIGHT = 2.0
_GAP_UNITS = 64
# Distances in words, from a dependent to its head, that share a score.
_DISTANCE_BOUNDS = (-16, -10, -6, -4, -3, -2, -1, 0, 2, 3, 4, 5, 7, 11, 17)
# Multiples of a continued run's learning rate.
_TAUGHT_BOUNDARIES, _BELOW_NEW_OUTPUTS = 8.0, 8.0


class GraphHead(Head):
    is_quick = tells_unknown_strings = True
    light_losses = ("words", "entities")

    def __init__(self, config: GraphConfig, labels: Labels, width: int, word_size: int) -> None:
        super().__init__()
        self.labels, self.projective = labels, config.projective
        self.word_width = word_width = 2 * config.units
        self.gap_sides = Affine(width, 2 * _GAP_UNITS)
        self.cut_output = Affine(_GAP_UNITS, 1)
        self.common_output = Affine(_GAP_UNITS, 1, "zeros") if len(labels.standards) > 1 else None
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
        self.distance_output = None
        if config.distances:
            self.distance_output = Affine(config.arc_size, len(_DISTANCE_BOUNDS) + 1, "zeros")
        self.relation_hidden = Affine(2 * word_width, config.label_size)
        self.relation_output = Affine(config.label_size, max(len(labels.relations), 1))
        self.entities = None
        counts, tagger_width = config.added_entities, word_width + config.units
        if own_labels := len(labels.entities) - sum(counts):
            self.entities = EntityTagger(tagger_width, own_labels, config)
        taggers = [AddedTagger(width, word_size, tagger_width, count, config) for count in counts]
        self.added = taggers or None
        self.dropout = time_dropout(config.dropout)
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        cut_logits = self.cut_logits(features)
        cuts = tf.cast(gold.cuts, tf.float32)
        inner_gaps = tf.sequence_mask(batch.lengths - 1, tf.shape(cuts)[1])[:, :, None]
        counted = tf.cast(inner_gaps & (gold.cuts >= 0), tf.float32)
        counted /= tf.maximum(tf.reduce_sum(counted, 2, keepdims=True), 1)
        cut_losses = tf.nn.sigmoid_cross_entropy_with_logits(cuts, cut_logits) * counted
        # Where a sentence gives no words, its entities lie over the model's own.
        given, guessed = of_standard(gold.cuts, batch), of_standard(cut_logits, batch) > 0
        ends = word_ends(batch.mask & tf.where(given < 0, guessed, given > 0))
        size = tf.shape(ends)[1]

        def widened(column: tf.Tensor) -> tf.Tensor:
            column = tf.where(gold.words.mask, column, UNLABELLED)
            return tf.pad(column, [[0, 0], [0, size]], constant_values=UNLABELLED)[:, :size]

        words = Words(ends, *map(widened, (gold.tags, gold.heads, gold.relations)))
        vectors, local = self.word_vectors(features, ends, training)
        columns = tf.where(tf.equal(words.heads, 0), tf.range(size)[None], words.heads - 1)
        arc_logits = self.arc_logits(vectors, words.mask, training)
        relation_logits = self.relation_logits(vectors, tf.maximum(columns, 0))
        losses = {
            "words": _CUT_WEIGHT * tf.reduce_sum(cut_losses, [1, 2]),
            "tags": self._tag_loss(self.tag_logits(vectors, local), words.tags),
            "arcs": cross_entropy(arc_logits, columns, words.mask),
            "relations": cross_entropy(relation_logits, words.relations, words.mask),
        }
        if self.labels.entities:
            taggers = Taggers(self._taggers(), features, batch, ends, (vectors, local), training)
            losses["entities"] = taggers.loss(gold)
        return losses, Analysis(words, word_vectors=vectors)

    def decode(
        self, features: Features, batch: Batch, found: Analysis | None, request: Request
    ) -> Analysis:
        by_standard = self.cut_logits(features) if features.cuts is None else features.cuts
        cut_logits, chosen = of_standard(by_standard, batch), None
        if batch.matches is not None:
            gaps, tag_names, chosen = apply_dictionary(
                batch, features.substrings, cut_logits, by_standard[:, :, 1]
            )
            batch = batch._replace(gaps=gaps, tag_names=tag_names)
        free = tf.equal(batch.gaps, FREE)
        is_last = batch.mask & ((free & (cut_logits > 0)) | tf.equal(batch.gaps, CUT))
        ends = word_ends(is_last)
        words, arrays = Words.bare(ends), {}
        if request.confidence:
            arrays["word_confidences"] = _word_chances(cut_logits, free, is_last, ends)
        if set(request.tasks) == {WORDS.name}:
            return Analysis(words, arrays=arrays)
        vectors, local = self.word_vectors(features, ends, training=False)
        if request.needs(TAGS):
            logits = self.tag_logits(vectors, local)
            logits += tag_penalties(pick(batch.tag_names, words.starts), self.labels)
            words = words._replace(tags=best(logits))
            if request.confidence:
                arrays["tag_confidences"] = tf.reduce_max(tf.nn.softmax(logits), -1)
        if request.needs(DEPENDENCIES):
            arcs = tf.nn.log_softmax(self.arc_logits(vectors, words.mask, training=False))
            columns = tf.reshape(self._best_tree(arcs, words.counts), tf.shape(ends))
            is_root = tf.equal(columns, tf.range(tf.shape(ends)[1]))
            relations = tf.where(is_root, UNLABELLED, best(self.relation_logits(vectors, columns)))
            words = words._replace(heads=tf.where(is_root, 0, columns + 1), relations=relations)
            if request.confidence:
                arrays["head_confidences"] = tf.exp(tf.gather(arcs, columns, batch_dims=2))
        if request.needs(ENTITIES):
            taggers = Taggers(self._taggers(), features, batch, ends, (vectors, local), False)
            arrays |= taggers.decode(chosen)
        return Analysis(words, word_vectors=vectors, arrays=arrays)

    def quick_layers(
        self, lesson: Lesson, training: TrainingConfig, light: bool
    ) -> Iterator[tuple[keras.layers.Layer, float]]:
        if light:
            for layer in filter(None, (self.gap_sides, self.cut_output, self.common_output)):
                yield layer, _TAUGHT_BOUNDARIES if WORDS in lesson.tasks else 1.0
        for task, layer in ((TAGS, self.tag_hidden), (DEPENDENCIES, self.relation_hidden)):
            if lesson.new_to(task):  # it has to keep apart what was one label before
                yield layer, _BELOW_NEW_OUTPUTS
        yield from tagger_rates(self._taggers(), self.labels.entities, lesson, training.tagger_rate)

    def _taggers(self) -> list[Tagger]:
        return list(filter(None, [self.entities, *(self.added or ())]))

    def _best_tree(self, arcs: tf.Tensor, counts: tf.Tensor) -> tf.Tensor:
        if self.projective:
            return eisner(arcs, counts)
        return tf.maximum(tensorflow_text.max_spanning_tree(counts, arcs)[1], 0)

    def cut_logits(self, features: Features) -> tf.Tensor:
        """[B, n, standard]. Common words are a correction to the treebank's, so that what either
        standard teaches serves both."""
        before, after = tf.split(self.gap_sides(features.shallow), 2, axis=-1)
        hidden = tf.nn.relu(before + tf.roll(after, -1, 1))
        logits = self.cut_output(hidden)
        common = logits + self.common_output(hidden) if self.common_output else logits
        return tf.concat([logits, common], -1)

    def word_vectors(
        self, features: Features, ends: tf.Tensor, training: bool
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Each word's vector in context, and that of the word alone."""
        starts, substrings = starts_of(ends), features.substrings
        parts = [
            pick(features.vectors, starts),
            pick(features.vectors, tf.maximum(ends - 1, 0)),
            self.dropout(substrings.lookup(substrings.ids_of(starts, ends)), training=training),
        ]
        vectors = local = self.word_input(tf.concat(parts, -1))
        counts = tf.reduce_sum(tf.cast(ends > 0, tf.int32), 1)
        for layer, lstm in enumerate(self.lstms):
            outputs = lstm(vectors, counts) if training else lstm.infer(vectors, counts)
            outputs = self.dropout(outputs, training=training)
            vectors = vectors + outputs if layer else outputs
        return vectors, local

    def tag_logits(self, vectors: tf.Tensor, local: tf.Tensor) -> tf.Tensor:
        return self.tag_output(tf.nn.relu(self.tag_hidden(tf.concat([vectors, local], -1))))

    def _tag_loss(self, logits: tf.Tensor, tags: tf.Tensor) -> tf.Tensor:
        """A number past the tag pairs stands for all the pairs that hold one of `tag_names`."""
        count = len(self.labels.tags)
        exact = tf.one_hot(tags, count, 0.0, IMPOSSIBLE)
        loose = tag_penalties(tf.maximum(tags - count + 1, 0), self.labels)
        allowed = logits + tf.where(
            (tags >= 0)[..., None] & (tags < count)[..., None], exact, loose
        )
        losses = tf.reduce_logsumexp(logits, -1) - tf.reduce_logsumexp(allowed, -1)
        return tf.reduce_sum(tf.where(tags >= 0, losses, 0.0), 1)

    def arc_logits(self, vectors: tf.Tensor, mask: tf.Tensor, training: bool) -> tf.Tensor:
        """[B, dependent, head], biaffine. The diagonal holds each word's score as the root."""
        dependents, heads = (
            self.dropout(tf.nn.leaky_relu(role(vectors), 0.1), training=training)
            for role in (self.as_dependent, self.as_head)
        )
        logits = tf.matmul(self.bilinear(dependents), heads, transpose_b=True)
        positions = tf.range(tf.shape(mask)[1])
        if self.distance_output:
            ranges = tf.raw_ops.Bucketize(
                input=positions - positions[:, None], boundaries=_DISTANCE_BOUNDS
            )
            scores = self.distance_output(dependents)
            cells = ranges + positions[:, None] * scores.shape[2]
            logits += tf.gather(tf.reshape(scores, [tf.shape(mask)[0], -1]), cells, axis=1)
        diagonal = tf.equal(positions[:, None], positions)
        logits = tf.where(diagonal, self.root_output(dependents), logits)
        return tf.where(mask[:, None], logits, IMPOSSIBLE)

    def relation_logits(self, vectors: tf.Tensor, columns: tf.Tensor) -> tf.Tensor:
        pairs = tf.concat([vectors, pick(vectors, columns)], -1)
        return self.relation_output(tf.nn.relu(self.relation_hidden(pairs)))


def of_standard(values: tf.Tensor, batch: Batch) -> tf.Tensor:
    return tf.where(batch.common, values[:, :, 1], values[:, :, 0])


def _word_chances(
    cut_logits: tf.Tensor, free: tf.Tensor, is_last: tf.Tensor, ends: tf.Tensor
) -> tf.Tensor:
    """[B, W]: the chance that the gaps at a word's ends and inside it all go as they did."""
    logs = tf.where(free, tf.math.log_sigmoid(tf.where(is_last, cut_logits, -cut_logits)), 0.0)
    totals = tf.cumsum(tf.pad(tf.cast(logs, tf.float64), [[0, 0], [2, 0]]), 1)
    return tf.cast(tf.exp(pick(totals, ends + 1) - pick(totals, starts_of(ends))), tf.float32)
