"""A Document in other tools' forms: CoNLL-U, NLTK trees and a spaCy Doc."""

import importlib
import re
import unicodedata
from types import ModuleType
from typing import Any

from keras_zhparse.document import SPACING, Document, Sentence
from keras_zhparse.errors import ZhparseError

# Spacing that other tools would take for a line's end, a column's end or part of a word.
_UNSAFE_SPACING = re.compile(
    f"[{''.join(mark for mark in SPACING if unicodedata.category(mark) != 'Zs')}]"
)


def to_conllu(document: Document, first_id: int) -> str:
    lines = []
    for number, sentence in enumerate(document.sentences, first_id):
        lines.append(f"# sent_id = {number}")
        lines.append(f"# text = {_UNSAFE_SPACING.sub(' ', sentence.text).strip()}")
        for word in sentence.words:
            # The document's end stands for a line break, so it counts as a space.
            following = document.text[word.end : word.end + 1] or "\n"
            joined = "" if following in SPACING else "SpaceAfter=No|"
            lines.append(
                f"{word.id}\t{word.text}\t_\t{word.upos or '_'}\t{word.xpos or '_'}\t_\t"
                f"{'_' if word.head is None else word.head}\t{word.deprel or '_'}\t_\t"
                f"{joined}TokenRange={word.start}:{word.end}"
            )
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def to_nltk(sentence: Sentence) -> Any:
    nltk = _optional_library("nltk")
    if sentence.tree is None:
        raise ZhparseError(
            "to_nltk() needs a phrase tree, and this sentence has none. "
            "Parse with a model that predicts them, and with 'con' among the tasks."
        )
    unclosed: list[list[Any]] = [[]]
    for node, entering in sentence.tree.walk():
        if entering:
            unclosed.append([] if node.word is None else [node.word])
        else:
            children = unclosed.pop()
            unclosed[-1].append(nltk.Tree(node.label, children))
    return unclosed[0][0]


def _optional_library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        message = f"to_{name}() needs the {name} package. Install it with: pip install {name}"
        raise ModuleNotFoundError(message, name=name) from None
