"""Parsing in this process."""

import os
import warnings
from collections.abc import Iterable

import tensorflow as tf

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseWarning
from keras_zhparse.models.inference import parse_function
from keras_zhparse.models.labels import TREEBANK
from keras_zhparse.models.network import Network
from keras_zhparse.models.request import checked_request
from keras_zhparse.parsing.assembly import assemble
from keras_zhparse.parsing.base import BaseParser, Form
from keras_zhparse.results.columns import Columns
from keras_zhparse.text.dictionary import UserDictionary
from keras_zhparse.text.limits import SENTENCE_LIMIT

DictionarySource = str | os.PathLike[str] | Iterable[str]


class Parser(BaseParser):
    """Made by `keras_zhparse.load`. One parser may be shared among threads."""

    def __init__(
        self,
        network: Network,
        user_dict: DictionarySource | None = None,
        tasks: Iterable[str] | None = None,
        words: str = TREEBANK,
        confidence: bool = False,
    ) -> None:
        request = checked_request(network.settings, network.labels, tasks, words, confidence)
        self.tasks = request.tasks
        self._network = network
        names = network.labels.tag_names
        dictionary = None if user_dict is None else UserDictionary(user_dict, names)
        # Tracing now, not on the first call, leaves threads nothing to race for.
        function = parse_function(network, request, dictionary)
        self._graph = function.get_concrete_function()

    def _parse_batch(self, texts: list[str], form: Form) -> list[Document]:
        rows = tf.constant([text.encode() for text in texts])
        results = self._graph(rows, tf.constant(form == "text"), tf.constant(form == "segmented"))
        if results.at_limit.numpy().any():
            warnings.warn(
                f"a sentence of over {SENTENCE_LIMIT} characters was cut into shorter ones",
                ZhparseWarning,
                stacklevel=3,
            )
        columns = (None if column is None else column.numpy().tolist() for column in results)
        return assemble(texts, Columns(*columns))
