"""The last edits to a written SavedModel's graph."""

from pathlib import Path
from typing import Any

from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.saved_model import fingerprinting_utils

from keras_zhparse.export.placement import called_functions, pin_indices_to_host


def finish_graph(folder: Path) -> None:
    path = folder / "saved_model.pb"
    saved = saved_model_pb2.SavedModel.FromString(path.read_bytes())
    graph = saved.meta_graphs[0].graph_def
    pin_indices_to_host(graph)
    _drop_shape_notes(graph)
    path.write_bytes(saved.SerializeToString(deterministic=True))
    fingerprinting_utils.write_fingerprint(str(folder))


def _drop_shape_notes(graph: Any) -> None:
    """A server copies them many times for each signature that it prepares, and reads none. Python
    infers them again, but for those of a call."""
    for function in graph.library.function:
        for node in function.node_def:
            if not called_functions(node):
                node.attr.pop("_output_shapes", None)
