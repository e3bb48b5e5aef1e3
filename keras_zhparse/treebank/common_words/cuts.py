"""The function words that GSD fuses onto a neighbour: 不是, 很差, 都是, 去过, 每个."""

from keras_zhparse.document import Word
from keras_zhparse.treebank.common_words import lists
from keras_zhparse.treebank.common_words.edits import Role, cut, tags_of

_ADVERB = Role("ADV", "RB", "advmod")
_LINKING_ADVERB = Role("SCONJ", "RB", "mark")
_ASPECT = Role("AUX", "AS", "aux")
_FINAL_PARTICLE = Role("PART", "UH", "discourse")
_VERBS = ("VV", "VC", "MD")

# How many characters the left piece has, and each piece's role.
_Cut = tuple[int, Role, Role]


def cut_fused_words(words: list[Word]) -> list[Word]:
    index = 0
    while index < len(words):
        word = words[index]
        if found := _cut_of(word):
            words = cut(words, word, *found)
        else:
            index += 1
    return words


def _cut_of(word: Word) -> _Cut | None:
    form = lists.simplified(word.text)
    if len(form) < 2 or not word.upos or form in lists.NEVER_CUT or not lists.is_chinese(form):
        return None
    return _particle(word, form) or _adverb(word, form) or _classifier(word, form)


def _particle(word: Word, form: str) -> _Cut | None:
    stem, last = form[:-1], form[-1]
    # Longer words that end so are mostly idioms, or potential forms such as 受不了.
    if len(stem) > 2 or stem[-1] in "不得" or word.xpos not in (*_VERBS, "JJ"):
        return None
    if last in "了着过" and word.xpos == "VV":
        return len(stem), tags_of(word), _ASPECT
    if last in "了吗吧呢啊呀啦嘛" or form in ("好的", "是的", "对的"):
        return len(stem), tags_of(word), _FINAL_PARTICLE
    return None


def _adverb(word: Word, form: str) -> _Cut | None:
    first, rest = form[0], form[1:]
    if form == "是否是":
        return 2, _ADVERB, tags_of(word)
    if first in lists.DEGREE_ADVERBS and word.xpos in ("JJ", "RB"):
        is_free = rest in lists.FREE_ADJECTIVES or first in "很挺"
        if is_free or (word.xpos == "JJ" and len(rest) == 1):
            return 1, _ADVERB, Role("ADJ", "JJ")
    if first == "不" and word.xpos == "JJ" and rest in lists.FREE_ADJECTIVES:
        return 1, _ADVERB, tags_of(word)
    if word.xpos not in _VERBS:
        return None
    if first in "不没未很" and (len(rest) == 1 or rest in lists.LIGHT_VERBS):
        return 1, _ADVERB, tags_of(word)
    if rest in lists.LIGHT_VERBS and first in lists.LINKING_ADVERBS:
        return 1, _ADVERB if form in ("并非", "并无") else _LINKING_ADVERB, tags_of(word)
    if rest in lists.LIGHT_VERBS and first in lists.PLAIN_ADVERBS | lists.DEGREE_ADVERBS:
        return 1, _ADVERB, tags_of(word)
    if rest == "是" and first in "这那":
        return 1, Role("PRON", "PRD", "nsubj"), tags_of(word)
    return None


def _classifier(word: Word, form: str) -> _Cut | None:
    if form[1:] not in lists.CLASSIFIERS or word.xpos not in ("DT", "CD", "PRD"):
        return None
    if form[0] in lists.DETERMINERS:
        counter = Role("DET", "DT", "det")
    elif form[0] in "一两几":
        counter = Role("NUM", "CD", "nummod")
    else:
        return None
    if word.deprel in ("det", "nummod"):
        return 1, counter._replace(deprel=None), Role("NOUN", "NNB", "clf")
    return 1, counter, Role("NOUN", "NNB")
