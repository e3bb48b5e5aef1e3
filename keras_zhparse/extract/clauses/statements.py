"""From clauses to facts: logical roles, as spans, with a fact for each conjunct."""

from collections.abc import Iterator
from itertools import product, takewhile
from typing import NamedTuple

from keras_zhparse.document import Document, Sentence
from keras_zhparse.extract.clauses import lists
from keras_zhparse.extract.clauses.nodes import Arcs, Node, Span
from keras_zhparse.extract.clauses.repairs import SUBJECTS, repair
from keras_zhparse.extract.clauses.roles import LINKS, Clause, is_predicate, preposition
from keras_zhparse.extract.clauses.sharing import clauses_of
from keras_zhparse.extract.reading import require
from keras_zhparse.treebank.common_words import to_common_words

_FUSING = frozenset("不没沒未很太最更较較也都就还還只已仍则則")


class Argument(NamedTuple):
    """A span, and the preposition that stands before it, if any."""

    text: str
    start: int
    end: int
    preposition: str | None


class Fact(NamedTuple):
    """`subject` and `object` are the logical ones: a passive gives the same fact as its active."""

    predicate: Span
    subject: Span | None
    object: Span | None
    time: Span | None
    place: Span | None
    negated: bool
    others: tuple[Argument, ...]


def facts(document: Document) -> list[Fact]:
    """Who did what to whom, and what is how, in the order of the predicates."""
    require(document, "facts", "dep")
    found: list[Fact] = []
    for sentence in document.sentences:
        arcs = Arcs(_with_adverbs_apart(sentence))
        repair(arcs)
        for clause in clauses_of(arcs):
            found += _facts_of(arcs, clause)
    return found


def _with_adverbs_apart(sentence: Sentence) -> Sentence:
    """Treebank words fuse 不是 and 很好."""
    is_fused = any(
        word.upos in ("VERB", "ADJ", "AUX") and word.text[1:] and word.text[0] in _FUSING
        for word in sentence.words
    )
    return to_common_words(sentence) if is_fused else sentence


def _facts_of(arcs: Arcs, clause: Clause) -> Iterator[Fact]:
    head = clause.head
    before = arcs.text_at(head.at - 2) + arcs.text_at(head.at - 1)
    if head.relation == "conj" and before in (head.text + "不", head.text + "没"):
        return  # the second half of 去不去
    subject, patient, others = _logical_roles(clause)
    if not subject and not patient and head.relation not in ("root", *LINKS):
        return
    subjects = _conjuncts(arcs, subject, head)
    if clause.topic and subject is clause.subject and head.tag == "ADJ":
        subjects[:1] = [_joined(arcs, [_phrase(arcs, clause.topic, head), subjects[0]])]
    objects = _after_copula(arcs, clause) if clause.copula else _conjuncts(arcs, patient, head)
    time = _joined(arcs, [_phrase(arcs, each, head) for each in clause.times])
    place = _phrase(arcs, clause.place, head) if clause.place else None
    is_respective = len(subjects) == len(objects) and any(c.text == "分别" for c in head.children)
    pairs = zip(subjects, objects, strict=True) if is_respective else product(subjects, objects)
    predicate = _predicate(arcs, clause)
    rest = tuple(
        Argument(*span, marker.word.text if marker else None)
        for whole, marker in (_argument(arcs, clause, each) for each in others)
        if (span := _beside(arcs, predicate, whole))
    )
    is_placed = clause.place is not None and clause.place is patient
    for pair in pairs:
        roles = (*pair, time, pair[1] if is_placed else place)
        doer, done, when, where = (_beside(arcs, predicate, each) for each in roles)
        yield Fact(predicate, doer, done, when, where, clause.negated, rest)


def _beside(arcs: Arcs, predicate: Span, span: Span | None) -> Span | None:
    """A tangled tree may put the predicate inside an argument, whose longer side then stays."""
    if not span or span.end <= predicate.start or predicate.end <= span.start:
        return span
    sides = (span.start, predicate.start), (predicate.end, span.end)
    start, end = max(sides, key=lambda side: side[1] - side[0])
    return arcs.span(start, end) if start < end else None


def _logical_roles(clause: Clause) -> tuple[Node | None, Node | None, list[Node]]:
    subject, candidates = clause.subject, [clause.patient, clause.object]
    if clause.passive:
        marker = preposition(clause.agent) if clause.agent else None
        is_active = marker and marker.text == "由" and clause.object and not clause.ending
        candidates.insert(2 if is_active else 1, subject)  # 本案由他担任组长
        subject = clause.agent
    if clause.head.text not in lists.MOTION:
        candidates.append(clause.complement)
    if clause.head.tag == "VERB":
        candidates.append(clause.topic)  # 这本书我看过
    filled = [each for each in candidates if each]
    is_open = clause.complement is not None and clause.complement.relation == "xcomp"
    taken = [clause.place, *clause.times, clause.complement if is_open else None]
    rest = dict.fromkeys(each for each in filled[1:] + clause.others if each not in taken)
    return subject, next(iter(filled), None), sorted(rest, key=lambda each: each.at)


