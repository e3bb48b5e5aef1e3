"""What a parser returns and a treebank holds: plain data."""

from dataclasses import dataclass
from typing import Any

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

    def to_dict(self) -> dict[str, Any]:
        """The object that `zhparse parse --format json` prints."""
        return records.to_record(self)

    def to_conllu(self, first_id: int = 1) -> str:
        """The text that `--format conllu` prints, with sentences numbered from `first_id`."""
        return interchange.to_conllu(self, first_id)

    def to_nltk(self) -> list[Any]:
        """An `nltk.Tree` for each sentence, with words and tags unescaped. Needs NLTK."""
        return interchange.to_nltk([sentence._required_tree() for sentence in self.sentences])

    def to_spacy(self) -> Any:
        """A `spacy.tokens.Doc` with the same text and offsets. Needs spaCy."""
        return interchange.to_spacy(self)

    def _repr_html_(self) -> str:
        return html.fragment(self)
