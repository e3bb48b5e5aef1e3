"""Treebanks as they lie on disk, and the forms that training needs."""

from keras_zhparse.treebank.reading import read_treebank

__all__ = ["read_treebank"]