def _predicate(arcs: Arcs, clause: Clause) -> Span:
    first = last = clause.copula or clause.head
    if not clause.copula:
        for child in first.children:
            gap = "".join(each.text for each in arcs.nodes[last.at + 1 : child.at])
            is_complement = child.relation.startswith("compound") or (
                (child.relation == "mark" and child.tag == "VERB") or child is clause.ending
            )
            if child.at > last.at and is_complement and gap in ("", "不", "得", "了"):
                last = child
    skipped = first.text in ("没有", "不是")
    if clause.prefix and clause.prefix.at + 1 == first.at:
        first = clause.prefix
    return arcs.span(first.word.start + skipped, last.word.end)


def _conjuncts(arcs: Arcs, noun: Node | None, predicate: Node) -> list[Span | None]:
    if noun is None:
        return [None]
    if noun.relation in ("ccomp", "xcomp"):
        return [_phrase(arcs, noun, predicate)]
    members = [noun]
    for member in members:
        members += [each for each in member.below("conj") if not each.below(*SUBJECTS)]
    if _way_down(noun, predicate):  # a relative clause is seldom about a modified conjunct
        members[1:] = takewhile(lambda each: _is_bare(arcs, noun, each), members[1:])
    return [_phrase(arcs, each, predicate, alone=len(members) > 1) for each in members]


def _is_bare(arcs: Arcs, first: Node, conjunct: Node) -> bool:
    return not _is_modified(conjunct) and not arcs.comma_between(first, conjunct)


def _is_modified(noun: Node) -> bool:
    return any(each.text == "的" for each in noun.subtree(noun.below("conj")))


def _way_down(noun: Node, predicate: Node) -> Node | None:
    """The dependent of `noun` that holds `predicate`."""
    ancestor: Node | None = predicate
    while ancestor and ancestor.head is not noun:
        ancestor = ancestor.head
    return ancestor


def _phrase(arcs: Arcs, noun: Node, predicate: Node, alone: bool = False) -> Span:
    """`alone` leaves out the other conjuncts, and what sums them up: 等装备."""
    without: list[Node | None] = [*noun.below("cc")]
    if noun.relation != "ccomp":
        without += noun.below("discourse", "parataxis")
    if noun.relation not in ("obj", "nsubj", "conj") or not _is_modified(noun):
        without.append(preposition(noun))  # but it stays in 对该建筑的攻击
    without += [each for each in noun.below("appos") if _is_aside(arcs, each)]
    if alone:
        end = min((each.at for each in noun.children if each.text == "等"), default=len(arcs.nodes))
        without += [each for each in noun.children if each.relation == "conj" or each.at >= end]
    without += [each for each in noun.below("case") if each.text == "的" and each.at > noun.at]
    if ancestor := _way_down(noun, predicate):  # a relative clause, and all beyond it
        without += noun.below("case")
        is_before = ancestor.at < noun.at
        without += [
            each
            for each in noun.children
            if (each.at <= ancestor.at if is_before else each.at >= ancestor.at)
        ]
    if noun.below("cop") and noun.relation not in ("ccomp", "xcomp", "csubj"):
        without += _clause_parts(noun, noun.below("cop")[0])
    members = noun.subtree({each for each in without if each})
    return arcs.stretch(noun, (each for each in members if each is not predicate))


def _is_aside(arcs: Arcs, appositive: Node) -> bool:
    """他的儿子，小约翰，是…"""
    words = (each for each in appositive.subtree() if each is appositive or each.tag != "PUNCT")
    return arcs.text_at(min(each.at for each in words) - 1) == ","


def _clause_parts(noun: Node, copula: Node) -> list[Node]:
    return [
        each
        for each in noun.children
        if each.at <= copula.at
        or each.relation in ("discourse", "discourse:sp", "parataxis")
        or (each.relation in LINKS and noun.tag != "VERB" and is_predicate(each))
        or (each.relation == "mark" and each.text in lists.TIME_LOCALISERS)
    ]


def _after_copula(arcs: Arcs, clause: Clause) -> list[Span | None]:
    head = clause.head
    assert clause.copula is not None
    conjuncts = [each for each in head.below("conj") if not is_predicate(each)]
    without = {*_clause_parts(head, clause.copula), *conjuncts, *head.below("mark:rel")}
    first = arcs.stretch(head, head.subtree(without))
    return [first, *(_phrase(arcs, each, clause.copula, alone=True) for each in conjuncts)]


def _joined(arcs: Arcs, spans: list[Span | None]) -> Span | None:
    """The last span, with those that run up to it: 昨天 下午."""
    known = sorted((each for each in spans if each), key=lambda each: each.start)
    if not known:
        return None
    start = known[-1].start
    for span in reversed(known[:-1]):
        if not arcs.span(span.end, start).text.strip():
            start = span.start
    return arcs.span(start, known[-1].end)


def _argument(arcs: Arcs, clause: Clause, noun: Node) -> tuple[Span, Node | None]:
    marker = clause.ending if noun is clause.object else preposition(noun)
    if noun is clause.complement and clause.object and clause.object.head is noun:
        return arcs.stretch(noun, noun.subtree([clause.object])), marker  # 鼓励学生[参加活动]
    return _phrase(arcs, noun, clause.head), marker
