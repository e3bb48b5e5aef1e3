"""What a clause takes from others: a subject, an object, a time, or a negation."""

from itertools import pairwise

from keras_zhparse.extract.clauses import lists
from keras_zhparse.extract.clauses.nodes import Arcs, Node
from keras_zhparse.extract.clauses.roles import LINKS, Clause, is_predicate, read_clause


def clauses_of(arcs: Arcs) -> list[Clause]:
    """A chain is a clause with those that are linked to it. Outer chains are settled first."""
    clauses: dict[Node, Clause] = {}
    tops: dict[Node, Node] = {}
    chains: dict[Node, list[Clause]] = {}
    for node in arcs.top_down():
        if not is_predicate(node):
            continue
        is_linked = node.relation in LINKS and node.head in clauses
        if node.relation == "conj" and not is_linked and not node.children:
            continue  # a verb in a list of nouns
        clauses[node] = read_clause(arcs, node)
        tops[node] = tops[node.head] if is_linked and node.head else node
        chains.setdefault(tops[node], []).append(clauses[node])
    for top, chain in chains.items():
        chain.sort(key=lambda clause: clause.head.at)
        _share_objects(arcs, chain)
        _share_passive(arcs, chain, clauses)
        given = None
        if top.relation == "acl:relcl" or (top.relation == "acl" and not top.below("cop")):
            given = _fill_gap(clauses[top], chain, clauses)
        elif top.relation in ("ccomp", "xcomp") and top.head in clauses:
            given = _control(clauses[top.head], clauses[top])
        _share_subjects(chain, given, clauses)
        _share_negation(arcs, chain, clauses)
    return sorted(clauses.values(), key=lambda clause: (clause.copula or clause.head).at)


def controlled(clause: Clause) -> Node | None:
    """Whom 鼓励, 让 and the like address, wherever the tree has them."""
    if clause.passive:
        return clause.subject
    addressed = [each for each in clause.others if each.relation == "iobj"]
    return clause.patient or clause.object or next(iter(addressed), None)


def _control(upper: Clause, lower: Clause) -> Node | None:
    verb, is_open = upper.head.text, lower.head.relation == "xcomp"
    if upper.complement is lower.head:
        if is_open or verb in lists.RAISING or verb in lists.OBJECT_CONTROL:
            lower.negated ^= upper.negated
        lower.negated ^= verb in lists.DENYING
    if verb in lists.MOTION:
        lower.times = lower.times or upper.times
    if verb in lists.OBJECT_CONTROL:
        if not controlled(upper) and lower.subject and verb not in lists.CAUSING:
            upper.object = lower.subject
            upper.others.append(lower.head)
        return controlled(upper) or (upper.subject if verb in lists.HELPING else None)
    if lower.head.tag == "ADJ" and upper.patient:
        return upper.patient
    is_plan = verb in ("预计", "估计") and is_open
    is_about_other = (verb in lists.PERCEIVING and not is_plan) or (
        verb in lists.SAYING and lower.head.tag == "ADJ"
    )
    return None if is_about_other and lower.head.text not in lists.FEELINGS else upper.subject


def _fill_gap(clause: Clause, chain: list[Clause], clauses: dict[Node, Clause]) -> Node | None:
    """Gives the noun that a relative clause modifies its role, or returns it as the subject."""
    noun, verb = clause.head.head, clause.head
    if noun is None or noun.text in lists.CONTENT_NOUNS or lists.TIME.fullmatch(noun.text):
        return None
    is_filled = clause.object or clause.patient or clause.complement or clause.copula
    takes_object = verb.tag == "VERB" and verb.text not in lists.INTRANSITIVE
    if clause.passive or is_filled or not takes_object:
        inner = clauses.get(clause.complement) if clause.complement else None
        if inner and clause.subject and inner.head.tag == "VERB" and not inner.object:
            inner.object = noun  # 公司计划出售的资产
        return noun
    has_subject = any(each.subject for each in chain if each.head.at <= verb.at)
    is_doer = lists.PERSON.search(noun.text) or noun.tag in ("PROPN", "PRON")
    if not has_subject and is_doer and not any(each.text == "所" for each in verb.children):
        return noun
    for each in chain:
        if each is clause or not (each.object or each.patient or each.passive):
            each.object = noun
    return None


