"""What GSD cuts and other corpora keep whole: names, affixes and a few set words."""

from collections.abc import Callable

from keras_zhparse.document import Word
from keras_zhparse.treebank.common_words import lists
from keras_zhparse.treebank.common_words.edits import Role, join, tags_of

_NOUN = Role("NOUN", "NN")
_NAME = Role("PROPN", "NNP")
_VERB = Role("VERB", "VV")
_ADJECTIVE = Role("ADJ", "JJ")
_ADVERB = Role("ADV", "RB", "advmod")
_PREFIXES = ("PFA", "PFN")
_SUFFIXES = ("SFN", "SFV", "SFA")
_STEMS = ("NN", "NNP", "NNB", "VV", "JJ", "RB", "FW", "CD", "PRP", "MD", *_PREFIXES, *_SUFFIXES)
_PREPOSITIONS = ("为了", "除了", "随着")

# Given two neighbours, the sentence with them joined; or None, to leave them apart.
_Rule = Callable[[list[Word], Word, Word], list[Word] | None]


def merge_bound_words(words: list[Word]) -> list[Word]:
    for rule in (_personal_name, _currency, _suffix, _prefix, _set_word):
        words = _apply(rule, words)
    return [_as_free_word(word) for word in words]


def _apply(rule: _Rule, words: list[Word]) -> list[Word]:
    index = 1
    while index < len(words):
        left, right = words[index - 1 : index + 1]
        can_join = left.end == right.start and left.upos and right.upos
        if can_join and (joined := rule(words, left, right)):
            # The new word may now join the one before it, as 总经理 does after 副.
            words, index = joined, max(index - 1, 1)
        else:
            index += 1
    return words


def _personal_name(words: list[Word], left: Word, right: Word) -> list[Word] | None:
    is_name = right.deprel == "flat:name" and right.head == left.id and left.xpos == "NNP"
    is_regnal = right.text[0] in "一二三四五六七八九十" and right.text[-1] in "世四五六"
    if is_name and len(left.text) <= 2 and lists.is_chinese(left.text + right.text):
        return None if is_regnal and len(left.text) > 1 else join(words, left, right, _NAME)
    return None


def _currency(words: list[Word], left: Word, right: Word) -> list[Word] | None:
    is_unit = lists.simplified(right.text) in ("元", "圆", "镑") and right.xpos in ("NNB", "SFN")
    if is_unit and left.xpos == "NNP" and len(left.text) == 1:
        return join(words, right, left, Role("NOUN", "NNB"))
    return None


def _suffix(words: list[Word], stem: Word, suffix: Word) -> list[Word] | None:
    if suffix.xpos not in _SUFFIXES or suffix.deprel == "case" or stem.xpos not in _STEMS:
        return None
    ending = lists.simplified(suffix.text[-1])
    if len(suffix.text) > 1:
        return None
    if suffix.xpos == "SFV" or ending == "化":
        role = _VERB
    elif suffix.xpos == "SFA":
        role = _ADJECTIVE
    elif stem.upos == "PRON" and ending == "们":
        role = tags_of(stem)
    else:
        role = _NAME if stem.upos == "PROPN" and ending in lists.NAME_SUFFIXES else _NOUN
    words = _free_the_phrase(words, stem, suffix, role)
    return join(words, words[suffix.id - 1], words[stem.id - 1], role)


def _free_the_phrase(words: list[Word], stem: Word, suffix: Word, role: Role) -> list[Word]:
    """Where the suffix belongs to a whole phrase, give the phrase's other words new arcs."""
    first = words[stem.head - 1] if stem.head else None
    if first and stem.deprel == "conj" and first.head == suffix.id:
        # 犹太 和 以色列人: the first conjunct heads the phrase.
        words = [w._replace(head=first.id) if w.head == suffix.id else w for w in words]
        words[first.id - 1] = first._replace(head=suffix.head, deprel=suffix.deprel)
        words[suffix.id - 1] = suffix._replace(head=first.id, deprel="conj")
        return words
    if role == _VERB:
        return words

    def modifier(word: Word) -> Word:
        # 环境 保护局: the verb's argument now modifies a noun.
        was_argument = word.head == stem.id and word.deprel in ("nsubj", "obj", "obl", "advmod")
        if not was_argument and (word.head, word.deprel) != (suffix.id, "compound"):
            return word
        relations = {"VERB": "compound", "ADJ": "amod", "ADV": "advmod"}
        return word._replace(deprel=relations.get(word.upos or "", "nmod"))

    return [modifier(word) if word.id < stem.id else word for word in words]


