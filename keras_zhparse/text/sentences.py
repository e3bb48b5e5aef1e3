"""Where sentences end. Patterns are over the letters of `classes.CLASSES`; arrays are flat."""

import tensorflow as tf

from keras_zhparse.text.classes import find, following, indices_of, is_any, previous
from keras_zhparse.text.constraints import CUT, JOIN
from keras_zhparse.text.limits import SENTENCE_LIMIT

# A title, or a bracket or short quotation that follows a word, is part of its sentence.
# The bounds keep one that is never closed from swallowing the text after it.
_ASIDE = r"<[^<>o\n]{0,60}>|[HnaA09]\([^()\n]{0,80}\)|[HnaA09]\[[^\[\]o\n]{0,20}\]"
# Marks and closers, then any comma or colon, which shows that the sentence goes on.
# m is a mark in an aside, which ends nothing unless an outer quotation closes with it.
_ENDING = r"(?:[o!]|m\]\])(?: *[o!~.)\]>]|[ez])*(?: *[,c;/])?"
_NOT_A_FULL_STOP = r"(?:^|[\n o;])n{1,3}\.|\.[.aA]"  # a list number, an ellipsis, a file name
_LATIN_FULL_STOP = r"(?: aaa|aaaa)\. +[AHn]"
# How good a place each class is to cut after, when a sentence is too long.
_CUT_RANKS = {"o!": 7, ";~": 6, ",c": 5, "/.p)]>": 4}
_SPACE_RANK, _FREE_RANK, _RUN_RANK = 3, 2, 1


def sentence_ends(classes: tf.Tensor, inside_address: tf.Tensor) -> tf.Tensor:
    """Whether a sentence ends after each code point."""
    classes = tf.where(inside_address, ord("x"), _pair_straight_quotes(classes))
    inside_aside, _ = find(classes, _ASIDE)
    classes = tf.where(_full_stops(classes) & ~inside_aside, ord("o"), classes)
    classes = tf.where(inside_aside & is_any(classes, "!"), ord("m"), classes)
    _, last = find(classes, _ENDING)
    return (last & ~inside_aside & ~is_any(classes, ",c;/")) | is_any(classes, "\n")


def _pair_straight_quotes(classes: tf.Tensor) -> tf.Tensor:
    """In each line, straight quotes open and close by turns. Apostrophes are left alone."""
    apostrophe = is_any(previous(classes), "aA") & is_any(following(classes), "aA")
    classes = tf.where(apostrophe & is_any(classes, "']"), ord("x"), classes)
    for quote in "\"'":
        inside, last = find(classes, f"{quote}[^{quote}\\n]*{quote}")
        classes = tf.where(last, ord("]"), tf.where(inside & ~previous(inside), ord("["), classes))
    return classes


def _full_stops(classes: tf.Tensor) -> tf.Tensor:
    """The periods that stand for 。"""
    excused, excused_last = find(classes, _NOT_A_FULL_STOP)
    after_chinese = is_any(previous(classes), "Hn)]>")
    half_width = (after_chinese & ~excused & ~excused_last) | find(classes, _LATIN_FULL_STOP)[0]
    # The full-width period also parts foreign names, where no space follows it.
    full_width = after_chinese & is_any(following(classes), " ")
    return (is_any(classes, ".") & half_width) | (is_any(classes, "p") & full_width)


def limit_cuts(
    ends: tf.Tensor, classes: tf.Tensor, gaps: tf.Tensor, inside_cluster: tf.Tensor
) -> tf.Tensor:
    """Extra sentence ends that keep each sentence within the limit. Spacing is already gone."""
    ranks = tf.where(tf.equal(gaps, CUT), _SPACE_RANK, _FREE_RANK)
    for letters, rank in _CUT_RANKS.items():
        ranks = tf.where(is_any(classes, letters), rank, ranks)
    ranks = tf.where(is_any(following(classes), "o!~;,c/)]>"), _RUN_RANK, ranks)
    ranks = tf.where(tf.equal(gaps, JOIN), tf.where(inside_cluster, -1, 0), ranks)
    window = tf.range(SENTENCE_LIMIT)

    def too_long(starts: tf.Tensor, stops: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        which = indices_of(stops - starts > SENTENCE_LIMIT)
        return tf.gather(starts, which), tf.gather(stops, which)

    def cut_each_once(starts: tf.Tensor, stops: tf.Tensor, cuts: tf.Tensor) -> tuple:
        # The best rank wins, and the latest place among equals.
        merit = tf.gather(ranks, starts[:, None] + window) * SENTENCE_LIMIT + window
        best = starts + tf.argmax(merit, 1, output_type=tf.int32)
        return *too_long(best + 1, stops), tf.concat([cuts, best], 0)

    stops = indices_of(ends) + 1
    *_, cuts = tf.while_loop(
        lambda starts, *_: tf.size(starts) > 0,
        cut_each_once,
        (*too_long(tf.pad(stops, [[1, 0]])[:-1], stops), tf.zeros([0], tf.int32)),
        shape_invariants=(tf.TensorShape([None]),) * 3,
    )
    return tf.math.unsorted_segment_sum(tf.ones_like(cuts), cuts, tf.size(ends)) > 0
