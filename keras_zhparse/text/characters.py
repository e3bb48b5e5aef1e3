"""From rows of UTF-8 to one flat run of characters, with sentences and constraints."""

from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.text import constraints, sentences
from keras_zhparse.text.classes import classify, following, indices_of, is_any
from keras_zhparse.text.dictionary import UserDictionary
from keras_zhparse.text.folding import fold


class Characters(NamedTuple):
    """Every character but spacing, in order. Each field is [N]."""

    original: tf.Tensor
    folded: tf.Tensor
    rows: tf.Tensor
    offsets: tf.Tensor  # code points from the start of the row
    gaps: tf.Tensor  # FREE, CUT or JOIN, after the character
    tag_names: tf.Tensor  # the dictionary's tag, on a word's first character
    ends_sentence: tf.Tensor
    at_limit: tf.Tensor  # the sentence ends here only because it grew too long


def read_characters(
    text: tf.Tensor,
    split: tf.Tensor | bool,
    segmented: tf.Tensor | bool,
    dictionary: UserDictionary | None = None,
) -> Characters:
    """`text` is string[B]. Without `split`, each row is one sentence, up to the limit."""
    # A line break after each row keeps patterns, and looks at a neighbour, inside their row.
    row_starts, code_points = tf.raw_ops.UnicodeDecode(
        input=text + "\n", input_encoding="UTF-8", Tsplits=tf.int32
    )
    classes, letters = classify(code_points)
    is_spacing = is_any(classes, " \n")
    gaps = constraints.gap_constraints(letters, following(is_spacing), segmented)
    marked_ends = sentences.sentence_ends(classes, tf.equal(gaps, constraints.IN_ADDRESS)) & split
    ends_before = tf.cumsum(tf.cast(marked_ends, tf.int32), exclusive=True)

    kept = indices_of(~is_spacing)
    code_points, classes, gaps, ends_before = (
        tf.gather(values, kept) for values in (code_points, classes, gaps, ends_before)
    )
    rows = tf.searchsorted(row_starts, kept, side="right") - 1
    sentence_keys = rows + ends_before
    ends = tf.not_equal(sentence_keys, tf.concat([sentence_keys, [-1]], 0)[1:])
    # A given word or a cluster is never parted.
    ends &= tf.not_equal(constraints.for_decoders(gaps), constraints.JOIN)
    at_limit = sentences.limit_cuts(ends, classes, gaps)
    gaps = tf.where(ends, constraints.CUT, constraints.for_decoders(gaps))

    folded = fold(code_points)
    tag_names = tf.zeros_like(gaps)
    if dictionary is not None:
        gaps, tag_names = dictionary.apply(folded, gaps)
    return Characters(
        original=code_points,
        folded=folded,
        rows=rows,
        offsets=kept - tf.gather(row_starts, rows),
        gaps=tf.where(at_limit, constraints.CUT, gaps),
        tag_names=tag_names,
        ends_sentence=ends | at_limit,
        at_limit=at_limit,
    )
