"""Where an export's ops run on a server that has a GPU: floats there, and all else on the host.

TensorFlow keeps int32 tensors in the host's memory, yet gives many int32 ops a kernel that runs on
the GPU. Left alone, index arithmetic would cross between the two at almost every step, and a
lookup would upload its whole table.
"""

from functools import cache
from typing import Any

import tensorflow as tf

from keras_zhparse.tensorflow_internals import op_definition

HOST = "/device:CPU:0"
_FOR_DEVICE = {tf.float32, tf.float64, tf.variant}  # a variant is a TensorArray
# For int32, their GPU kernels work in the host's memory. So a loop's counters and shapes cost no
# copy where they are, and moving them would make two devices wait for each other at every step.
_COUNTING = {"AddV2", "Identity", "Less", "Mul", "Pack", "StridedSlice", "Sub"}
_LONGEST_SHAPE = 8


def pin_indices_to_host(graph: Any) -> None:
    """Edits a GraphDef. A constant needs no device: it goes where its readers are."""
    functions = {each.signature.name: each for each in graph.library.function}

    @cache
    def computes_floats(name: str) -> bool:
        return any(
            (node.op != "Const" and _FOR_DEVICE & _types(node, "output_arg"))
            or any(map(computes_floats, called_functions(node)))
            for node in functions[name].node_def
        )

    def belongs_on_host(node: Any) -> bool:
        if called := called_functions(node):  # whose ops take the caller's device
            return not any(map(computes_floats, called))
        types = _types(node, "input_arg") | _types(node, "output_arg")
        if tf.resource in types:  # a variable, or a read of one
            return "dtype" in node.attr and tf.as_dtype(node.attr["dtype"].type) not in _FOR_DEVICE
        if node.op == "Const" or not types or types & _FOR_DEVICE:
            return False
        return not (node.op in _COUNTING and _counts(node))

    variables = [node for node in graph.node if node.op in ("VarHandleOp", "ReadVariableOp")]
    for node in [*variables, *(node for each in functions.values() for node in each.node_def)]:
        if belongs_on_host(node):
            node.device = HOST


def called_functions(node: Any) -> list[str]:
    return [each.func.name for each in node.attr.values() if each.HasField("func")]


def _types(node: Any, side: str) -> set[tf.DType]:
    numbers = []
    for argument in getattr(op_definition(node.op), side):
        if argument.type_list_attr:
            numbers += _attribute(node, argument.type_list_attr).list.type
        else:
            numbers.append(argument.type or _attribute(node, argument.type_attr).type)
    return set(map(tf.as_dtype, numbers))


def _attribute(node: Any, name: str) -> Any:
    """A SavedModel leaves defaults out, and asking a node for one would add it, blank."""
    if name in node.attr:
        return node.attr[name]
    return next(a.default_value for a in op_definition(node.op).attr if a.name == name)


def _counts(node: Any) -> bool:
    if _attribute(node, "T").type != tf.int32 or "_output_shapes" not in node.attr:
        return False
    size = tf.TensorShape(node.attr["_output_shapes"].list.shape[0]).num_elements()
    return size is not None and size <= _LONGEST_SHAPE
