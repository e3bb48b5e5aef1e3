"""A sentence with all that is known of it, and a text with its sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from keras_zhparse.errors import ZhparseError
from keras_zhparse.results.chunks import chunks_from_arcs, chunks_from_tree
from keras_zhparse.results.tree import Tree, unescape_brackets
from keras_zhparse.results.words import Confidence, Phrase, Word

_MISSING = "this sentence has no {tree} tree; parse it with a model and tasks that include {task!r}"


@dataclass(frozen=True)
class Sentence:
    """`text` is the document's text from `start` to `end`. `brackets` is the phrase tree on one
    line, under a TOP node, with one leaf for each word."""

    text: str
    start: int
    end: int
    words: tuple[Word, ...]
    brackets: str | None = None
    entities: tuple[Phrase, ...] | None = None  # None where none were looked for
    confidences: tuple[Confidence, ...] | None = None  # one for each word
    # False for a treebank's sentence whose `words` are mere characters, as in many IOB2 files.
    segmented: bool = True
    # Of a sentence read from a file: the file, the entity labels that the file uses, and the
    # (start, end) of each word whose entity tag is `_`. It is silent on other labels and on those.
    source: str | None = field(default=None, compare=False, repr=False)
    entity_labels: frozenset[str] | None = field(default=None, compare=False, repr=False)
    entity_gaps: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    entity_confidences: tuple[float, ...] | None = None  # one for each entity

    @cached_property
    def tree(self) -> Tree | None:
        if self.brackets is None:
            return None
        # Leaves come from `words`, since the text itself may spell "-LRB-".
        words = iter(self.words)
        unclosed: list[tuple[str, list[Tree]]] = [("", [])]
        for label, leaf in re.findall(r"\(([^ ()]+)( [^()]+\))?|\)", self.brackets):
            if leaf:
                unclosed[-1][1].append(Tree(unescape_brackets(label), word=next(words).text))
            elif label:
                unclosed.append((unescape_brackets(label), []))
            else:
                label, children = unclosed.pop()
                unclosed[-1][1].append(Tree(label, tuple(children)))
        return unclosed[0][1][0]

    def head_of(self, word: Word) -> Word | None:
        """The word that `word` depends on, or None for the root."""
        self._check_has_head(word)
        return self.words[word.head - 1] if word.head else None

    def children_of(self, word: Word) -> list[Word]:
        """The words that depend on `word`, in order."""
        self._check_has_head(word)
        return [child for child in self.words if child.head == word.id]

    def subtree_text(self, word: Word) -> str:
        """The text of `word` and all the words below it, with the spacing between neighbours."""
        subtree = [word]
        for member in subtree:
            subtree += (child for child in self.children_of(member) if child != word)
        ids = {member.id for member in subtree}
        return "".join(
            self._slice(member.start, self.words[member.id].start)
            if member.id + 1 in ids
            else member.text
            for member in sorted(subtree)
        )

    def phrases(self, label: str | None = None) -> list[Phrase]:
        """The phrases with this label, or all of them: from left to right, outermost first."""
        spans = self._required_tree().spans()
        return [
            phrase_over(self, name, self.words[first:stop])
            for name, first, stop in spans
            if label in (None, name)
        ]

    @cached_property
    def noun_chunks(self) -> tuple[Phrase, ...]:
        """Base noun phrases, which never overlap: from the phrase tree, or else from the arcs."""
        if self.brackets is None and any(word.upos and word.deprel for word in self.words):
            spans = chunks_from_arcs(self.words)
        else:
            spans = chunks_from_tree(self._required_tree(), self.words)
        return tuple(phrase_over(self, "NP", self.words[first:stop]) for first, stop in spans)

    def _slice(self, start: int, end: int) -> str:
        return self.text[start - self.start : end - self.start]

    def _required_tree(self) -> Tree:
        if self.tree is None:
            raise ZhparseError(_MISSING.format(tree="phrase", task="con"))
        return self.tree

    def _check_has_head(self, word: Word) -> None:
        if word not in self.words[word.id - 1 : word.id]:
            raise ZhparseError(f"{word!r} is not in this sentence; use one of its `words`")
        if word.head is None:
            raise ZhparseError(_MISSING.format(tree="dependency", task="dep"))


def phrase_over(sentence: Sentence, label: str, words: Sequence[Word]) -> Phrase:
    start, end = words[0].start, words[-1].end
    return Phrase(label, sentence._slice(start, end), start, end, tuple(words))


def entity_tags(sentence: Sentence) -> list[str]:
    """Each word's IOB2 tag."""
    tags = ["O"] * len(sentence.words)
    for entity in sentence.entities or ():
        for place, word in enumerate(entity.words):
            tags[word.id - 1] = f"{'I' if place else 'B'}-{entity.label}"
    return tags


@dataclass(frozen=True)
class ParsedText:
    """What the formats read. `Document` adds the methods that call them."""

    text: str
    sentences: tuple[Sentence, ...]

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for sentence in self.sentences for word in sentence.words)

    @property
    def entities(self) -> tuple[Phrase, ...] | None:
        """The named entities of every sentence, or None where none were looked for."""
        if any(sentence.entities is None for sentence in self.sentences):
            return None
        return tuple(entity for sentence in self.sentences for entity in sentence.entities or ())

    @property
    def noun_chunks(self) -> tuple[Phrase, ...]:
        """The base noun phrases of every sentence."""
        return tuple(chunk for sentence in self.sentences for chunk in sentence.noun_chunks)

    def phrases(self, label: str | None = None) -> list[Phrase]:
        """The phrases of every sentence with this label, or all of them."""
        return [phrase for sentence in self.sentences for phrase in sentence.phrases(label)]
