"""Which step joins each dependent to its head. docs/phrases.md has the same rules as a table."""

from enum import IntEnum

from keras_zhparse.document import Word


class Attachment(IntEnum):
    """A phrase grows outwards. Of the next dependents on its two sides, the lower goes first."""

    WORD = 0
    COMPLEMENT = 1
    MODIFIER = 2
    APPOSITION = 3
    CONJUNCT = 4
    LOCALISER = 5
    PREPOSITION = 6
    PREPOSITIONAL_CONJUNCT = 7
    DE = 8
    AUXILIARY = 9
    ADJUNCT = 10
    VERB_SERIES = 11
    SUBJECT = 12
    TOPIC = 13
    PARTICLE = 14
    AFTERTHOUGHT = 15
    CLAUSE_SERIES = 16
    CLAUSE_LOCALISER = 17
    SUBORDINATOR = 18
    CLAUSE_PREPOSITION = 19
    CLAUSE_DE = 20
    MANNER = 21
    ENCLOSURE = 22


def _set_of(items: str) -> frozenset[str]:
    return frozenset(items.split())


# Relations are named without their subtypes. Words are listed in both scripts.
_SUBJECTS = _set_of("nsubj csubj")
PREDICATE_OPENERS = _SUBJECTS | {"aux"}
_COMPLEMENTS = _set_of("obj iobj ccomp xcomp")
_CLAUSE_RELATIONS = _set_of("root advcl ccomp xcomp csubj parataxis dislocated")
_NOUN_RELATIONS = _set_of("nsubj obj iobj obl nmod amod compound appos flat")
_VERB_DEPENDENTS = _SUBJECTS | _COMPLEMENTS | _set_of("aux obl advcl")
_OUTSIDE_THE_CLAUSE = _set_of("vocative dislocated")
_WORD_PARTS = _set_of("compound flat fixed goeswith")
_CLASSIFIER_TAGS = _set_of("NNB M")
_DE = _set_of("的 之")
_ETCETERA = _set_of("等 等等")
_VERB_LINKS = _set_of("所 以 来 來 去")
_VERB_SUFFIXES = _set_of("于 於 在 至 自 到 给 給 向 往 为 為")
_COVERBS = _VERB_SUFFIXES | _set_of("由 以 用 从 從 对 對 跟 随 隨 比 按 按照 根据 根據 沿 朝 替")
_LOCALISERS = _set_of(
    "上 下 中 内 內 外 里 裡 裏 前 后 後 间 間 之间 之間 之中 之上 之下 之内 之內 之外 "
    "以前 以后 以後 以上 以下 以东 以東 以西 以南 以北"
)
_SUBORDINATORS = _set_of(
    "如果 若 若是 如 假如 要是 虽然 雖然 虽 雖 尽管 儘管 即使 就算 纵使 縱使 只要 只有 一旦 "
    "除非 既然 无论 無論 不论 不論 不管 不仅 不僅 不但"
)


def with_markers_lowered(words: tuple[Word, ...], heads: list[int]) -> list[int]:
    """In 对 X 的 Y, GSD hangs both 对 and 的 on Y. Hang them on X; no arcs come to cross."""
    lowered = list(heads)
    for index, word in enumerate(words):
        if word.text in _DE and word.deprel == "case" and heads[index] > index + 1:
            sisters = [i for i in range(index) if lowered[i] == heads[index]]
            if sisters and words[sisters[-1]].upos != "PUNCT":
                marked = sisters.pop()
                lowered[index] = marked + 1
                if sisters and words[sisters[-1]].upos == "ADP":
                    lowered[sisters[-1]] = marked + 1
    return lowered


def base_label(word: Word, relation: str, dependents: set[str], head_label: str) -> str:
    """The label of the smallest phrase round `word`, given its dependents' relations."""
    if _is_interjection(word, relation) and dependents.isdisjoint(_VERB_DEPENDENTS):
        return "INTJ"
    if word.upos in ("VERB", "AUX"):
        used_as_noun = relation in _NOUN_RELATIONS and dependents.isdisjoint(_VERB_DEPENDENTS)
        if used_as_noun and dependents.isdisjoint(("mark", "advmod")):
            return "ADJP" if relation == "amod" else "NP"
        return "VP"
    if word.upos == "ADJ" and "cop" not in dependents:
        predicate = relation in _CLAUSE_RELATIONS or (relation == "conj" and head_label == "VP")
        if predicate or not dependents.isdisjoint(_VERB_DEPENDENTS):
            return "VP"
    if not dependents.isdisjoint(_COMPLEMENTS) and "cop" not in dependents:
        return "VP"
    if relation in ("advmod", "mark") or word.upos in ("ADV", "SCONJ"):
        return "ADVP"
    if relation == "case":
        return "ADJP" if word.upos == "PART" else "ADVP"
    if word.upos in ("NUM", "DET") or relation in ("nummod", "clf"):
        return "QP"
    if is_classifier(word) and not dependents.isdisjoint(("nummod", "det")):
        return "QP"
    return "ADJP" if word.upos == "ADJ" else "NP"


