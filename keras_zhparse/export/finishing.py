"""The last edits to a written SavedModel's graph."""

from pathlib import Path
from typing import Any

from keras_zhparse.export.placement import called_functions, pin_indices_to_host
from keras_zhparse.tensorflow_internals import edited_saved_model


def finish_graph(folder: Path) -> None:
    with edited_saved_model(folder) as graph:
        pin_indices_to_host(graph)
        _drop_shape_notes(graph)


def _drop_shape_notes(graph: Any) -> None:
    """A server copies them many times for each signature that it prepares, and reads none. Python
    infers them again, but for those of a call."""
    for function in graph.library.function:
        for node in function.node_def:
            if not called_functions(node):
                node.attr.pop("_output_shapes", None)
