"""Chinese words, tags, phrase trees and dependency trees from one Keras model."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from keras_zhparse.document import Document, Sentence, Tree, Word
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.parsing import forks as _forks  # noqa: F401 (it must see each fork)

if TYPE_CHECKING:
    from keras_zhparse.parsing.local import Parser

__version__ = "0.2.0"
__all__ = ["Document", "Sentence", "Tree", "Word", "ZhparseError", "ZhparseWarning", "load"]


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    user_dict: str | os.PathLike[str] | Iterable[str] | None = None,
    tasks: Iterable[str] | None = None,
    words: str | None = None,
    confidence: bool = False,
    bert: str | os.PathLike[str] | None = None,
    dict_mode: str | None = None,
) -> "Parser":
    """Open a model folder, or a shipped model: "bundled", the default, "accurate", "kmcnn" or
    "stack-tree-lstm".

    `user_dict` is a file, or its lines: a word, then an optional tag. `tasks` picks among
    "words", "tags", "ner", "dep" and "con"; the default is all that the model offers. `words` is
    "common", the default where the model has it, or "treebank". `bert` names a local copy of the
    BERT that the model adapts. Under `dict_mode="prefer"`, the default where the model offers it,
    an entry yields to a known word that the model is sure of; under "force" it always wins.
    """
    from keras_zhparse.models.request import Options
    from keras_zhparse.parsing.loading import Recipe, anchored, open_graph

    options = Options.of(tasks, words=words, confidence=bool(confidence), dict_mode=dict_mode)
    recipe = Recipe(anchored(model), anchored(bert), options)
    graph = open_graph(recipe)
    from keras_zhparse.parsing.local import Parser

    return Parser._loaded(graph, recipe, user_dict)
