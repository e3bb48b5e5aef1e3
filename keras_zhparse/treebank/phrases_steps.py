"""The phrase that each step builds round a head, and its bracketed form."""

from typing import NamedTuple

from keras_zhparse.document import TOP, Word, escape_brackets
from keras_zhparse.treebank.phrases_rules import Step

# Far beyond real sentences, and within what NLTK's recursive methods can handle.
MAX_PHRASE_DEPTH = 100


class Node(NamedTuple):
    """A phrase. A child that is an integer is the word with that id."""

    label: str
    children: list["Node | int"]

    def is_flat(self) -> bool:
        return all(isinstance(child, int) for child in self.children)


Children = list[Node | int]

_MARKED_LABELS = {
    Step.LOCALISER: "LCP",
    Step.CLAUSE_LOCALISER: "LCP",
    Step.PREPOSITION: "PP",
    Step.CLAUSE_PREPOSITION: "PP",
    Step.DE: "DNP",
    Step.CLAUSE_DE: "CP",
    Step.SUBORDINATOR: "CP",
}
# In these steps a one-word dependent is a bare leaf, with no phrase of its own.
BARE_STEPS = frozenset(_MARKED_LABELS) - {Step.SUBORDINATOR} | {
    Step.AUXILIARY,
    Step.PARTICLE,
    Step.MANNER,
    Step.ENCLOSURE,
}


def as_clause(node: Node) -> Node:
    return Node("IP", [node]) if node.label == "VP" else node


def _as_predicate(node: Node) -> Node:
    return node if node.label in ("VP", "IP") else Node("VP", [node])


def grow(core: Node, step: Step, left: Children, right: Children) -> Node:
    """Join to `core` the dependents on either side that take the same step."""
    if step in _MARKED_LABELS:
        return Node(_MARKED_LABELS[step], [*left, as_clause(core), *right])
    match step:
        case Step.WORD | Step.COMPLEMENT | Step.PARTICLE | Step.ENCLOSURE:
            return Node(core.label, [*left, *core.children, *right])
        case Step.MANNER:
            inner = core.children if core.label in ("ADJP", "ADVP") else [core]
            return Node("ADVP", [*inner, *right])
        case Step.AUXILIARY:
            return Node("VP", [*left, core])
        case Step.ADJUNCT | Step.SUBJECT | Step.TOPIC if core.label == "IP":
            return Node("IP", [*left, *core.children])
        case Step.SUBJECT | Step.TOPIC:
            return Node("IP", [*left, _as_predicate(core)])
        case Step.ADJUNCT | Step.VERB_SERIES:
            core = _as_predicate(core)
            return Node(core.label, [*left, core, *right])
        case Step.CLAUSE_SERIES:
            parts = [*left, core, *right]
            return Node("IP", [as_clause(p) if isinstance(p, Node) else p for p in parts])
        case Step.CONJUNCT:
            return _coordination(core.label, [core, *right])
    nominal = core.label in ("DNP", "LCP", "CP") or (
        core.label == "QP" and any(isinstance(p, Node) and p.label in ("DNP", "CP") for p in left)
    )
    return Node("NP" if nominal else core.label, [*_compounded(left), core, *right])


def _compounded(modifiers: Children) -> Children:
    """Neighbouring plain nouns make one NP, wherever they stand among the modifiers."""
    merged: Children = []
    for part in modifiers:
        last = merged[-1] if merged else 0
        if isinstance(last, Node) and isinstance(part, Node) and _plain(last) and _plain(part):
            merged[-1] = Node("NP", last.children + part.children)
        else:
            merged.append(part)
    return merged


def _plain(node: Node) -> bool:
    return node.label == "NP" and node.is_flat()


def _coordination(label: str, parts: Children) -> Node:
    """As in CTB, conjuncts that are all single words of one kind get no phrases of their own."""
    leaves: Children = []
    for part in parts:
        if isinstance(part, int):
            leaves.append(part)
        elif part.label == label and len(part.children) == 1 and part.is_flat():
            leaves += part.children
        else:
            return Node(label, parts)
    return Node(label, leaves)


def to_brackets(root: Node, words: tuple[Word, ...]) -> str:
    """Phrases nested deeper than MAX_PHRASE_DEPTH leave their words to the phrase above."""
    parts = [f"({TOP}"]
    pending: list[Node | int | None] = [root]  # None closes a phrase
    depth = 0
    while pending:
        node = pending.pop()
        if node is None:
            parts.append(")")
            depth -= 1
        elif isinstance(node, int):
            word = words[node - 1]
            tag = word.xpos or word.upos or "X"
            parts.append(f" ({escape_brackets(tag)} {_leaf_text(word.text)})")
        else:
            if depth < MAX_PHRASE_DEPTH:
                parts.append(f" ({node.label}")
                pending.append(None)
                depth += 1
            pending.extend(reversed(node.children))
    return "".join(parts) + ")"


def _leaf_text(text: str) -> str:
    # NLTK would read a backslash before the bracket as an escape.
    return escape_brackets(text) + " " * text.endswith("\\")
