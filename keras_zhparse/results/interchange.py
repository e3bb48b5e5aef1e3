"""A Document in other tools' forms: CoNLL-U, NLTK trees and a spaCy Doc."""

import importlib
import re
import unicodedata
from types import ModuleType
from typing import Any

from keras_zhparse.results.sentence import ParsedText, Sentence, entity_tags
from keras_zhparse.results.spacing import SPACING
from keras_zhparse.results.tree import Tree

# Spacing that other tools would take for a line's end, a column's end or part of a word.
_UNSAFE_SPACING = re.compile(
    f"[{''.join(mark for mark in SPACING if unicodedata.category(mark) != 'Zs')}]"
)
_CONFIDENCE_NAMES = ("WordConfidence", "TagConfidence", "HeadConfidence")


def to_conllu(document: ParsedText, first_id: int, with_trees: bool = False) -> str:
    lines = []
    for number, sentence in enumerate(document.sentences, first_id):
        lines.append(f"# sent_id = {number}")
        lines.append(f"# text = {_UNSAFE_SPACING.sub(' ', sentence.text).strip()}")
        if with_trees and sentence.brackets:
            lines.append(f"# constituency = {sentence.brackets}")
        for word, notes in zip(sentence.words, _notes(sentence), strict=True):
            # The document's end stands for a line break, so it counts as a space.
            following = document.text[word.end : word.end + 1] or "\n"
            joined = "" if following in SPACING else "SpaceAfter=No|"
            lines.append(
                f"{word.id}\t{word.text}\t_\t{word.upos or '_'}\t{word.xpos or '_'}\t_\t"
                f"{'_' if word.head is None else word.head}\t{word.deprel or '_'}\t_\t"
                f"{joined}TokenRange={word.start}:{word.end}{notes}"
            )
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _notes(sentence: Sentence) -> list[str]:
    """The end of each word's MISC column."""
    notes = [""] * len(sentence.words)
    if sentence.entities is not None:
        notes = [f"|NE={tag}" for tag in entity_tags(sentence)]
    for position, confidence in enumerate(sentence.confidences or ()):
        for name, chance in zip(_CONFIDENCE_NAMES, confidence, strict=True):
            if chance is not None:
                notes[position] += f"|{name}={chance:.4f}"
    return notes


def to_nltk(trees: list[Tree]) -> list[Any]:
    # Built node by node, since Tree.fromstring has a depth limit and would keep "-LRB-".
    nltk = _optional_library("nltk")
    unclosed: list[list[Any]] = [[]]
    for tree in trees:
        for node, entering in tree.walk():
            if entering:
                unclosed.append([] if node.word is None else [node.word])
            else:
                children = unclosed.pop()
                unclosed[-1].append(nltk.Tree(node.label, children))
    return unclosed[0]


def to_spacy(document: ParsedText, vocab: Any) -> Any:
    spacy = _optional_library("spacy")
    texts, spaces, positions = _spacy_tokens(document)
    columns: dict[str, list[Any]] = {"words": texts, "spaces": spaces}
    words = document.words
    if any(word.upos for word in words):
        columns["pos"] = ["SPACE"] * len(texts)
        for word in words:
            known = word.upos in spacy.parts_of_speech.IDS
            columns["pos"][positions[word.start]] = word.upos if known else "X"
    if any(word.xpos for word in words):
        columns["tags"] = ["_SP"] * len(texts)
        for word in words:
            columns["tags"][positions[word.start]] = word.xpos or ""
    if words and all(word.head is not None for word in words):
        columns["heads"], columns["deps"] = _spacy_arcs(document, positions, len(texts))
    else:
        starts = {positions[sentence.words[0].start] for sentence in document.sentences[1:]}
        columns["sent_starts"] = [index == 0 or index in starts for index in range(len(texts))]
    doc = spacy.tokens.Doc(_spacy_vocabulary() if vocab is None else vocab, **columns)
    if document.entities is not None:
        doc.set_ents(
            [
                doc.char_span(entity.words[0].start, entity.words[-1].end, label=entity.label)
                for entity in document.entities
            ]
        )
    doc.spans["phrases"] = [
        doc.char_span(phrase.start, phrase.end, label=phrase.label)
        for sentence in document.sentences
        if sentence.brackets
        for phrase in sentence.phrases()
    ]
    return doc


def _spacy_vocabulary() -> Any:
    # Not spacy.blank("zh").vocab, which would also build a tokenizer for each document.
    spacy = _optional_library("spacy")
    return spacy.vocab.create_vocab("zh", spacy.util.get_lang_class("zh").Defaults)


def _spacy_tokens(document: ParsedText) -> tuple[list[str], list[bool], dict[int, int]]:
    """Token texts, whether one space follows each, and each word's token by the word's start.

    spaCy holds one plain space after a token; any other spacing has to be a token itself.
    """
    texts: list[str] = []
    spaces: list[bool] = []
    positions = {}
    done = 0
    for word in document.words:
        if done < word.start:
            texts.append(document.text[done : word.start])
            spaces.append(False)
        positions[word.start] = len(texts)
        texts.append(word.text)
        spaces.append(document.text.startswith(" ", word.end))
        done = word.end + spaces[-1]
    if done < len(document.text):
        texts.append(document.text[done:])
        spaces.append(False)
    return texts, spaces, positions


def _spacy_arcs(
    document: ParsedText, positions: dict[int, int], count: int
) -> tuple[list[int], list[str]]:
    # As in spaCy's own models, a spacing token depends on the word before it, or else after it.
    heads = [1, *range(count - 1)]
    relations = ["dep"] * count
    for sentence in document.sentences:
        for word in sentence.words:
            head = sentence.head_of(word)
            heads[positions[word.start]] = positions[(head or word).start]
            relations[positions[word.start]] = (word.deprel or "dep") if head else "ROOT"
    return heads, relations


def _optional_library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        message = f"to_{name}() needs the {name} package. Install it with: pip install {name}"
        raise ModuleNotFoundError(message, name=name) from None
