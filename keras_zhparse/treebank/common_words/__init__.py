"""GSD's words rewritten as common words. docs/words.md describes the two standards."""

from keras_zhparse.treebank.common_words.rewrite import to_common_words

__all__ = ["to_common_words"]
