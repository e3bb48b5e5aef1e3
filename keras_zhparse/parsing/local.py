"""Parsing in this process."""

import os
import warnings
from collections.abc import Iterable

import tensorflow as tf

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.models.inference import parse_function
from keras_zhparse.models.network import Network
from keras_zhparse.parsing.assembly import Columns, assemble
from keras_zhparse.parsing.base import BaseParser, Form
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
        cached: tf.Variable | None = None,
    ) -> None:
        self.tasks = _chosen_tasks(network, tasks)
        self._network = network
        names = network.labels.tag_names
        dictionary = None if user_dict is None else UserDictionary(user_dict, names)
        # Tracing now, not on the first call, leaves threads nothing to race for.
        function = parse_function(network, self.tasks, dictionary, cached)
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
        columns = (getattr(results, name).numpy().tolist() for name in Columns._fields)
        return assemble(texts, Columns(*columns))


def _chosen_tasks(network: Network, tasks: Iterable[str] | None) -> tuple[str, ...]:
    if tasks is None:
        return network.tasks
    chosen = tuple(tasks.split(",") if isinstance(tasks, str) else tasks)
    if not chosen or not set(chosen) <= set(network.tasks):
        raise ZhparseError(
            f"cannot do the tasks {list(chosen)}: this model offers {', '.join(network.tasks)}"
        )
    return chosen
