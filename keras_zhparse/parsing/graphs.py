"""What a parser runs: the inference graph, with a dictionary among its inputs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from keras_zhparse.results.columns import Columns

if TYPE_CHECKING:
    from keras_zhparse.models.network import Network


class Options(NamedTuple):
    """The arguments of `load` that shape the graph."""

    tasks: str | tuple[str, ...] | None
    words: str
    confidence: bool
    dict_mode: str

    @classmethod
    def of(
        cls, tasks: Iterable[str] | None, words: str, confidence: bool, dict_mode: str
    ) -> "Options":
        listed = tasks if tasks is None or isinstance(tasks, str) else tuple(tasks)
        return cls(listed, words, bool(confidence), dict_mode)


class Graph(Protocol):
    tasks: tuple[str, ...]
    tag_names: tuple[str, ...]

    def run(self, rows: np.ndarray, *inputs: np.ndarray) -> Columns[np.ndarray]:
        """After the rows come the flags `split` and `segmented`, and a Trie's arrays."""


def graph_function(network: "Network", options: Options) -> tuple[Any, tuple[str, ...]]:
    """A `tf.function` of the inputs of `Graph.run`, not yet traced; and its tasks."""
    from keras_zhparse.models.inference import parse_function_of_trie, prefers
    from keras_zhparse.models.request import checked_request

    tasks, words, confidence, dict_mode = options
    request = checked_request(network.settings, network.labels, tasks, words, confidence)
    prefer = prefers(network.settings, dict_mode)
    return parse_function_of_trie(network, request, prefer), request.tasks


class LiveGraph:
    """Reads the network's variables, so it follows training, and runs wherever they are."""

    def __init__(self, network: "Network", options: Options) -> None:
        function, self.tasks = graph_function(network, options)
        self.tag_names = tuple(network.labels.tag_names)
        self._network = network  # a traced function holds its variables only weakly
        # Tracing now, not on the first call, leaves threads nothing to race for.
        self._function = function.get_concrete_function()

    def run(self, rows: np.ndarray, *inputs: np.ndarray) -> Columns[np.ndarray]:
        import tensorflow as tf

        results = self._function(tf.constant(rows, tf.string), *map(tf.constant, inputs))
        return Columns._make(None if column is None else column.numpy() for column in results)
