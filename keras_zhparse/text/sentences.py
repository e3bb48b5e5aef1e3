"""Where sentences end. Patterns are over the letters of `classes`; arrays are flat."""

import numpy as np
import tensorflow as tf

from keras_zhparse.text.classes import HAN, OTHER, indices_of, is_any, rewrite, spell
from keras_zhparse.text.constraints import CUT, IN_CLUSTER, JOIN, for_decoders
from keras_zhparse.text.limits import SENTENCE_LIMIT

_WORD = f"[{HAN}aA09]"
_CHINESE = rf"[{HAN})\]>]"
# A title, or a bracket or short quotation that follows a word, is part of its sentence.
# The bounds keep one that is never closed from swallowing the text after it.
_IN_TITLE = r"[^<>\n]{0,60}"
_QUOTATION = rf"{_WORD}\[[^\[\]o\n]"
_ASIDE = (
    rf"<{_IN_TITLE}(?:<{_IN_TITLE}>{_IN_TITLE})?>|{_WORD}\([^()\n]{{0,80}}\)"
    rf"|{_QUOTATION}{{0,20}}\]"
)
_CLOSERS = r"(?: *[o!~.*)\]>]|[ekz])*"
# A mark in a short quotation ends nothing, unless an outer quotation closes with it.
_ENDING = rf"(?:[o!]|{_QUOTATION}{{0,19}}!\]\]){_CLOSERS}"
_END = "$"
_COUNT = "[091ntgbFGT]{1,4}"
# What numbers an item or a heading: 三, (3), a), 第三章, 步骤一.
_LABEL = rf"[{HAN}]{{0,2}}[1nt]{{1,3}}|\(?(?:{_COUNT}|[aA]{{1,3}})\)|D ?{_COUNT} ?[{HAN}]{{1,2}}"
_LATIN_LABEL = r"[09]+(?:[.p][09]+)*|[aA]|AAA?"
_BEFORE_LABEL = r"(?:^ ?|[\no!?;*]|ss|(?:^|[^09])[.p]|[^-=S] )"
_LABEL_PERIOD = (rf"({_BEFORE_LABEL}(?:{_LABEL}|{_LATIN_LABEL}))[.p]", r"\1*")
# A half-width ! or ? with code on both sides: a!=b, x?.y, f!(), <?php. Not so in Hi!How are you.
_MARK_IN_CODE = (r"([aA09LS=`su x().])\?(\??(?:[-a0L=`(x;]|A[^a ']|\.[aA(]))", r"\1x\2")
# Each rule keeps the text's length, but for the last three, which do so together.
_RULES = (
    (r"([aA])['q]([aA]+)(?:['q]([aA]))", r"\1x\2x\3"),  # apostrophes
    (r"([aA])['q]([aA])", r"\1x\2"),
    ("q", "]"),
    (r'"([^"\n]*)"', r"[\1]"),  # in each line, straight quotes open and close by turns
    (r"'([^'\n]*)'", r"[\1]"),
    # A mark that ends nothing becomes x, or * if it may trail an end. Matches cannot overlap,
    # so a rule that must take two neighbours runs again.
    *[_MARK_IN_CODE] * 3,
    *[_LABEL_PERIOD] * 2,
    # The same marks as an operator, in a query string, in a ? b : c, and before an image's link.
    (
        r"\?(=)|(x[^\n oc!?]*)\?([aA09L]+=)|( )\?( [^\n o!?]+ ;)|\?(\([^\n()]*\)\()",
        r"\2\4x\1\3\5\6",
    ),
    (rf"(`[^\n`?{HAN}]*)\?([^\n`?{HAN}]*`)", r"\1x\2"),  # Markdown's code
    (r"\?", "!"),
    (r"ss([^\ns]+)ss", r"ss\1**"),  # Markdown's bold closes after the mark
    # The period of an ellipsis, a file name or an initial.
    (rf"({_CHINESE})\.([.aA])|p(p|A[.p*])|([aA])p([aA])", r"\1\4*\2\3\5"),
    (r"([09])p([09])|([1ntb])p([1nb])", r"\1\3*\2\4"),  # a decimal point: 六一．五
    # Periods that stand for 。.
    (rf"({_CHINESE})\.|({_CHINESE}|[aA09uj])p|( aaa|aaaa)\.( +[A{HAN}])", r"\1\2\3o\4"),
    # After a comma or colon the sentence goes on. Only what the other groups match is an end.
    (rf"({_ENDING} *[,c;/])|({_ENDING})|({_ASIDE})", "\\1\\3\x01\\2\x02"),
    ("\x01\x02?", ""),
    (".\x02|\n", _END),
)
# How good a place each class is to cut after, when a sentence is too long.
_CUT_RANKS = {"o!?": 7, ";~": 6, ",c": 5, "/.p)]q>": 4}
_SPACE_RANK, _FREE_RANK, _RUN_RANK = 3, 2, 1


def sentence_ends(classes: tf.Tensor, in_word: tf.Tensor) -> tf.Tensor:
    """Whether a sentence ends after each code point. A mark that is `in_word` ends none."""
    letters = rewrite(spell(tf.where(in_word, ord(OTHER), classes)), _RULES)
    return tf.equal(tf.io.decode_raw(letters, tf.uint8), ord(_END))


def limit_cuts(ends: tf.Tensor, classes: tf.Tensor, gaps: tf.Tensor) -> tf.Tensor:
    """Extra sentence ends that keep each sentence within the limit. Spacing is already gone."""
    window = np.arange(SENTENCE_LIMIT, dtype=np.int32)

    def too_long(starts: tf.Tensor, stops: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        which = indices_of(stops - starts > SENTENCE_LIMIT)
        return tf.gather(starts, which), tf.gather(stops, which)

    def cut_each_once(starts: tf.Tensor, stops: tf.Tensor, cuts: tf.Tensor) -> tuple:
        places = tf.expand_dims(starts, 1) + window
        before, after = tf.gather(classes, places), tf.gather(classes, places + 1)
        ranks = _ranks(before, after, tf.gather(gaps, places))
        # The best rank wins, and the latest place among equals.
        best = starts + tf.argmax(ranks * SENTENCE_LIMIT + window, 1, output_type=tf.int32)
        return *too_long(best + 1, stops), tf.concat([cuts, best], 0)

    stops = indices_of(ends) + 1
    *_, cuts = tf.while_loop(
        lambda starts, *_: tf.size(starts) > 0,
        cut_each_once,
        (*too_long(tf.pad(stops, [[1, 0]])[:-1], stops), tf.zeros([0], tf.int32)),
        shape_invariants=(tf.TensorShape([None]),) * 3,
    )
    return tf.math.unsorted_segment_sum(tf.ones_like(cuts), cuts, tf.size(ends)) > 0


def _ranks(before: tf.Tensor, after: tf.Tensor, gaps: tf.Tensor) -> tf.Tensor:
    of_class = np.full(128, _FREE_RANK, np.int32)
    for letters, rank in _CUT_RANKS.items():
        of_class[list(letters.encode())] = rank
    ranks = tf.maximum(tf.gather(of_class, before), tf.where(tf.equal(gaps, CUT), _SPACE_RANK, 0))
    ranks = tf.where(is_any(after, "o!?~;,c/)]q>"), _RUN_RANK, ranks)
    ranks = tf.where(tf.equal(for_decoders(gaps), JOIN), 0, ranks)
    return tf.where(tf.equal(gaps, IN_CLUSTER), -1, ranks)
