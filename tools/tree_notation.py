"""The compact notation of the project's own trees. trees/README.md describes it."""

import unicodedata
from dataclasses import dataclass

NAMES = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
TAGS = {
    **dict.fromkeys([*NAMES, "nz"], ("PROPN", "NNP")),
    "n": ("NOUN", "NN"),
    "q": ("NOUN", "NNB"),
    "r": ("PRON", "PRP"),
    "rd": ("PRON", "PRD"),
    "wh": ("PRON", "WP"),
    "v": ("VERB", "VV"),
    "vc": ("VERB", "VC"),
    "md": ("AUX", "MD"),
    "as": ("AUX", "AS"),
    "bei": ("AUX", "BB"),
    "ba": ("ADP", "BB"),
    "a": ("ADJ", "JJ"),
    "d": ("ADV", "RB"),
    "c": ("SCONJ", "RB"),
    "p": ("ADP", "IN"),
    "dt": ("DET", "DT"),
    "m": ("NUM", "CD"),
    "cc": ("CCONJ", "CC"),
    "de": ("PART", "DEC"),
    "sp": ("PART", "UH"),
    "ij": ("INTJ", "UH"),
    "x": ("X", "FW"),
    "sym": ("SYM", "/"),
}
# The relation that a tag has unless another is written.
USUAL = {
    **dict.fromkeys([*NAMES, "nz", "n", "r", "rd", "x"], "nmod"),
    **dict.fromkeys(["p", "ba", "de"], "case"),
    **dict.fromkeys(["md", "as"], "aux"),
    **dict.fromkeys(["ij", "sym"], "discourse"),
    **{"q": "clf", "vc": "cop", "bei": "aux:pass", "a": "amod", "d": "advmod", "c": "mark"},
    **{"dt": "det", "m": "nummod", "cc": "cc", "sp": "discourse:sp"},
}
SHORT = {"s": "nsubj", "o": "obj", "t": "nmod:tmod", "rel": "acl:relcl", "par": "parataxis"}
SHORT |= {"vv": "compound:vv"}
RELATIONS = {*USUAL.values(), *SHORT.values(), "acl", "advcl", "appos", "ccomp", "compound"}
RELATIONS |= {"compound:ext", "conj", "csubj", "dislocated", "flat:foreign", "flat:name", "iobj"}
RELATIONS |= {"mark:adv", "mark:rel", "nsubj:pass", "obl", "obl:patient", "vocative", "xcomp"}
_TAGS_BY_RELATION = {
    ("vc", "cop"): ("AUX", "VC"),
    ("de", "mark:rel"): ("SCONJ", "DEC"),
    ("de", "mark:adv"): ("SCONJ", "DEV"),
    ("de", "compound:ext"): ("PART", "DEV"),
}
# GSD counts these adverbs as markers.
_LINKING_ADVERBS = {*"也都就还還才又则則亦却卻便所并並"}
_OPENERS, _CLOSERS = "（(《〈【[“‘「『", "）)》〉】]”’」』"
_MARK_TAGS = {
    "。.！!？?": ".",
    "，,": ",",
    "、": "EC",
    "：:；;": ":",
    "“‘「『": "``",
    "”’」』": "''",
}
_MARK_TAGS |= {_OPENERS: "(", _CLOSERS: ")", "…": "...", '"': '"', "·・/": "/"}


class NotationError(ValueError):
    pass


@dataclass
class Token:
    text: str
    tag: str = ""  # none for punctuation
    head: int = 0  # from 1
    relation: str = "punct"
    entity: str = "O"

    @property
    def tags(self) -> tuple[str, str]:
        if not self.tag:
            found = (tag for marks, tag in _MARK_TAGS.items() if self.text[0] in marks)
            return "PUNCT", next(found, "HYPH")
        return _TAGS_BY_RELATION.get((self.tag, self.relation), TAGS[self.tag])


def read_tree(line: str) -> list[Token]:
    tokens, heads = _read_tokens(line)
    for token, head in zip(tokens, heads, strict=True):
        if head:
            token.head = _position(head, token, tokens)
    words = [token for token in tokens if token.tag]
    if sum(token.head == 0 for token in words) != 1:
        raise NotationError("exactly one word must have no head")
    for token in words:
        _refine(token, tokens)
    _attach_punctuation(tokens)
    return tokens


