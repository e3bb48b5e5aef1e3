"""One frozen copy of whatever an export's graphs capture."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf


class Weights:
    """Every variable and large constant becomes a variable that is not trainable.

    A server copies a constant into each signature's graph, but shares a variable among them. And
    Keras cannot name an optimiser's slot for a trainable variable that it has loaded.
    """

    def __init__(self) -> None:
        self._copies: dict[Any, tf.Variable] = {}

    @property
    def variables(self) -> list[tf.Variable]:
        return list(self._copies.values())

    def traced(self, function: Callable[..., Any], *specs: tf.TensorSpec) -> Callable[..., Any]:
        """Trace `function` now. The result, called inside another graph, reads the copies."""
        graph = tf.function(function, autograph=False).get_concrete_function(*specs)
        owners = {variable.handle.ref(): variable for variable in graph.variables}
        captures = [tensor.ref() for tensor in graph.captured_inputs]
        for key in captures:
            if key not in self._copies:
                value = tf.convert_to_tensor(owners.get(key, key.deref()))
                name = f"weight_{len(self._copies)}"
                self._copies[key] = tf.Variable(value, trainable=False, name=name)

        def call(*arguments: tf.Tensor) -> Any:
            copies = [
                self._copies[key].handle if key in owners else self._copies[key].read_value()
                for key in captures
            ]
            return graph.inference_fn.call_with_captures(arguments, {}, copies)

        return call
