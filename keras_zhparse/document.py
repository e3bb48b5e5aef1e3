"""What a parser returns and a treebank holds: plain data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from keras_zhparse.errors import ZhparseError

# Unicode white space, control characters, U+200B and U+FEFF lie in no word.
SPACING = "".join(
    map(
        chr,
        [
            *range(0x21),
            *range(0x7F, 0xA1),
            0x1680,
            *range(0x2000, 0x200C),
            *(0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0xFEFF),
        ],
    )
)
_DROP_SPACING = dict.fromkeys(map(ord, SPACING))
TOP = "TOP"
_MISSING = "this sentence has no {tree} tree; parse it with a model and tasks that include {task!r}"


def without_spacing(text: str) -> str:
    return text.translate(_DROP_SPACING)


def escape_brackets(text: str) -> str:
    return text.replace("(", "-LRB-").replace(")", "-RRB-")


def unescape_brackets(text: str) -> str:
    return text.replace("-LRB-", "(").replace("-RRB-", ")")


class Word(NamedTuple):
    """`start` and `end` count code points in the document's text. `id` and `head` count words
    in the sentence from 1; the root's head is 0. What is not known is None."""

    id: int
    text: str
    start: int
    end: int
    upos: str | None = None
    xpos: str | None = None
    head: int | None = None
    deprel: str | None = None


class Phrase(NamedTuple):
    """`start` and `end` count code points in the document's text."""

    label: str
    text: str
    start: int
    end: int
    words: tuple[Word, ...]


class Confidence(NamedTuple):
    """The chance that a word's span is a word; and, if it is, that its tag and head are right."""

    word: float
    tag: float | None = None
    head: float | None = None


@dataclass(frozen=True)
class Tree:
    """A phrase with `children`, or a tag with its `word`. Labels and words are not escaped."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str | None = None

    def walk(self) -> Iterator[tuple["Tree", bool]]:
        """Yield (node, True) on entering each node and (node, False) on leaving it.

        A long sentence's tree can be deeper than Python's recursion limit.
        """
        pending = [(self, True)]
        while pending:
            node, entering = pending.pop()
            yield node, entering
            if entering:
                pending.append((node, False))
                pending.extend((child, True) for child in reversed(node.children))

    def leaves(self) -> list["Tree"]:
        """The tagged words, in order."""
        return [node for node, entering in self.walk() if entering and node.word is not None]

    def spans(self) -> list[tuple[str, int, int]]:
        """(label, first word, last word + 1) of each phrase below this node, outermost first."""
        spans: list[tuple[str, int, int]] = []
        unclosed: list[int] = []
        position = 0
        for node, entering in self.walk():
            if node.word is not None:
                position += entering
            elif entering:
                unclosed.append(len(spans))
                spans.append((node.label, position, position))
            else:
                index = unclosed.pop()
                spans[index] = (node.label, spans[index][1], position)
        return spans[1:]

    def __str__(self) -> str:
        parts = []
        for node, entering in self.walk():
            if not entering:
                parts.append(")")
                continue
            parts.append(f" ({escape_brackets(node.label)}")
            if node.word is not None:
                # NLTK would read a backslash before the bracket as an escape.
                parts.append(f" {escape_brackets(node.word)}" + " " * node.word.endswith("\\"))
        return "".join(parts)[1:]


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
        phrases = []
        for found, first, stop in self._required_tree().spans():
            if label in (None, found):
                words = self.words[first:stop]
                start, end = words[0].start, words[-1].end
                phrases.append(Phrase(found, self._slice(start, end), start, end, words))
        return phrases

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


@dataclass(frozen=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for sentence in self.sentences for word in sentence.words)

    def phrases(self, label: str | None = None) -> list[Phrase]:
        """The phrases of every sentence with this label, or all of them."""
        return [phrase for sentence in self.sentences for phrase in sentence.phrases(label)]

    def to_dict(self) -> dict[str, Any]:
        """The object that `zhparse parse --format json` prints."""
        fields = Word._fields[1:]
        return {
            "text": self.text,
            "sentences": [
                {
                    "start": sentence.start,
                    "end": sentence.end,
                    "tree": sentence.brackets,
                    "words": [dict(zip(fields, word[1:], strict=True)) for word in sentence.words],
                }
                for sentence in self.sentences
            ],
        }

    def to_conllu(self, first_id: int = 1) -> str:
        """The text that `--format conllu` prints, with sentences numbered from `first_id`."""
        from keras_zhparse.results import interchange

        return interchange.to_conllu(self, first_id)

    def to_nltk(self) -> list[Any]:
        """An `nltk.Tree` for each sentence, with words and tags unescaped. Needs NLTK."""
        from keras_zhparse.results import interchange

        return interchange.to_nltk([sentence._required_tree() for sentence in self.sentences])

    def to_spacy(self) -> Any:
        """A `spacy.tokens.Doc` with the same text and offsets. Needs spaCy."""
        from keras_zhparse.results import interchange

        return interchange.to_spacy(self)

    def _repr_html_(self) -> str:
        from keras_zhparse.results.display import html

        return html.fragment(self)
