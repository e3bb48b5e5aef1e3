"""Whether a clause's own words deny it."""

from keras_zhparse.extract.clauses import lists
from keras_zhparse.extract.clauses.nodes import Arcs, Node

_BEFORE_VERB = ("advmod", "aux", "cop", "mark", "aux:pass")
_POTENTIAL_ENDINGS = "到了起动懂见完住上下出开清着及"


def is_denied(arcs: Arcs, head: Node) -> bool:
    """Two negators cancel: 不能不去."""
    count = 0
    for child in head.children:
        if child.at < head.at and child.relation in _BEFORE_VERB:
            count += _negates(arcs, child)
            if child.relation != "advmod" or child.text in lists.DEGREES:
                count += sum(_negates(arcs, each) for each in child.children)
        elif child.at < head.at and child.relation in ("obl", "obl:patient"):  # 没把门关上
            first = child.children[0] if child.children else child
            count += first.relation == "advmod" and _negates(arcs, first)
        elif child.at == head.at + 2 and child.relation.startswith("compound"):  # 听不懂
            count += arcs.text_at(head.at + 1) == "不"
        elif child.at == head.at + 1 and child.relation.startswith("compound"):  # 受 不了
            count += child.text[0] == "不"
    if head.tag == "VERB":
        count += _is_negative_verb(head.text)
    return count % 2 == 1


def _is_negative_verb(text: str) -> bool:
    if len(text) == 3 and text[1] == "不":
        return text[2] in _POTENTIAL_ENDINGS and text[0] not in "对了"
    return text in ("没有", "没", "无", "毫无", "并无", "并非", "不是")


def _negates(arcs: Arcs, word: Node) -> bool:
    if not lists.NEGATOR.fullmatch(word.text):
        return False
    before, after = arcs.text_at(word.at - 1), arcs.text_at(word.at + 1)
    is_question = bool(before) and (after.startswith(before) or word.text[1:] == before)  # 是不是
    return not is_question and not (word.text == "不" and after in lists.NOT_DENIED)
