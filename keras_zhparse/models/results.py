"""The one step that turns decoded integers into strings."""

from collections.abc import Sequence

import tensorflow as tf

from keras_zhparse.document import TOP, escape_brackets
from keras_zhparse.tasks.labels import NO_PHRASE, Labels
from keras_zhparse.tasks.task import Column, Columns
from keras_zhparse.text.characters import Characters
from keras_zhparse.text.classes import indices_of
from keras_zhparse.text.limits import SENTENCE_LIMIT

# Deeper phrases are flattened, since NLTK and other recursive readers refuse very deep trees.
_DEEPEST_PHRASE = 100


def make_results(
    characters: Characters,
    decoded: dict[str, tf.Tensor],
    columns: Sequence[Column],
    labels: Labels,
    spelled: bool,
) -> Columns:
    """`decoded` has the columns' sources, and each word's `last` character, with words in any
    order. Its `phrases` [P, 3] are a first character, a last one and a label. Only if `spelled`
    are there `words`, which a caller that has the text can slice from it."""
    # Numbering the characters that end words orders the words with no sort.
    numbers = tf.range(1, tf.size(decoded["last"]) + 1)
    placed = tf.math.unsorted_segment_sum(numbers, decoded["last"], tf.size(characters.rows))
    last = indices_of(placed > 0)
    order = tf.gather(placed, last) - 1
    bounds = tf.pad(last + 1, [[1, 0]])
    texts = tf.raw_ops.UnicodeEncode(
        input_values=characters.original, input_splits=bounds, output_encoding="UTF-8"
    )
    ends_sentence = tf.gather(characters.ends_sentence, last)
    final_words = indices_of(ends_sentence)
    final_characters = tf.gather(last, final_words)
    results = {"words": texts} if spelled else {}
    for column in columns:
        if column.source and column.level == "word":
            values = tf.gather(decoded[column.source], order)
            names = column.names(labels) if column.names else None
            results[column.name] = _names(names, values % len(names)) if names else values
    if "phrases" in decoded:
        tags = tf.gather(decoded["tags"], order)
        nodes = _bracketed_words(texts, tags, last, decoded["phrases"], labels)
        sentence_ids = tf.cumsum(tf.cast(ends_sentence, tf.int32), exclusive=True)
        results["tree"] = f"({TOP}" + _join(nodes, sentence_ids, tf.size(final_words)) + ")"
    return results | {
        "sentence_rows": tf.gather(characters.rows, final_characters),
        "sentence_sizes": final_words - tf.concat([[-1], final_words], 0)[:-1],
        "at_limit": tf.gather(characters.at_limit, final_characters),
        "starts": tf.gather(characters.offsets, bounds[:-1]),
        "ends": tf.gather(characters.offsets, last) + 1,
    }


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
