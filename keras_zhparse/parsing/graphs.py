"""What a parser runs: the inference graph, with a dictionary among its inputs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from keras_zhparse.results.columns import Columns
from keras_zhparse.tensorflow_internals import without_op_callbacks

if TYPE_CHECKING:
    from keras_zhparse.models.network import Network


class Options(NamedTuple):
    """The arguments of `load` that shape the graph."""

    tasks: str | tuple[str, ...] | None
    words: str | None
    confidence: bool
    dict_mode: str | None

    @classmethod
    def of(
        cls, tasks: Iterable[str] | None, words: str | None, confidence: bool, dict_mode: str | None
    ) -> "Options":
        listed = tasks if tasks is None or isinstance(tasks, str | tuple) else tuple(tasks)
        return cls(listed, words, bool(confidence), dict_mode)

    def for_words(self) -> "Options":
        return self._replace(tasks=("words",), confidence=False)


class Traits(NamedTuple):
    """What a graph gives, and what else its model knows."""

    tasks: tuple[str, ...]
    words: str
    standards: tuple[str, ...]
    tag_names: tuple[str, ...]
    entities: tuple[str, ...]


class Graph(Protocol):
    traits: Traits
    contents: list[str] | None  # the digests of the model's files, if it is a copy of them

    def run(self, rows: np.ndarray, *inputs: np.ndarray) -> Columns[np.ndarray]:
        """After the rows come the flags `split` and `segmented`, and a Trie's arrays."""


def graph_function(network: "Network", options: Options) -> tuple[Any, Traits]:
    """A `tf.function` of the inputs of `Graph.run`, not yet traced."""
    from keras_zhparse.models.inference import parse_function_of_trie
    from keras_zhparse.models.request import checked_request, prefers

    tasks, words, confidence, dict_mode = options
    labels = network.labels
    request = checked_request(network.settings, labels, tasks, words, confidence)
    names = map(tuple, (labels.standards, labels.tag_names, labels.entities))
    function = parse_function_of_trie(network, request, prefers(network.settings, dict_mode))
    return function, Traits(request.tasks, request.words, *names)


class LiveGraph:
    """Reads the network's variables, so it follows training, and runs wherever they are."""

    contents: list[str] | None = None

    def __init__(self, network: "Network", options: Options) -> None:
        function, self.traits = graph_function(network, options)
        self.network = network  # a traced function holds its variables only weakly
        # Tracing now, not on the first call, leaves threads nothing to race for.
        with without_op_callbacks():
            self._function = function.get_concrete_function()

    def run(self, rows: np.ndarray, *inputs: np.ndarray) -> Columns[np.ndarray]:
        import tensorflow as tf

        results = self._function(tf.constant(rows, tf.string), *map(tf.constant, inputs))
        return Columns._make(None if column is None else column.numpy() for column in results)
