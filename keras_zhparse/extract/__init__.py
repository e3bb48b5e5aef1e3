"""Answers from a parsed `Document`: values, facts, keyphrases and search tokens."""

from keras_zhparse.extract.amounts.valuing import Value, values
from keras_zhparse.extract.clauses.nodes import Span
from keras_zhparse.extract.clauses.statements import Argument, Fact, facts
from keras_zhparse.extract.ranking import Keyphrase, keyphrases
from keras_zhparse.extract.search import Token, search_tokens

__all__ = [
    "Argument",
    "Fact",
    "Keyphrase",
    "Span",
    "Token",
    "Value",
    "facts",
    "keyphrases",
    "search_tokens",
    "values",
]
