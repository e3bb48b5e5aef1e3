"""What a parser runs: the inference graph, with a dictionary among its inputs."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from keras_zhparse.models.request import Options
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.tasks.task import Columns
from keras_zhparse.tensorflow_internals import without_op_callbacks

if TYPE_CHECKING:
    from keras_zhparse.models.network import Network


class Traits(NamedTuple):
    """What a graph gives, and what else its model knows."""

    tasks: tuple[str, ...]
    words: str
    labels: Labels


class Graph(Protocol):
    traits: Traits
    contents: list[str] | None  # the digests of the model's files, if it is a copy of them

    def run(self, rows: np.ndarray, *inputs: np.ndarray) -> Columns:
        """After the rows come the flags `split` and `segmented`, and a Trie's arrays."""


def graph_function(network: "Network", options: Options) -> tuple[Any, Traits]:
    """A `tf.function` of the inputs of `Graph.run`, not yet traced."""
    from keras_zhparse.models.inference import parse_function_of_trie

    request = options.checked(network.settings, network.labels)
    traits = Traits(request.tasks, request.words, network.labels)
    return parse_function_of_trie(network, request), traits


class LiveGraph:
    """Reads the network's variables, so it follows training, and runs wherever they are."""

    contents: list[str] | None = None

    def __init__(self, network: "Network", options: Options) -> None:
        function, self.traits = graph_function(network, options)
        self.network = network  # a traced function holds its variables only weakly
        # Tracing now, not on the first call, leaves threads nothing to race for.
        with without_op_callbacks():
            self._function = function.get_concrete_function()

    def run(self, rows: np.ndarray, *inputs: np.ndarray) -> Columns:
        import tensorflow as tf

        results = self._function(tf.constant(rows, tf.string), *map(tf.constant, inputs))
        return {name: column.numpy() for name, column in results.items()}
