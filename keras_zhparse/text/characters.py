"""From rows of UTF-8 to one flat run of characters, with sentences and constraints."""

from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.text import matching, sentences
from keras_zhparse.text.classes import classify, following, indices_of, is_any, previous
from keras_zhparse.text.constraints import CUT, IN_ADDRESS, JOIN, for_decoders, gap_constraints
from keras_zhparse.text.dictionary import ANY_TAG, ROOT, Trie
from keras_zhparse.text.folding import fold
from keras_zhparse.text.limits import DICTIONARY_WORD_LIMIT
from keras_zhparse.text.name_dots import NAME_DOT, name_dots

_MARKS = "o!?.p"


class Characters(NamedTuple):
    """Every character but spacing, in order. Each field is [N]."""

    original: tf.Tensor
    folded: tf.Tensor
    rows: tf.Tensor
    offsets: tf.Tensor  # code points from the start of the row
    gaps: tf.Tensor  # FREE, CUT or JOIN, after the character
    tag_names: tf.Tensor  # the dictionary's tag, on a word's first character
    in_address: tf.Tensor  # a URL or an e-mail address goes on after the character
    ends_sentence: tf.Tensor
    at_limit: tf.Tensor  # the sentence ends here only because it grew too long
    matches: matching.Matches | None  # of the dictionary, which `gaps` obey only if it is forced


class _Consulted(NamedTuple):
    gaps: tf.Tensor
    in_word: tf.Tensor  # a mark here ends no sentence
    tag_names: tf.Tensor
    prefixes: tf.Tensor


def read_characters(
    text: tf.Tensor,
    split: tf.Tensor | bool,
    segmented: tf.Tensor | bool,
    trie: Trie | None = None,
    prefer: bool = False,
) -> Characters:
    """`text` is string[B]. Without `split`, each row is one sentence, up to the limit."""
    # A line break after each row keeps patterns, and looks at a neighbour, inside their row.
    row_starts, code_points = tf.raw_ops.UnicodeDecode(
        input=text + "\n", input_encoding="UTF-8", Tsplits=tf.int32
    )
    folded = fold(code_points)
    classes, letters = classify(code_points)
    is_spacing = is_any(classes, " \n")
    gaps = gap_constraints(letters, following(is_spacing), segmented)
    untagged, unmatched = (tf.fill(tf.shape(gaps), each) for each in (ANY_TAG, ROOT))
    consulted = unchanged = _Consulted(gaps, tf.equal(gaps, IN_ADDRESS), untagged, unmatched)
    if trie is not None:
        trie = Trie(*map(tf.convert_to_tensor, trie))
        consulted = tf.cond(
            matching.has_entries(trie),
            lambda: _consult(trie, prefer, folded, classes, unchanged),
            lambda: unchanged,
        )
    gaps, in_word, tag_names, found = consulted
    in_name = name_dots(folded, classes)
    folded = tf.where(in_name, NAME_DOT, folded)
    marked_ends = sentences.sentence_ends(classes, in_word | in_name) & split
    ends_before = tf.cumsum(tf.cast(marked_ends, tf.int32), exclusive=True)

    kept = indices_of(~is_spacing)
    columns = (code_points, folded, classes, gaps, tag_names, found, ends_before)
    code_points, folded, classes, gaps, tag_names, found, ends_before = (
        tf.gather(each, kept) for each in columns
    )
    rows = tf.searchsorted(row_starts, kept, side="right") - 1
    sentence_keys = rows + ends_before
    ends = tf.not_equal(sentence_keys, tf.concat([sentence_keys, [-1]], 0)[1:])
    plain_gaps = for_decoders(gaps)
    ends &= tf.not_equal(plain_gaps, JOIN)  # a given word or a cluster is never parted
    at_limit = sentences.limit_cuts(ends, classes, gaps)
    ends |= at_limit
    return Characters(
        original=code_points,
        folded=folded,
        rows=rows,
        offsets=kept - tf.gather(row_starts, rows),
        gaps=tf.where(ends, CUT, plain_gaps),
        tag_names=tag_names,
        in_address=tf.equal(gaps, IN_ADDRESS),
        ends_sentence=ends,
        at_limit=at_limit,
        matches=None if trie is None else matching.Matches(found, trie),
    )


def _consult(
    trie: Trie, prefer: bool, folded: tf.Tensor, classes: tf.Tensor, unchanged: _Consulted
) -> _Consulted:
    is_space = is_any(classes, " ")
    kept = indices_of(~is_space)
    folded, classes, gaps, in_word, after_space = (
        tf.gather(each, kept) for each in (folded, classes, *unchanged[:2], previous(is_space))
    )
    matches = matching.find_matches(trie, folded, gaps, after_space)
    may_cut = tf.not_equal(for_decoders(gaps), JOIN) | is_any(classes, "\n")
    chosen = matching.choose(matches, may_cut, DICTIONARY_WORD_LIMIT)
    # Sentences are split before the model runs, so a preferred entry shields its marks too.
    # An entry that starts with a mark, as `！！` does, is punctuation, and still ends a sentence.
    shielded = matching.covered(tf.where(is_any(classes, _MARKS), ROOT, chosen), trie)
    in_word |= shielded & is_any(classes, _MARKS)
    tag_names = tf.fill(tf.shape(gaps), ANY_TAG)
    if not prefer:
        gaps, tag_names = matching.impose(chosen, trie, gaps)
    return _Consulted._make(
        tf.tensor_scatter_nd_update(old, tf.expand_dims(kept, 1), new)
        for old, new in zip(unchanged, (gaps, in_word, tag_names, matches.entries), strict=True)
    )
