"""One shape for each construction, whichever of its usual analyses the parser gave."""

from keras_zhparse.extract.clauses import lists
from keras_zhparse.extract.clauses.nodes import Arcs, Node
from keras_zhparse.extract.reading import fold

SUBJECTS = ("nsubj", "nsubj:pass", "csubj", "csubj:pass")
_NOUN_TAGS = ("NOUN", "PROPN", "PRON", "PART", "X", "NUM")
_SEQUELS = ("xcomp", "ccomp", "conj", "parataxis", "advcl")


def repair(arcs: Arcs) -> None:
    _numbering(arcs)
    for node in arcs.top_down():
        if node.text in lists.PASSIVES or _is_passive_in_effect(arcs, node):
            _passive(arcs, node)
        if node.text in lists.COVERBS and node.tag == "VERB":
            _coverb(arcs, node)
        elif node.text in lists.AUXILIARIES and node.tag in ("VERB", "AUX", "ADV"):
            _auxiliary(arcs, node)
    for node in arcs.top_down():
        if node.text in lists.VERB_ENDINGS:
            _verb_ending(arcs, node)
        elif node.text in lists.WITH:
            _joint_subject(node)
        elif node.text == "由":
            _agent_of_relative(node)
        elif node.relation == "mark:rel":
            _relative_clause(node)
        elif node.relation == "obj":
            _stray_object(node)
        elif node.relation == "conj" and node.head and node.head.relation == "appos":
            _titled_conjunct(node)
        elif node.relation in ("nsubj", "nsubj:pass"):
            _early_subject(arcs, node)
    for node in arcs.top_down():
        if node.relation == "advcl":
            _clause_as_subject(arcs, node)
        elif node.relation == "ccomp":
            _whole_report(arcs, node)


def _numbering(arcs: Arcs) -> None:
    """第四条 or 17. before a sentence is no part of it."""
    if found := lists.NUMBERING.match(fold(arcs.sentence.text)):
        end = arcs.sentence.start + found.end()
        numbers = [node for node in arcs.nodes if node.word.end <= end]
        for node in numbers:
            if node.head and node.head not in numbers and set(node.subtree()) <= set(numbers):
                node.attach(None, "dep")


def _promote(child: Node, relation: str) -> None:
    """`child` takes its head's place and dependents, and the head becomes its `relation`."""
    head = child.head
    assert head is not None
    child.attach(head.head, head.relation)
    for other in list(head.children):
        other.attach(child)
    head.attach(child, relation)


def _next_verb(arcs: Arcs, node: Node, relations: tuple[str, ...] = _SEQUELS) -> Node | None:
    for child in node.below(*relations):
        if child.at > node.at and not arcs.comma_between(node, child):
            return child
    return None


def _is_passive_in_effect(arcs: Arcs, word: Node) -> bool:
    """观点为学者所接受, and 快递让邻居拿走了."""
    verb = _next_verb(arcs, word, ("ccomp",)) if word.text in ("为", "让", "叫", "给") else None
    if not verb:
        return False
    marks = {each.text for each in verb.children}
    if word.text == "为":
        return "所" in marks
    things = [n for n in word.below("nsubj") if n.tag == "NOUN" and not lists.PERSON.search(n.text)]
    is_done = "了" in marks and verb.tag == "VERB" and verb.text not in lists.INTRANSITIVE
    return bool(things and is_done and verb.below("compound:vv") and not verb.below("obj", "obl"))


def _passive(arcs: Arcs, marker: Node) -> None:
    """骑士遭卡车撞伤 is read as if it had 被."""
    if marker.relation == "case" and marker.text == "被" and marker.head and marker.head.head:
        agent = marker.head
        if agent.relation in ("obl", "obl:agent", "nsubj"):
            agent.relation = "nsubj"
            marker.attach(agent.head, "aux:pass")
        return
    verb = _next_verb(arcs, marker, ("ccomp", "xcomp"))
    objects = marker.below("obj")
    if marker.text == "由":
        agents = objects or (verb.below("nsubj") if verb else [])
        if verb and agents:
            _promote(verb, "case")
            agents[0].attach(verb, "obl")
            marker.attach(agents[0])
    elif verb:
        for agent in objects:
            agent.attach(verb, "nsubj" if agent.at < verb.at else "obj")
        _promote(verb, "aux:pass")
    elif objects and marker.text in ("被", "遭", "遭到", "惨遭"):
        deed = objects[-1]
        agents = [
            each
            for each in deed.below("nmod", "compound")
            if marker.text != "遭到" or each.tag != "NOUN" or lists.PERSON.search(each.text)
        ]
        if agents or marker.text != "遭到":
            deed.tag = "VERB"
            for agent in agents[-1:]:
                agent.relation = "nsubj"
            _promote(deed, "aux:pass")


def _coverb(arcs: Arcs, coverb: Node) -> None:
    """在 as a verb with an object, beside the real verb, becomes that object's preposition."""
    nouns = [noun for noun in coverb.below("obj") if noun.at > coverb.at]
    if not nouns or coverb.below("aux", "mark:rel"):
        return
    verb = coverb.head
    is_locative = coverb.text in ("在", "于")
    if verb and coverb.relation in ("advcl", "acl") and coverb.at < verb.at:
        if verb.tag not in ("VERB", "ADJ") and not verb.below("cop"):
            return
        has_own_subject = coverb.below(*SUBJECTS) and verb.below(*SUBJECTS)
        if has_own_subject or (not is_locative and coverb.below(*SUBJECTS)):
            return
    elif verb and is_locative and verb.at + 1 == coverb.at and verb.tag == "VERB":
        pass  # 住 在
    elif is_locative and (verb := _next_verb(arcs, coverb)) and not verb.below(*SUBJECTS):
        _promote(verb, "advcl")
    else:
        return
    for other in list(coverb.children):
        other.attach(verb)
    nouns[0].relation = "obl"
    coverb.tag = "ADP"
    coverb.attach(nouns[0], "case")