def _prefix(words: list[Word], prefix: Word, stem: Word) -> list[Word] | None:
    if prefix.xpos not in _PREFIXES or stem.xpos not in ("NN", "NNP", "VV", "JJ"):
        return None
    first, rest = lists.simplified(prefix.text), lists.simplified(stem.text)
    if first == "不" or not lists.is_chinese(rest):
        return None
    if first in lists.FREE_PREFIXES and first + rest not in lists.SET_NOUNS:
        is_ranked = prefix.id > 1 and words[prefix.id - 2].xpos == "CD"  # 第二 大 州
        is_name = stem.xpos == "NNP" and first not in "前原"  # 新几内亚, but 前 苏联
        if is_ranked or not (is_name or len(rest) == 1):
            return None
    return join(words, stem, prefix, tags_of(stem))


def _set_word(words: list[Word], left: Word, right: Word) -> list[Word] | None:
    form = lists.simplified(left.text + right.text)
    if form == "之一" and right.xpos == "CD" and right.deprel != "nummod":
        return join(words, right, left, _NOUN)
    is_linked = left.head == right.id or right.head == left.id
    if left.xpos in ("VV", "JJ"):
        is_bound = len(form) == 2 and form[1] == "于" and right.deprel == "mark"
        if (is_bound and is_linked) or (
            form in lists.SET_VERBS and (is_linked or right.xpos == "IN")
        ):
            return join(words, left, right, _VERB)
    if not is_linked and (left.head is None or left.head != right.head):
        return None
    if form in _PREPOSITIONS and right.xpos == "AS":
        return _preposition(words, left, right)
    if form in lists.SET_ADVERBS:
        if complement := _complement(words, right):
            words = _promoted(words, right, complement, right.deprel)
        return join(words, words[right.id - 1], words[left.id - 1], _ADVERB)
    if form == "因此":
        return join(words, right, left, Role("SCONJ", "RB", "mark"))
    if form in lists.SET_PHRASES and left.head == right.id:
        return join(words, right, left, tags_of(right))
    if form[:-1] in ("星期", "礼拜") and right.xpos == "CD":
        return join(words, left, right, _NOUN)
    return None


def _preposition(words: list[Word], verb: Word, aspect: Word) -> list[Word]:
    """GSD reads 随着 as a verb and its aspect. As one word, it hangs from its complement."""
    complement = _complement(words, verb)
    if not complement or not verb.head:
        is_marker = verb.deprel in ("case", "mark")
        return join(words, verb, aspect, Role("ADP", "IN") if is_marker else _VERB)
    is_noun = complement.deprel == "obj"
    words = _promoted(words, verb, complement, "obl" if is_noun else "advcl")
    role = Role("ADP", "IN", "case" if is_noun else "mark")
    return join(words, words[verb.id - 1], words[aspect.id - 1], role)


def _complement(words: list[Word], verb: Word) -> Word | None:
    later = (word for word in words[verb.id :] if word.head == verb.id)
    return next((word for word in later if word.deprel in ("obj", "xcomp", "ccomp")), None)


def _promoted(words: list[Word], verb: Word, complement: Word, deprel: str | None) -> list[Word]:
    """Put the complement in the verb's place, above the verb and its other dependents."""
    words = [w._replace(head=complement.id) if w.head == verb.id else w for w in words]
    words[complement.id - 1] = complement._replace(head=verb.head, deprel=deprel)
    words[verb.id - 1] = verb._replace(head=complement.id)
    return words


def _as_free_word(word: Word) -> Word:
    """Common words hold no affix, so one that found no stem gets an ordinary tag."""
    if not word.upos or word.xpos not in _PREFIXES + _SUFFIXES:
        return word
    if word.text == "不":
        return _ADVERB.given_to(word)
    if word.xpos in _PREFIXES or word.deprel == "case":
        return Role("ADJ", "JJ", "amod" if word.deprel == "case" else None).given_to(word)
    return {"SFV": _VERB, "SFA": _ADJECTIVE}.get(word.xpos, _NOUN).given_to(word)
