"""Base noun phrases: a noun with the numbers, determiners, adjectives and nouns that modify it.

Either tree puts the words into groups. A chunk is a run of one group's words, up to its last noun.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from keras_zhparse.results.tree import Tree
from keras_zhparse.results.words import Word

# These join a chunk if they hold nothing but each other: 很 有趣 的, but not 我 的 or 我 买 的.
_MODIFIER_LABELS = {"QP", "DP", "CLP", "ADJP", "ADVP", "DNP"}
# In the tags of UD, the Penn Chinese Treebank and Sinica.
_CONJUNCTION_TAGS = {"CCONJ", "CC", "ETC", "Caa", "Cab"}
_ET_CETERA = {"等", "等等"}
_MARKS_INSIDE_NAMES = set("·•‧・.-－&'%％")

_NOUN_TAGS = {"NOUN", "PROPN", "PRON"}
# GSD tags a noun's suffix PART and a foreign word X. Their place shows which of them are nouns.
_NOUN_LIKE_TAGS = {"PART", "X"}
_NOUN_PLACES = {
    "nsubj",
    "obj",
    "iobj",
    "obl",
    "nmod",
    "appos",
    "conj",
    "parataxis",
    "ccomp",
    "root",
}
_FUNCTION_RELATIONS = {"case", "mark", "acl", "clf", "cc", "advmod"}
_MODIFIER_RELATIONS = {"compound", "flat", "nmod", "appos", "nummod", "clf", "det", "amod"}
_INSIDE_MODIFIERS = {"advmod", "case", "mark", "cc", "conj"}  # as in 很 大 而 新 的
_OWN_PHRASE_RELATIONS = {"case", "mark", "nsubj", "obj", "obl", "cop"}


class _Member(NamedTuple):
    group: int | None  # None outside noun phrases
    is_noun: bool = False


def chunks_from_tree(tree: Tree, words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """(first word, last word + 1) of each chunk."""
    modifiers: set[int] = set()
    for node, entering in tree.walk():
        if not entering and node.label in _MODIFIER_LABELS:
            phrases = (child for child in node.children if child.word is None)
            if all(id(phrase) in modifiers for phrase in phrases):
                modifiers.add(id(node))
    members: list[_Member] = []
    unclosed = [_Member(None)]
    for node, entering in tree.walk():
        if node.word is not None:
            if entering:
                parts = unclosed[-1].is_noun and _separates(words[len(members)], node.label)
                members.append(_Member(None) if parts else unclosed[-1])
        elif not entering:
            unclosed.pop()
        elif node.label == "NP":
            unclosed.append(_Member(unclosed[-1].group or id(node), is_noun=True))
        else:
            unclosed.append(_Member(unclosed[-1].group if id(node) in modifiers else None))
    return _runs(members)


def chunks_from_arcs(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """The same, from the tags and relations of UD."""
    dependents: dict[int | None, list[Word]] = {}
    for word in words:
        dependents.setdefault(word.head, []).append(word)
    members = [_Member(None)] * len(words)
    top_down: list[tuple[Word, Word | None]] = [(root, None) for root in dependents.get(0, ())]
    for word, head in top_down:
        own = dependents.get(word.id, [])
        top_down += ((dependent, word) for dependent in own)
        above = members[head.id - 1] if head else _Member(None)
        if head and above.group and _joins(word, head, own):
            continues_noun = above.is_noun and word.id > head.id
            members[word.id - 1] = _Member(above.group, continues_noun or _is_noun(word))
        elif _is_noun(word):
            members[word.id - 1] = _Member(word.id, is_noun=True)
    marks = {word.id - 1 for word in words[1:-1] if word.text in _MARKS_INSIDE_NAMES}
    for position in marks:
        members[position] = _Member(members[position - 1].group)
    return _runs(members)


def _runs(members: list[_Member]) -> Iterator[tuple[int, int]]:
    for group, run in groupby(range(len(members)), lambda position: members[position].group):
        positions = list(run)
        nouns = [position for position in positions if members[position].is_noun]
        if group and nouns:
            yield positions[0], nouns[-1] + 1


def _separates(word: Word, tag: str | None = None) -> bool:
    if {tag, word.upos, word.xpos} & _CONJUNCTION_TAGS or word.text in _ET_CETERA:
        return True
    is_punctuation = all(unicodedata.category(mark)[0] == "P" for mark in word.text)
    return is_punctuation and word.text not in _MARKS_INSIDE_NAMES


def _relation(word: Word) -> str:
    return (word.deprel or "").partition(":")[0]


def _is_noun(word: Word) -> bool:
    if word.upos in _NOUN_LIKE_TAGS:
        return _relation(word) in _NOUN_PLACES and not _separates(word)
    return word.upos in _NOUN_TAGS and word.deprel not in _FUNCTION_RELATIONS


def _joins(word: Word, head: Word, dependents: list[Word]) -> bool:
    """Whether `word` belongs to the chunk that its head is in."""
    relation = _relation(word)
    if _is_prefix(word) or (not _is_noun(head) and relation in _INSIDE_MODIFIERS):
        return True
    if _separates(word) or relation not in _MODIFIER_RELATIONS or word.deprel == "nmod:tmod":
        return False
    own_phrase = {_relation(each) for each in dependents if not _is_prefix(each)}
    if word.upos in ("ADJ", "NUM", "DET"):
        own_phrase -= {"case", "mark"}
    return not own_phrase & _OWN_PHRASE_RELATIONS


def _is_prefix(word: Word) -> bool:
    return word.upos == "PART" and _relation(word) == "case" and word.id < (word.head or 0)
