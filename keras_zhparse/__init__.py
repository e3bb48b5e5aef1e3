"""Chinese words, tags, phrase trees and dependency trees from one Keras model."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from keras_zhparse.document import Document, Sentence, Tree, Word
from keras_zhparse.errors import ZhparseError, ZhparseWarning

if TYPE_CHECKING:
    from keras_zhparse.parsing.local import Parser

__version__ = "0.1.0"
__all__ = ["Document", "Sentence", "Tree", "Word", "ZhparseError", "ZhparseWarning", "load"]


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    user_dict: str | os.PathLike[str] | Iterable[str] | None = None,
    tasks: Iterable[str] | None = None,
) -> "Parser":
    """Open a model folder, or the bundled model.

    `user_dict` is a file, or its lines: a word, then an optional tag. `tasks` picks among "dep"
    and "con"; the default is all that the model offers.
    """
    from keras_zhparse.models.storage import BUNDLED, load_network

    network = load_network(BUNDLED if model is None else Path(model))
    from keras_zhparse.parsing.local import Parser

    return Parser(network, user_dict, tasks)
