"""Phrase trees from UD dependency trees, by rule."""

from keras_zhparse.treebank.phrases.conversion import with_phrases

__all__ = ["with_phrases"]