def _auxiliary(arcs: Arcs, node: Node) -> None:
    """无法吞咽 is one clause."""
    verb = _next_verb(arcs, node, ("xcomp", "ccomp"))
    if node.below("obj"):
        return
    if verb and not verb.below(*SUBJECTS):
        _promote(verb, "aux")
    elif not verb and node.head and node.relation != "aux" and arcs.text_at(node.at + 1):
        verb = arcs.nodes[node.at + 1]
        if verb.tag == "VERB" == node.tag and verb.head is node.head:
            for other in list(node.children):
                other.attach(verb)
            node.attach(verb, "aux")


def _verb_ending(arcs: Arcs, ending: Node) -> None:
    """出生 [在 北京] becomes [出生 在] 北京."""
    noun, verb = ending.head, arcs.nodes[ending.at - 1]
    if ending.relation == "case" and noun and noun.head is verb and verb.tag == "VERB":
        if noun.at > ending.at > 0:
            ending.attach(verb, "mark")
            noun.relation = "obj"
    elif ending.relation == "mark" and noun is verb:
        for each in verb.below("obl")[-1:]:
            if each.at > verb.at and not verb.below("obj"):
                each.relation = "obj"


def _joint_subject(word: Node) -> None:
    """我 [和同事] 吃饭 has two subjects."""
    partner = word.head
    if word.relation != "case" or not partner or partner.relation != "obl" or not partner.head:
        return
    verb = partner.head
    if verb.tag == "VERB" and verb.text not in lists.COMPARING:
        for subject in verb.below("nsubj", "nsubj:pass"):
            if subject.at + 1 == word.at:
                word.relation, word.tag = "cc", "CCONJ"
                partner.attach(subject, "conj")


def _agent_of_relative(word: Node) -> None:
    """In 由该院设计的大桥, 由 belongs to 该院."""
    noun = word.head
    if not noun or word.children:
        return
    clauses = [each for each in noun.below("acl:relcl") if each.at > word.at]
    agents = [each for clause in clauses[:1] for each in clause.below("nsubj", "obl")]
    if not agents or agents[0].below("case"):
        return
    if noun.relation == "obl" and noun.head:
        if noun.head.below(*SUBJECTS):
            return  # 本案由他带领的小组负责
        noun.relation = "nsubj"
    word.attach(agents[0], "case")
    agents[0].relation = "obl"


def _relative_clause(particle: Node) -> None:
    """目击事故的市民, where the verb was taken for a modifier of its object."""
    verb = particle.head
    while verb and verb.relation == "acl:relcl" and (noun := verb.head) and noun.head:
        is_part = noun.relation in ("nmod", "compound") and noun.head.at == noun.at + 1
        if not is_part or noun.head.text in lists.LOCALISERS:
            break
        verb.attach(noun.head)  # it describes the whole of a compound
    if verb and verb.tag == "VERB" and verb.relation in ("compound", "amod", "nmod") and verb.head:
        noun = verb.head
        if verb.at < noun.at < particle.at and noun.head and noun.head.at > particle.at:
            verb.attach(noun.head, "acl:relcl")
            noun.attach(verb, "obj")


def _early_subject(arcs: Arcs, subject: Node) -> None:
    """A subject belongs to the verb of its own clause, not to one after the comma."""
    later = subject.head
    if not later or not arcs.comma_between(subject, later):
        return
    for verb in [later.head, *later.below("advcl", "csubj")]:
        if verb and verb.tag == "VERB" and subject.at < verb.at < later.at:
            if verb.below(*SUBJECTS) or arcs.comma_between(subject, verb):
                continue
            for each in later.below("nsubj", "nsubj:pass", "aux:pass", "nmod:tmod"):
                if each.at < verb.at:
                    each.attach(verb)
            if not verb.below("aux:pass"):
                subject.relation = "nsubj"
            verb.relation = "advcl" if verb.head is later else verb.relation
            return


def _clause_as_subject(arcs: Arcs, clause: Node) -> None:
    """多喝水可以缓解症状."""
    head = clause.head
    if not head or head.relation != "root" or clause.tag != "VERB" or clause.at > head.at:
        return
    is_bare = not (head.below(*SUBJECTS) or clause.below("mark", "case", "aux", *SUBJECTS))
    is_stated = any(clause.at < each.at < head.at for each in head.below("aux", "cop"))
    if is_bare and is_stated and not arcs.comma_between(clause, head):
        clause.relation = "csubj"


def _whole_report(arcs: Arcs, report: Node) -> None:
    """What 表示 reports runs on to the next verb of saying, or to the end."""
    verb = report.head
    if not verb or verb.text not in lists.REPORTING or report.at < verb.at:
        return
    for clause in verb.below("parataxis", "ccomp"):
        if clause.at > report.at:
            if clause.text in lists.SAYING | lists.PERCEIVING:
                break
            clause.attach(report, "parataxis")


def _titled_conjunct(conjunct: Node) -> None:
    """In 导演张三和演员李四, the second title is the first one's conjunct."""
    name = conjunct.head
    if name and name.head and conjunct.below("appos", "nmod"):
        conjunct.attach(name.head)


def _stray_object(noun: Node) -> None:
    """In 通知客户更新资料, the object after the second verb is that verb's."""
    verb = noun.head
    if verb and noun.tag in _NOUN_TAGS:
        between = [each for each in verb.below("ccomp", "xcomp") if verb.at < each.at < noun.at]
        if between and between[-1].tag == "VERB" and not between[-1].below("obj"):
            noun.attach(between[-1])
