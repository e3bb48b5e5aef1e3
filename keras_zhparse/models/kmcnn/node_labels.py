"""A node's label, and what it adds to a tree's score.

Over characters a label has three parts. A node inside a word has only its level, one above words
also a chain of phrases, and a word a tag as well. Over words, a label is the chain alone.

A level adds the log of its chance, a chain the log of its odds against no phrase, and a tag against
the best tag. Unlike chances, odds do not move when `--init` brings new tags and chains.
"""

from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.decoding.cky import FORBIDDEN
from keras_zhparse.decoding.word_cky import ABOVE_WORDS, INSIDE_WORD, LEVELS, WORD
from keras_zhparse.models.contracts import Nodes, Phrases, Words
from keras_zhparse.models.tensors import same_spans
from keras_zhparse.tasks.labels import NO_PHRASE


class Parts(NamedTuple):
    """Labels [B, S], or their logits [B, S, classes]."""

    levels: tf.Tensor
    tags: tf.Tensor
    chains: tf.Tensor


def gold_parts(nodes: Nodes, words: Words, phrases: Phrases) -> Parts:
    starts, ends, tags = map(nodes.own_rows, (words.starts, words.ends, words.tags))
    as_word = same_spans(nodes.starts, nodes.ends, starts, ends)
    inside = tf.reduce_any(within(nodes.starts, nodes.ends, starts, ends), 2)
    levels = tf.where(tf.reduce_any(as_word, 2), WORD, tf.where(inside, INSIDE_WORD, ABOVE_WORDS))
    return Parts(levels, _label_of(as_word, tags), gold_chains(nodes, phrases))


def gold_chains(nodes: Nodes, phrases: Phrases) -> tf.Tensor:
    starts, ends, chains = map(nodes.own_rows, phrases)
    return _label_of(same_spans(nodes.starts, nodes.ends, starts, ends), chains)


def chain_scores(logits: tf.Tensor) -> tf.Tensor:
    """The log of each chain's odds against no phrase."""
    return logits - logits[..., NO_PHRASE, None]


def right_and_wrong(scores: tf.Tensor, gold: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The score of the gold class, and of the best other."""
    is_gold = tf.equal(tf.range(scores.shape[-1]), gold[..., None])
    right, wrong = tf.where(is_gold, scores, FORBIDDEN), tf.where(is_gold, FORBIDDEN, scores)
    return tf.reduce_max(right, -1), tf.reduce_max(wrong, -1)


def best_by_level(logits: Parts) -> tf.Tensor:
    """[B, S, levels]"""
    chain = tf.reduce_max(chain_scores(logits.chains), -1)
    return tf.nn.log_softmax(logits.levels) + _by_level(chain, chain, tf.zeros_like(chain))


def right_and_wrong_by_level(logits: Parts, gold: Parts) -> tf.Tensor:
    """[B, S, 2 levels], as `KmcnnScorer.labelled_hinge` takes them."""
    tags = tf.stack(right_and_wrong(logits.tags, gold.tags))
    tag, wrong_tag = tf.unstack(tags - tf.reduce_max(tags, 0))
    chain, wrong_chain = right_and_wrong(chain_scores(logits.chains), gold.chains)
    wrong_word = tf.maximum(wrong_tag + tf.maximum(chain, wrong_chain), tag + wrong_chain)
    levels, zeros = tf.nn.log_softmax(logits.levels), tf.zeros_like(tag)
    right = levels + _by_level(chain, tag + chain, zeros)
    wrong = levels + _by_level(wrong_chain, wrong_word, zeros + FORBIDDEN)
    is_gold = tf.equal(tf.range(len(LEVELS)), gold.levels[..., None])
    halves = [tf.where(is_gold, right, FORBIDDEN), tf.where(is_gold, wrong, best_by_level(logits))]
    return tf.concat(halves, -1)


def within(starts: tf.Tensor, ends: tf.Tensor, others: tf.Tensor, stops: tf.Tensor) -> tf.Tensor:
    """[B, S] and [B, P] -> [B, S, P]"""
    return (starts[:, :, None] >= others[:, None]) & (ends[:, :, None] <= stops[:, None])


def _by_level(above_words: tf.Tensor, word: tf.Tensor, inside_word: tf.Tensor) -> tf.Tensor:
    return tf.stack([above_words, word, inside_word], -1)


def _label_of(same: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    return tf.reduce_max(tf.where(same, labels[:, None], 0), 2)