def _read_tokens(line: str) -> tuple[list[Token], list[str]]:
    tokens, heads, entity = [], [], ""
    for item in line.split():
        if item in ("{PER", "{LOC", "{ORG", "}"):
            if bool(entity) != (item == "}"):
                raise NotationError("entity braces must pair, and cannot nest")
            entity = item[1:] and f"B-{item[1:]}"
            continue
        token, head = _read_token(item)
        token.entity = entity or (f"B-{NAMES[token.tag]}" if token.tag in NAMES else "O")
        entity = entity and f"I{entity[1:]}"
        tokens.append(token)
        heads.append(head)
    if entity:
        raise NotationError("an entity is not closed")
    return tokens, heads


def _read_token(item: str) -> tuple[Token, str]:
    if all(unicodedata.category(mark)[0] == "P" or mark in "~～" for mark in item):
        return Token(item), ""
    own, _, head = item.partition(">")
    text, _, labels = own.rpartition("/")
    tag, _, relation = labels.partition(".")
    if not text or tag not in TAGS:
        raise NotationError(f"{item}: expected word/tag.relation>head, with a known tag")
    if not head:
        if relation:
            raise NotationError(f"{item}: a relation needs a head; the root has neither")
        return Token(text, tag, relation="root"), ""
    relation = SHORT.get(relation, relation) or USUAL.get(tag, "")
    if relation not in RELATIONS:
        raise NotationError(f"{item}: the relation is missing or unknown")
    return Token(text, tag, relation=relation), head


def _position(head: str, dependent: Token, tokens: list[Token]) -> int:
    text, _, which = head.partition("#")
    found = [number for number, token in enumerate(tokens, 1) if token.tag and token.text == text]
    if which.isdecimal():
        found = found[int(which) - 1 : int(which)]
    found = [number for number in found if tokens[number - 1] is not dependent]
    if len(found) != 1:
        cause = f"occurs more than once; write {text}#1, {text}#2" if found else "is no other word"
        raise NotationError(f"{dependent.text}: its head {head} {cause}")
    return found[0]


def _ancestors(number: int, tokens: list[Token]) -> list[int]:
    """From the word itself up to the root."""
    path = [number]
    while head := tokens[path[-1] - 1].head:
        if head in path:
            raise NotationError(f"{tokens[head - 1].text} is its own ancestor")
        path.append(head)
    return path


def _refine(token: Token, tokens: list[Token]) -> None:
    """What follows from a word's neighbours need not be written."""
    if not token.head:
        return
    _ancestors(token.head, tokens)
    head = tokens[token.head - 1]
    if token.tag == "de" and token.relation == "case":
        if token.text == "得":
            token.relation = "compound:ext"
        elif token.text == "地" or head.relation == "advmod":
            token.relation = "mark:adv"
        elif head.tag in ("v", "a", "vc") or head.relation in ("acl:relcl", "csubj"):
            token.relation = "mark:rel"
    elif token.tag == "sp" and token.text in ("的", "了", "的话", "的話"):
        token.relation = "discourse"
    elif token.tag == "d" and token.relation == "advmod" and token.text in _LINKING_ADVERBS:
        token.tag, token.relation = "c", "mark"


def _attach_punctuation(tokens: list[Token]) -> None:
    """By UD's rules: a pair to the head of what it holds, and a separator to the dependent that
    it sets off."""
    words = [number for number, token in enumerate(tokens, 1) if token.tag]
    paths = {number: _ancestors(number, tokens) for number in words}
    unclosed: list[int] = []
    for number, token in enumerate(tokens, 1):
        if token.tag:
            continue
        left = [word for word in words if word < number]
        right = words[len(left) :]
        if left and right:
            token.head = _set_off(paths[left[-1]], paths[right[0]])
        else:
            token.head = paths[words[0]][-1]
        if token.text in _CLOSERS + '"' and unclosed:
            opener = unclosed.pop()
            if inside := [word for word in left if word > opener]:
                token.head = tokens[opener - 1].head = min(inside, key=lambda w: len(paths[w]))
        elif token.text in _OPENERS + '"':
            unclosed.append(number)


def _set_off(left: list[int], right: list[int]) -> int:
    """Given the paths up from the words on either side of a mark."""
    shared = next(number for number in left if number in right)
    side = right if shared <= left[0] else left
    return side[max(side.index(shared) - 1, 0)]
