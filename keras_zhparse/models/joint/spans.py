"""Phrases over the words that an earlier head found, by CKY."""

import tensorflow as tf

from keras_zhparse.decoding.cky import cky, span_grid
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import SpanConfig
from keras_zhparse.models.contracts import Analysis, Batch, Features, Gold, Head, Phrases
from keras_zhparse.models.request import Request
from keras_zhparse.models.tensors import best, cross_entropy, pick
from keras_zhparse.tasks import CONSTITUENTS
from keras_zhparse.tasks.labels import NO_PHRASE, Labels

_PRIOR_LOGIT = -2.0  # most spans are no phrase
_LEAST_CHANCE = 0.35  # F1 gains from any phrase likelier than about half of F1


class SpanHead(Head):
    """Each span of two words or more is, or is not, a phrase. CKY finds the binary tree with the
    most expected phrases, and only that tree's nodes are labelled."""

    def __init__(self, config: SpanConfig, labels: Labels, width: int) -> None:
        super().__init__()
        self.loss_weight = config.loss_weight
        self.as_first = Affine(width, config.size)
        self.as_last = Affine(width, config.size)
        self.bilinear = Affine(config.size, config.size, "zeros")
        self.first_output = Affine(config.size, 1)
        self.label_hidden = Affine(2 * config.size + 1, config.size)
        self.label_output = Affine(config.size, len(labels.phrases))
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        assert found is not None
        words, phrases = found.words, gold.phrases.in_words(found.words)
        firsts, lasts = self._edges(found)
        first, last, real = phrases.starts, tf.maximum(phrases.ends - 1, 0), phrases.ends > 0
        size = tf.shape(words.ends)[1]
        is_phrase = real & tf.not_equal(phrases.labels, NO_PHRASE)
        targets = tf.matmul(
            tf.one_hot(tf.where(is_phrase, first, -1), size), tf.one_hot(last, size), True
        )
        counted = (tf.range(size)[:, None] < tf.range(size)) & words.mask[:, None]
        counted &= tf.reduce_any(real, 1)[:, None, None]  # a sentence may have no phrase tree
        span_losses = tf.nn.sigmoid_cross_entropy_with_logits(
            targets, self.span_logits(firsts, lasts)
        )
        label_logits = self.label_logits(firsts, lasts, first, last)
        losses = {
            "spans": tf.reduce_sum(tf.where(counted, span_losses, 0.0), [1, 2]),
            "phrase_labels": cross_entropy(label_logits, phrases.labels, real),
        }
        return {name: self.loss_weight * loss for name, loss in losses.items()}, found

    def decode(
        self, features: Features, batch: Batch, found: Analysis | None, request: Request
    ) -> Analysis:
        assert found is not None
        if not request.needs(CONSTITUENTS):
            return found
        words = found.words
        firsts, lasts = self._edges(found)
        size = tf.shape(words.ends)[1]
        chances = tf.reshape(tf.sigmoid(self.span_logits(firsts, lasts)), [-1, size * size])
        grid_starts, grid_ends = span_grid(size)
        chart = tf.gather(chances, grid_starts * size + grid_ends - 1, axis=1)
        first, stop = cky(chart, words.counts)
        last = tf.maximum(stop - 1, 0)
        label_logits = self.label_logits(firsts, lasts, first, last)
        whole = tf.equal(stop - first, words.counts[:, None])
        likely = pick(chances, first * size + last) > _LEAST_CHANCE
        kept = (stop > 0) & (likely | whole | tf.equal(first, last))
        labels = tf.where(kept, best(label_logits), NO_PHRASE)
        return found._replace(phrases=Phrases(first, stop, labels).in_characters(words))

    def _edges(self, found: Analysis) -> tuple[tf.Tensor, tf.Tensor]:
        firsts, lasts = self.as_first(found.word_vectors), self.as_last(found.word_vectors)
        return tf.nn.leaky_relu(firsts, 0.1), tf.nn.leaky_relu(lasts, 0.1)

    def span_logits(self, firsts: tf.Tensor, lasts: tf.Tensor) -> tf.Tensor:
        """[B, first word, last word]"""
        pairs = tf.matmul(self.bilinear(firsts), lasts, transpose_b=True)
        return pairs + self.first_output(firsts) + _PRIOR_LOGIT

    def label_logits(
        self, firsts: tf.Tensor, lasts: tf.Tensor, first: tf.Tensor, last: tf.Tensor
    ) -> tf.Tensor:
        one_word = tf.cast(tf.equal(first, last), tf.float32)[:, :, None]
        inputs = tf.concat([pick(firsts, first), pick(lasts, last), one_word], -1)
        return self.label_output(tf.nn.relu(self.label_hidden(inputs)))
