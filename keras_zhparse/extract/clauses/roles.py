"""The roles that a clause's own dependents fill."""

from dataclasses import dataclass, field

from keras_zhparse.extract.clauses import lists
from keras_zhparse.extract.clauses.negation import is_denied
from keras_zhparse.extract.clauses.nodes import Arcs, Node
from keras_zhparse.extract.clauses.repairs import SUBJECTS

LINKS = ("conj", "parataxis", "advcl")
_CLAUSAL = ("root", "ccomp", "xcomp", "acl", "acl:relcl", "csubj", *LINKS)
_OBLIQUE = ("obl", "obl:patient", "obl:agent", "nmod:tmod", "iobj")


@dataclass(eq=False)
class Clause:
    head: Node
    copula: Node | None = None
    ending: Node | None = None  # the 在 of 住在
    prefix: Node | None = None  # the 原名 of 原名为
    passive: bool = False
    negated: bool = False
    subject: Node | None = None  # as written, so a passive's is its patient
    topic: Node | None = None
    agent: Node | None = None  # after 被 or 由
    patient: Node | None = None  # after 把
    object: Node | None = None
    complement: Node | None = None  # a clause in the object's place
    times: list[Node] = field(default_factory=list)
    place: Node | None = None
    others: list[Node] = field(default_factory=list)


def is_predicate(node: Node) -> bool:
    if not node.children and node.tag not in ("VERB", "ADJ"):
        return False
    if node.text in lists.NEVER_PREDICATES:
        return False
    if node.text == "在" and node.relation.startswith("acl"):  # 他在纽约的家人
        return False
    is_limit = node.text in ("到", "至") and node.relation == "advcl"
    if is_limit and any(each.text in ("从", "自") for each in node.subtree()):
        return False
    if node.relation == "conj" and node.head and node.head.relation in ("cop", "aux"):
        return False  # 是不是
    if node.below("cop", "aux:pass", *SUBJECTS):
        return True
    if node.tag not in ("VERB", "ADJ") or node.relation not in _CLAUSAL:
        return False
    return node.tag == "VERB" or not node.relation.startswith("acl")


def preposition(noun: Node) -> Node | None:
    for child in noun.children:
        if child.at < noun.at and child.relation == "case" and child.tag != "PART":
            return child
    return None


def read_clause(arcs: Arcs, head: Node) -> Clause:
    clause = Clause(head, negated=is_denied(arcs, head))
    if head.tag not in ("VERB", "ADJ") or (head.tag == "VERB" and _is_nominalised(head)):
        clause.copula = next(iter(head.below("cop")), None)
    following = [each for each in head.children if each.at > head.at]
    clause.ending = next(
        (each for each in following if each.relation == "mark" and each.text in lists.VERB_ENDINGS),
        None,
    )
    _read_subjects(arcs, clause)
    for child in head.children:
        if clause.copula and child.at > clause.copula.at:
            break  # the rest is the phrase after 是
        if child.relation in _OBLIQUE:
            _read_oblique(arcs, clause, child)
        elif child.relation == "obj":
            _read_object(arcs, clause, child)
        elif child.relation in ("ccomp", "xcomp") and not clause.complement:
            is_manner = any(each.text == "得" for each in following)  # 跑得很快
            marks = {each.text for each in child.below("mark")}
            is_adverbial = child.at < head.at and marks & (
                lists.TIME_LOCALISERS | lists.SUBORDINATORS
            )
            clause.complement = None if is_manner or is_adverbial else child
    return clause


def _is_nominalised(verb: Node) -> bool:
    """目标是提高效率 has a copula; 我是昨天来的 has none."""
    copulas, subjects = verb.below("cop"), verb.below(*SUBJECTS)
    if not copulas or not subjects or any(each.text == "的" for each in verb.children):
        return False
    return (
        subjects[0].text in lists.ABSTRACT_NOUNS or subjects[0].at < copulas[0].at < subjects[-1].at
    )


def _read_subjects(arcs: Arcs, clause: Clause) -> None:
    head = clause.head
    marker = next(iter(head.below("aux:pass")), None)
    subjects = head.below("dislocated", *SUBJECTS)
    if clause.copula:
        subjects = [each for each in subjects if each.at < clause.copula.at]
    if head.tag == "VERB" or len(subjects) > 1:
        times = [each for each in subjects if _is_time(arcs, each)]
        if (head.tag == "VERB" and head.text not in ("是", "到", "过去")) or times != subjects:
            clause.times += times
            subjects = [each for each in subjects if each not in times]
    if subjects and subjects[-1].text in lists.NAMING and not subjects[-1].children:
        clause.prefix = subjects.pop()
    if marker:
        clause.agent = next((each for each in subjects[::-1] if each.at > marker.at), None)
        subjects = [each for each in subjects if each.at < marker.at]
    clause.passive = bool(marker or head.below("nsubj:pass"))
    if subjects:
        clause.subject = subjects[-1]
        clause.topic = subjects[-2] if len(subjects) > 1 else None


def _read_oblique(arcs: Arcs, clause: Clause, noun: Node) -> None:
    head, marker = clause.head, preposition(noun)
    word = marker.text if marker else ""
    if word in lists.DISPOSALS or noun.relation == "obl:patient":
        clause.patient = noun
    elif noun.relation == "nmod:tmod" or (_is_time(arcs, noun) and (word or noun.at < head.at)):
        clause.times.append(noun)
    elif _is_agent(clause, noun, word):
        clause.agent, clause.passive = noun, True
    elif not clause.place and _is_place(noun, word):
        clause.place = noun
    else:
        clause.others.append(noun)


def _read_object(arcs: Arcs, clause: Clause, noun: Node) -> None:
    ending = clause.ending.text if clause.ending else clause.head.text[-1]
    if ending in ("在", "于") and _is_time(arcs, noun):
        clause.times.append(noun)
    elif _is_place(noun, "在") and (ending == "在" or clause.head.text == "位于"):
        clause.place = None if clause.head.text == "存在" else noun
    if clause.object:
        clause.others.append(clause.object)
    clause.object = noun


def _is_agent(clause: Clause, noun: Node, word: str) -> bool:
    head = clause.head
    if word == "由":  # but 由三元涨到五元 has none
        is_change = clause.ending or head.text[-1] in "至到为成"
        return head.tag == "VERB" and (
            not is_change or head.text in ("组成", "构成", "完成", "造成")
        )
    if word == "为":
        return any(each.text == "所" for each in head.children)
    return word == "被" or noun.relation == "obl:agent"


def _is_time(arcs: Arcs, noun: Node) -> bool:
    if noun.word.start in arcs.dated or lists.TIME.fullmatch(noun.text):
        return True
    if noun.text in lists.TIME_UNITS:
        return bool(noun.below("nummod", "det"))
    localisers = [each.text for each in noun.below("case", "acl") if each.at > noun.at]
    is_timed = any(each in lists.TIME_LOCALISERS for each in localisers)
    return is_timed and not (localisers[-1] in ("前", "后") and noun.text[-1] in "门楼口屋台前面")


def _is_place(noun: Node, word: str) -> bool:
    if noun.text in lists.NO_PLACES:
        return False
    if word:
        return word == "在" or (word == "于" and noun.tag == "PROPN")
    return any(each.text in lists.LOCALISERS for each in noun.below("case"))
