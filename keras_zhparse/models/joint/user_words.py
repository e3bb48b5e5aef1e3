"""A user dictionary, weighed against the chances that the model gives each cut."""

import math
from typing import NamedTuple

import tensorflow as tf

from keras_zhparse.models.contracts import Batch
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.tensors import IMPOSSIBLE
from keras_zhparse.text import matching
from keras_zhparse.text.constraints import CUT, FREE, JOIN
from keras_zhparse.text.dictionary import ROOT
from keras_zhparse.text.lexicon import UNKNOWN

# The model is sure of a word when it gives each cut inside it less than this chance. Its own
# strings hold frequent pairs that are no words, so they need more than a word list's words do.
_SURE_OF_LISTED, _SURE_OF_OWN = 0.25, 0.05


class Applied(NamedTuple):
    """[B, n] each."""

    gaps: tf.Tensor
    tag_names: tf.Tensor
    chosen: tf.Tensor  # the entry that starts here, or ROOT


def apply_dictionary(
    batch: Batch, substrings: Substrings, cut_logits: tf.Tensor, common_logits: tf.Tensor
) -> Applied:
    """An entry wins unless a rule forbids a cut at one of its edges, or that cut would fall in a
    known word that the model is sure of. A forced entry has its cuts already, and so wins again."""
    assert batch.matches is not None
    prefixes, trie = batch.matches

    def with_entries() -> Applied:
        room = batch.lengths[:, None] - tf.range(tf.shape(batch.gaps)[1])
        # Every row's last gap is cut, so the rows can be laid end to end.
        gaps = tf.where(room > 1, batch.gaps, CUT)
        # What only the treebank fuses (太甜) is no word that an entry must spare.
        logits = _bound(tf.maximum(cut_logits, common_logits), gaps)
        may_cut = tf.not_equal(gaps, JOIN) & ~_in_known_words(substrings, logits)
        matches = matching.Matches(_flat(prefixes), trie)
        chosen = matching.choose(matches, _flat(may_cut), _flat(room))
        gaps, tag_names = matching.impose(chosen, trie, _flat(gaps))
        gaps = _with_deleted_words_cut(matches, gaps, _flat(cut_logits))
        return Applied._make(tf.reshape(each, tf.shape(room)) for each in (gaps, tag_names, chosen))

    unchanged = Applied(batch.gaps, batch.tag_names, tf.fill(tf.shape(batch.gaps), ROOT))
    return tf.cond(matching.has_entries(trie), with_entries, lambda: unchanged)


def _in_known_words(substrings: Substrings, logits: tf.Tensor) -> tf.Tensor:
    """[B, n]: the gaps inside each of the model's words that is known and sure, and inside a listed
    word that starts one, as 点击 does 点击量."""
    starts = tf.roll(logits > 0, 1, 1)
    likeliest_cut, reach = logits, tf.zeros_like(logits, tf.int32)
    longest = substrings.ids.shape[2]
    for last in range(1, longest):
        after = tf.roll(logits, -last, 1)
        listed = (substrings.kinds[:, :, last] > 0) & (likeliest_cut < _logit(_SURE_OF_LISTED))
        own = tf.not_equal(substrings.ids[:, :, last], UNKNOWN) & (after > 0)
        own &= likeliest_cut < _logit(_SURE_OF_OWN)
        reach = tf.where(starts & (listed | own), last, reach)
        likeliest_cut = tf.maximum(likeliest_cut, after)
    return tf.reduce_any([tf.roll(reach, back, 1) > back for back in range(longest)], 0)


def _with_deleted_words_cut(
    matches: matching.Matches, gaps: tf.Tensor, logits: tf.Tensor
) -> tf.Tensor:
    """Flat [N]: a word that the dictionary deletes is cut where the model likes it best."""
    is_last = _bound(logits, gaps) > 0
    words, count = tf.cumsum(tf.cast(is_last, tf.int32), exclusive=True), tf.size(gaps)
    sizes = tf.gather(tf.math.unsorted_segment_sum(tf.ones_like(words), words, count), words)
    trie = matches.trie._replace(entries=matches.trie.deleted)
    deleted = matching.covered(matching.choose(matches._replace(trie=trie), is_last, sizes), trie)
    inside = deleted & tf.equal(gaps, FREE) & ~is_last
    best = tf.math.unsorted_segment_max(tf.where(inside, logits, IMPOSSIBLE), words, count)
    return tf.where(inside & tf.equal(logits, tf.gather(best, words)), CUT, gaps)


def _bound(logits: tf.Tensor, gaps: tf.Tensor) -> tf.Tensor:
    """What a rule has fixed is certain."""
    fixed = tf.where(tf.equal(gaps, CUT), -IMPOSSIBLE, IMPOSSIBLE)
    return tf.where(tf.equal(gaps, FREE), logits, fixed)


def _flat(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, [-1])


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))
