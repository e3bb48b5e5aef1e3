"""Dependencies from CTB phrase structure, by the head rules of Zhang and Clark (2008)."""

from collections.abc import Sequence

from keras_zhparse.document import Tree

# Each step scans from the left (l) or right (r) for one label at a time, in the order given.
_RULES = {
    "ADJP": ["r ADJP JJ AD"],
    "ADVP": ["r ADVP AD CS JJ NP PP P VA VV"],
    "CLP": ["r CLP M NN NP"],
    "CP": ["r CP IP VP"],
    "DNP": ["r DEG DNP DEC QP"],
    "DP": ["r M", "l DP DT OD"],
    "DVP": ["r DEV AD VP"],
    "FRAG": ["r VV NR NN NT"],
    "IP": ["r VP IP NP"],
    "LCP": ["r LCP LC"],
    "LST": ["r CD NP QP"],
    "NN": ["r NP NN IP NR NT"],
    "NP": ["r NP NN IP NR NT"],
    "PP": ["l P PP"],
    "PRN": ["l PU"],
    "QP": ["r QP CLP CD"],
    "UCP": ["l IP NP VP"],
    "VCD": ["l VV VA VE"],
    "VP": ["l VE VC VV VNV VPT VRD VSB VCD VP"],
    "VPT": ["l VA VV"],
    "VRD": ["l VV VA"],
    "VSB": ["r VV VE"],
}


def heads_by_rule(tree: Tree) -> list[int]:
    """Each word's head, counted from 1, with 0 for the root."""
    heads: list[int] = []
    head_words: list[int] = []  # of the finished nodes whose parent is still open
    for node, entering in tree.walk():
        if entering:
            continue
        if node.word is not None:
            heads.append(0)
            head_words.append(len(heads))
            continue
        siblings = head_words[-len(node.children) :]
        head = siblings[_head_child(node.label, [child.label for child in node.children])]
        for word in siblings:
            if word != head:
                heads[word - 1] = head
        head_words[-len(node.children) :] = [head]
    return heads


def _head_child(parent: str, children: Sequence[str]) -> int:
    for step in _RULES.get(parent, ["r"]):
        side, *labels = step.split()
        order = range(len(children))[:: 1 if side == "l" else -1]
        for label in labels:
            if label in children:
                return next(index for index in order if children[index] == label)
    return order[0]
