"""What a parser returns and a treebank holds: plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from keras_zhparse.results import interchange, records
from keras_zhparse.results.display import html
from keras_zhparse.results.sentence import ParsedText, Sentence
from keras_zhparse.results.spacing import SPACING, without_spacing
from keras_zhparse.results.tree import TOP, Tree, escape_brackets, unescape_brackets
from keras_zhparse.results.words import Confidence, Phrase, Word

__all__ = [
    "SPACING",
    "TOP",
    "Confidence",
    "Document",
    "Phrase",
    "Sentence",
    "Tree",
    "Word",
    "escape_brackets",
    "unescape_brackets",
    "without_spacing",
]


@dataclass(frozen=True)
class Document(ParsedText):
    """A `text` and its `sentences`."""

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Other keys are ignored."""
        return cls(*records.from_record(record))

    def to_dict(self) -> dict[str, Any]:
        """The object that `zhparse parse --format json` prints."""
        return records.to_record(self)

    def to_conllu(self, first_id: int = 1) -> str:
        """The text that `--format conllu` prints, with sentences numbered from `first_id`."""
        return interchange.to_conllu(self, first_id)

    def to_nltk(self) -> list[Any]:
        """An `nltk.Tree` for each sentence, with words and tags unescaped. Needs NLTK."""
        return interchange.to_nltk([sentence._required_tree() for sentence in self.sentences])

    def to_spacy(self, vocab: Any = None) -> Any:
        """A `spacy.tokens.Doc` with the same text and offsets. Needs spaCy.

        Give your pipeline's `vocab` to use its matchers on the result.
        """
        return interchange.to_spacy(self, vocab)

    def _repr_html_(self) -> str:
        return html.fragment(self)