def _is_interjection(word: Word, relation: str) -> bool:
    """哎呀, and 好 or 谢谢 beside a clause; but no final particle."""
    if relation == "discourse":
        return word.upos in ("INTJ", "VERB", "ADJ", "ADV", "SYM")
    return word.upos == "INTJ" and relation in ("root", "parataxis", "conj")


def is_classifier(word: Word) -> bool:
    return word.xpos in _CLASSIFIER_TAGS or word.deprel == "clf"


def is_date(number: Word, unit: Word) -> bool:
    if unit.text == "年":
        return len(number.text) == 4 and number.text.isdigit()
    return unit.text in ("月", "日", "年代", "世纪", "世紀") and number.upos == "NUM"


def is_coverb(word: Word, relation: str, dependents: set[str]) -> bool:
    """GSD tags 在 or 用 before another verb as a verb; CTB calls it a preposition."""
    return relation == "advcl" and word.text in _COVERBS and dependents - {"punct"} == {"obj"}


def starts_clause(relation: str, in_predicate: bool) -> bool:
    """Whether this dependent, and all beyond it, treat a head that is no verb as a predicate."""
    if relation == "cop" or relation in _SUBJECTS:
        return True
    return in_predicate and relation in ("aux", "obl", "advcl", "mark")


def before_noun(word: Word, relation: str, label: str, flat: bool, head: Word) -> Attachment:
    """The step for a dependent to the left of a head that is no verb, and inside any copula."""
    if relation == "case":
        return Attachment.WORD if word.upos == "PART" else Attachment.PREPOSITION
    compound = relation in _WORD_PARTS or (relation in ("nmod", "nummod") and label == "NP")
    counted = relation in ("nummod", "det") and (is_classifier(head) or head.upos == "NUM")
    return Attachment.WORD if flat and (compound or counted) else Attachment.MODIFIER


def before_verb(
    word: Word, relation: str, label: str, *, in_predicate: bool, set_off: bool
) -> Attachment:
    """The step for any other dependent on the left.

    `in_predicate`: a subject or an auxiliary comes before it. `set_off`: a comma follows it.
    """
    if relation in _SUBJECTS:
        return Attachment.SUBJECT
    if relation in ("aux", "cop") or (relation == "mark" and word.text in _VERB_LINKS):
        return Attachment.AUXILIARY
    if relation in ("case", "mark") and word.text in _SUBORDINATORS:
        return Attachment.ADJUNCT if in_predicate else Attachment.SUBORDINATOR
    if relation == "case":
        return Attachment.WORD if word.upos == "PART" else Attachment.CLAUSE_PREPOSITION
    if relation in _WORD_PARTS:
        return Attachment.WORD
    if label in ("VP", "IP"):
        own_clause = not in_predicate and (set_off or label == "IP")
        return Attachment.CLAUSE_SERIES if own_clause else Attachment.VERB_SERIES
    stands_apart = set_off or relation in _OUTSIDE_THE_CLAUSE or label == "INTJ"
    return Attachment.TOPIC if stands_apart and not in_predicate else Attachment.ADJUNCT


def after_head(word: Word, relation: str, label: str, *, verb: bool, clause: bool) -> Attachment:
    """The step for a dependent on the right. A `clause` has a verb, a copula or a subject."""
    if relation in _WORD_PARTS or relation in ("clf", "aux"):
        return Attachment.WORD
    if relation in _OUTSIDE_THE_CLAUSE or (
        relation == "discourse" and label in ("INTJ", "VP", "IP")
    ):
        return Attachment.AFTERTHOUGHT
    if relation == "discourse":
        return Attachment.PARTICLE
    if relation in ("case", "mark"):
        return _marker_after(word, whole_clause=verb or (clause and relation == "mark"))
    if relation == "acl" and word.text in _LOCALISERS:
        return Attachment.CLAUSE_LOCALISER if verb else Attachment.LOCALISER
    if clause and (relation == "parataxis" or (relation == "conj" and label == "IP")):
        return Attachment.CLAUSE_SERIES
    if verb:
        return Attachment.VERB_SERIES if relation == "conj" else Attachment.COMPLEMENT
    if clause and label in ("VP", "IP") and relation != "appos":
        return Attachment.VERB_SERIES if label == "VP" else Attachment.CLAUSE_SERIES
    if relation == "conj" or is_etcetera(word):
        return Attachment.PREPOSITIONAL_CONJUNCT if label == "PP" else Attachment.CONJUNCT
    return Attachment.APPOSITION


def is_etcetera(word: Word) -> bool:
    return word.text in _ETCETERA


def _marker_after(word: Word, whole_clause: bool) -> Attachment:
    if word.deprel == "mark:adv" or word.text == "地":
        return Attachment.MANNER
    if word.text in _DE:
        return Attachment.CLAUSE_DE if whole_clause else Attachment.DE
    if word.upos in ("VERB", "AUX", "PART") or word.text in _VERB_SUFFIXES:
        return Attachment.WORD
    return Attachment.CLAUSE_LOCALISER if whole_clause else Attachment.LOCALISER
