"""The order of the rewrite, and what becomes of a sentence's other annotation."""

from collections.abc import Iterator
from dataclasses import replace

from keras_zhparse.document import Phrase, Sentence, Word
from keras_zhparse.results.sentence import phrase_over
from keras_zhparse.treebank.common_words import lists
from keras_zhparse.treebank.common_words.cuts import cut_fused_words
from keras_zhparse.treebank.common_words.merges import merge_bound_words


def to_common_words(sentence: Sentence) -> Sentence:
    """Rewrite a sentence with GSD's UPOS and XPOS, in either script. Untagged words stay.

    The phrase tree and the confidences describe the old words, so they go if any word changes.
    """
    words = tuple(merge_bound_words(cut_fused_words(list(sentence.words))))
    if words == sentence.words:
        return sentence
    rewritten = replace(sentence, words=words, brackets=None, confidences=None)
    if sentence.entities is None:
        return rewritten
    return replace(rewritten, entities=tuple(_entities(rewritten)), entity_confidences=None)


def _entities(sentence: Sentence) -> Iterator[Phrase]:
    reached = sentence.start
    for entity in sentence.entities or ():
        words = [w for w in sentence.words if w.start < entity.end and entity.start < w.end]
        first, last = words[0], words[-1]
        begins_well = first.start == entity.start or first.upos == "PROPN"
        ends_well = last.end == entity.end or _ends_a_name(last, entity.label)
        if begins_well and ends_well and first.start >= reached:
            reached = last.end
            yield phrase_over(sentence, entity.label, words)


def _ends_a_name(word: Word, label: str) -> bool:
    """Whether the word names the same kind of thing as its stem: 北京市, but not 美国人."""
    ending = lists.simplified(word.text[-1])
    if label == "PER":
        return word.upos == "PROPN" and (
            ending in lists.PERSON_SUFFIXES or ending not in lists.NAME_SUFFIXES
        )
    if label == "LOC":
        return ending in lists.PLACE_SUFFIXES
    if label == "ORG":
        return ending in lists.PLACE_SUFFIXES | lists.BODY_SUFFIXES
    return word.upos == "PROPN"
