"""The phrase that each step builds round a head, and the finished Tree."""

from typing import NamedTuple

from keras_zhparse.document import TOP, Tree, Word
from keras_zhparse.treebank.phrases.rules import Attachment

# Far beyond real sentences, and within what NLTK's recursive methods can handle.
MAX_PHRASE_DEPTH = 100


class Constituent(NamedTuple):
    """A phrase. A child that is an integer is the word with that id."""

    label: str
    children: list["Constituent | int"]

    def is_flat(self) -> bool:
        return all(isinstance(child, int) for child in self.children)


Children = list[Constituent | int]

_MARKED_LABELS = {
    Attachment.LOCALISER: "LCP",
    Attachment.CLAUSE_LOCALISER: "LCP",
    Attachment.PREPOSITION: "PP",
    Attachment.CLAUSE_PREPOSITION: "PP",
    Attachment.DE: "DNP",
    Attachment.CLAUSE_DE: "CP",
    Attachment.SUBORDINATOR: "CP",
}
# In these steps a one-word dependent is a bare leaf, with no phrase of its own.
BARE_STEPS = frozenset(_MARKED_LABELS) - {Attachment.SUBORDINATOR} | {
    Attachment.AUXILIARY,
    Attachment.PARTICLE,
    Attachment.MANNER,
    Attachment.ENCLOSURE,
}


def as_clause(node: Constituent) -> Constituent:
    return Constituent("IP", [node]) if node.label == "VP" else node


def _as_predicate(node: Constituent) -> Constituent:
    return node if node.label in ("VP", "IP") else Constituent("VP", [node])


def grow(core: Constituent, step: Attachment, left: Children, right: Children) -> Constituent:
    """Join to `core` the dependents on either side that take the same step."""
    if step in _MARKED_LABELS:
        return Constituent(_MARKED_LABELS[step], [*left, as_clause(core), *right])
    match step:
        case Attachment.WORD | Attachment.COMPLEMENT | Attachment.PARTICLE | Attachment.ENCLOSURE:
            return Constituent(core.label, [*left, *core.children, *right])
        case Attachment.MANNER:
            inner = core.children if core.label in ("ADJP", "ADVP") else [core]
            return Constituent("ADVP", [*inner, *right])
        case Attachment.AUXILIARY:
            return Constituent("VP", [*left, core])
        case Attachment.ADJUNCT | Attachment.SUBJECT | Attachment.TOPIC if core.label == "IP":
            return Constituent("IP", [*left, *core.children])
        case Attachment.SUBJECT | Attachment.TOPIC:
            return Constituent("IP", [*left, _as_predicate(core)])
        case Attachment.ADJUNCT | Attachment.VERB_SERIES:
            core = _as_predicate(core)
            return Constituent(core.label, [*left, core, *right])
        case Attachment.CLAUSE_SERIES:
            parts = [*left, core, *right]
            return Constituent(
                "IP", [as_clause(p) if isinstance(p, Constituent) else p for p in parts]
            )
        case Attachment.AFTERTHOUGHT:
            core = as_clause(core)
            return Constituent(
                core.label, [*(core.children if core.label == "IP" else [core]), *right]
            )
        case Attachment.CONJUNCT:
            return _coordination(core.label, [core, *right])
    nominal = core.label in ("DNP", "LCP", "CP") or (
        core.label == "QP"
        and any(isinstance(p, Constituent) and p.label in ("DNP", "CP") for p in left)
    )
    return Constituent("NP" if nominal else core.label, [*_compounded(left), core, *right])


def _compounded(modifiers: Children) -> Children:
    """Neighbouring plain nouns make one NP, wherever they stand among the modifiers."""
    merged: Children = []
    for part in modifiers:
        last = merged[-1] if merged else 0
        if (
            isinstance(last, Constituent)
            and isinstance(part, Constituent)
            and _plain(last)
            and _plain(part)
        ):
            merged[-1] = Constituent("NP", last.children + part.children)
        else:
            merged.append(part)
    return merged


def _plain(node: Constituent) -> bool:
    return node.label == "NP" and node.is_flat()


def _coordination(label: str, parts: Children) -> Constituent:
    """As in CTB, conjuncts that are all single words of one kind get no phrases of their own."""
    leaves: Children = []
    for part in parts:
        if isinstance(part, int):
            leaves.append(part)
        elif part.label == label and len(part.children) == 1 and part.is_flat():
            leaves += part.children
        else:
            return Constituent(label, parts)
    return Constituent(label, leaves)


def to_tree(root: Constituent, words: tuple[Word, ...]) -> Tree:
    """Phrases nested deeper than MAX_PHRASE_DEPTH leave their words to the phrase above."""
    unclosed: list[tuple[str, list[Tree]]] = [(TOP, [])]
    pending: list[Constituent | int | None] = [root]  # None closes a phrase
    while pending:
        node = pending.pop()
        if node is None:
            label, children = unclosed.pop()
            unclosed[-1][1].append(Tree(label, tuple(children)))
        elif isinstance(node, int):
            word = words[node - 1]
            unclosed[-1][1].append(Tree(word.xpos or word.upos or "X", word=word.text))
        else:
            if len(unclosed) <= MAX_PHRASE_DEPTH:
                unclosed.append((node.label, []))
                pending.append(None)
            pending.extend(reversed(node.children))
    return Tree(TOP, tuple(unclosed[0][1]))