def _share_subjects(chain: list[Clause], given: Node | None, clauses: dict[Node, Clause]) -> None:
    own = {clause.head: clause.subject for clause in chain}
    previous: Clause | None = None
    for clause in chain:
        head = clause.head
        served = _subject_served(head, own)
        is_subordinate = head.relation == "advcl" and any(
            each.text in lists.SUBORDINATORS for each in head.below("mark", "case")
        )
        if not clause.subject and head.text not in lists.WEATHER:
            carried = _carried(previous, clause, clauses) if previous else given
            is_inside = served and served.at < head.at and (not carried or carried.at < served.at)
            clause.subject = (
                served if is_inside or (is_subordinate and served) else carried or served
            )
        if not (is_subordinate and ((previous and previous.subject) or given)):
            previous = clause


def _subject_served(head: Node, own: dict[Node, Node | None]) -> Node | None:
    """The subject of the nearest clause that an adverbial clause serves."""
    while head.relation in LINKS and head.head in own and head.head:
        is_before = head.at < head.head.at
        head = head.head
        if is_before and own[head]:
            return own[head]
    return None


def _carried(previous: Clause, clause: Clause, clauses: dict[Node, Clause]) -> Node | None:
    head, subject = clause.head, previous.subject
    reported = clauses.get(previous.complement) if previous.complement else None
    if reported and reported.subject and previous.head.text in lists.SAYING | lists.PERCEIVING:
        return reported.subject
    if head.tag == "ADJ" and head.text not in lists.FEELINGS and previous.head.tag == "VERB":
        is_personal = subject is None or subject.tag == "PRON"  # 我买了件衣服，很漂亮
        return previous.object if is_personal and previous.object else subject
    if previous.head.tag == "ADJ" and head.tag == "VERB" and clause.object and subject:
        is_person = subject.tag in ("PRON", "PROPN") or lists.PERSON.search(subject.text)
        return subject if is_person else previous.topic  # not 价格 in 价格合适，买了两件
    return subject


def _share_objects(arcs: Arcs, chain: list[Clause]) -> None:
    """研发并销售医疗器械: verbs side by side have one object."""
    pairs = [
        (first, second)
        for first, second in pairwise(chain)
        if first.head.tag == second.head.tag == "VERB" and _are_side_by_side(arcs, first, second)
    ]
    for first, second in pairs:
        if first.object and first.object.at > second.head.at:
            second.object = second.object or first.object
        if not second.object:
            second.patient = second.patient or first.patient
        if first.passive and not second.object:
            second.passive, second.agent = True, second.agent or first.agent
        second.times, second.place = second.times or first.times, second.place or first.place
    for first, second in reversed(pairs):
        if not first.passive and first.head.text not in lists.INTRANSITIVE:
            first.object = first.object or second.object


def _share_passive(arcs: Arcs, chain: list[Clause], clauses: dict[Node, Clause]) -> None:
    """In 被送医救治, 被 governs both verbs."""
    for clause in chain:
        head = clause.head
        if head.relation == "advcl" and head.head in clauses and head.head and not clause.object:
            for marker in head.head.below("aux:pass"):
                if marker.at < head.at and not arcs.comma_between(marker, head):
                    clause.passive, clause.agent = True, clauses[head.head].agent


def _are_side_by_side(arcs: Arcs, first: Clause, second: Clause) -> bool:
    between = arcs.nodes[first.head.at + 1 : second.head.at]
    return len(between) == 1 and (between[0].tag == "CCONJ" or between[0].text in ("、", "并"))


def _share_negation(arcs: Arcs, chain: list[Clause], clauses: dict[Node, Clause]) -> None:
    """不得转让或出租 denies both."""
    for clause in chain:
        head = clause.head
        if head.relation == "conj" and head.head and not clause.negated:
            joint = arcs.text_at(head.at - 1)
            if joint in ("或", "或者", "、", "和", "及") and head.head in clauses:
                clause.negated = clauses[head.head].negated
