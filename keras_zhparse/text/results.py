"""The one step that turns decoded integers into strings."""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.document import TOP, escape_brackets
from keras_zhparse.models.labels import NO_PHRASE, ROOT_RELATION, Labels
from keras_zhparse.text.characters import Characters
from keras_zhparse.text.classes import indices_of
from keras_zhparse.text.limits import SENTENCE_LIMIT

# Deeper phrases are flattened, since NLTK and other recursive readers refuse very deep trees.
_DEEPEST_PHRASE = 100


class Results(NamedTuple):
    """Flat columns. What a model does not predict is "" or -1."""

    words: tf.Tensor  # [W], as are the next six
    starts: tf.Tensor
    ends: tf.Tensor
    upos: tf.Tensor
    xpos: tf.Tensor
    heads: tf.Tensor
    deprels: tf.Tensor
    sentence_rows: tf.Tensor  # [S], as are the rest
    sentence_sizes: tf.Tensor  # in words
    trees: tf.Tensor
    at_limit: tf.Tensor


def make_results(
    characters: Characters, words: tf.Tensor, phrases: tf.Tensor | None, labels: Labels
) -> Results:
    """`words` is [W, 4]: last character, tag, head, relation. `phrases` is [P, 3]: first
    character, last character, label. Both come in any order."""
    last, tags, heads, relations = tf.unstack(tf.gather(words, tf.argsort(words[:, 0])), 4, axis=1)
    bounds = tf.pad(last + 1, [[1, 0]])
    texts = tf.raw_ops.UnicodeEncode(
        input_values=characters.original, input_splits=bounds, output_encoding="UTF-8"
    )
    ends_sentence = tf.gather(characters.ends_sentence, last)
    final_words = indices_of(ends_sentence)
    final_characters = tf.gather(last, final_words)
    if phrases is None:
        trees = tf.fill(tf.shape(final_words), "")
    else:
        nodes = _bracketed_words(texts, tags, last, phrases, labels)
        sentence_ids = tf.cumsum(tf.cast(ends_sentence, tf.int32), exclusive=True)
        trees = f"({TOP}" + _join(nodes, sentence_ids, tf.size(final_words)) + ")"

    root = ROOT_RELATION if labels.relations else ""
    relation_names = _names([*labels.relations, None], tf.maximum(relations, 0))
    return Results(
        words=texts,
        starts=tf.gather(characters.offsets, bounds[:-1]),
        ends=tf.gather(characters.offsets, last) + 1,
        upos=_names([upos for upos, _ in labels.tags], tags),
        xpos=_names([xpos for _, xpos in labels.tags], tags),
        heads=heads,
        deprels=tf.where(heads > 0, relation_names, tf.where(tf.equal(heads, 0), root, "")),
        sentence_rows=tf.gather(characters.rows, final_characters),
        sentence_sizes=final_words - tf.concat([[-1], final_words], 0)[:-1],
        trees=trees,
        at_limit=tf.gather(characters.at_limit, final_characters),
    )


def _bracketed_words(
    texts: tf.Tensor, tags: tf.Tensor, last: tf.Tensor, phrases: tf.Tensor, labels: Labels
) -> tf.Tensor:
    """Each tagged word, with the brackets that open before it and close after it."""
    count = tf.size(last)
    first_words, last_words, chains = _nested(phrases, last, labels)
    openings = ["".join(f" ({_as_label(name)}" for name in chain) for chain in labels.phrases]
    closings = [")" * len(chain) for chain in labels.phrases]
    leaf_tags = [f" ({_as_label(xpos or upos or 'X')} " for upos, xpos in labels.tags]
    for pattern, replacement in ((r"\(", "-LRB-"), (r"\)", "-RRB-"), (r"\\$", r"\0 ")):
        texts = tf.strings.regex_replace(texts, pattern, replacement)
    opened = _join(_names(openings, chains), first_words, count)
    closed = _join(_names(closings, chains), last_words, count)
    return tf.strings.join([opened, _names(leaf_tags, tags), texts, ")", closed])


def _nested(phrases: tf.Tensor, last: tf.Tensor, labels: Labels) -> tuple[tf.Tensor, ...]:
    """First words, last words and labels in the order of their opening brackets."""
    starts, ends = (tf.cast(phrases[:, column], tf.int64) for column in (0, 1))
    ordered = tf.gather(phrases, tf.argsort(starts * SENTENCE_LIMIT - (ends - starts)))
    first_words, last_words = (tf.searchsorted(last, ordered[:, column]) for column in (0, 1))
    levels = tf.gather([len(chain) for chain in labels.phrases], ordered[:, 2])
    closed = tf.math.unsorted_segment_sum(levels, last_words, tf.size(last))
    depths = tf.cumsum(levels) - tf.gather(tf.cumsum(closed, exclusive=True), first_words)
    return first_words, last_words, tf.where(depths <= _DEEPEST_PHRASE, ordered[:, 2], NO_PHRASE)


def _as_label(name: str) -> str:
    return "_".join(escape_brackets(name).split())


def _names(names: Sequence[str | None], ids: tf.Tensor) -> tf.Tensor:
    return tf.gather(tf.constant([name or "" for name in names]), ids)


def _join(parts: tf.Tensor, groups: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    return tf.strings.unsorted_segment_join(parts, groups, count)
