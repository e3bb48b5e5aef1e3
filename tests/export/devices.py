"""Where a graph's tensors would lie on a machine with a GPU, from TensorFlow's list of kernels.

An op goes to the GPU if it has a kernel there and asks for no other device. That kernel says which
of its operands stay in the host's memory. This models the placer, and does not run it.
"""

from functools import cache
from typing import NamedTuple

import tensorflow as tf
from tensorflow.python.framework import kernels, op_def_registry

HOST, DEVICE = "host", "device"
_ALWAYS_ON_HOST = (tf.int32, tf.string)


class Operand(NamedTuple):
    name: str
    dtype: tf.DType
    memory: str


class Copy(NamedTuple):
    function: str
    tensor: str
    dtype: tf.DType
    to: str


def callees(node):
    return [each.func.name for each in node.attr.values() if each.func.name]


@cache
def _gpu_kernels(op):
    known = kernels.get_registered_kernels_for_op(op).kernel
    return [each for kind in ("GPU", "DEFAULT") for each in known if each.device_type == kind]


def _attribute(node, name):
    if name in node.attr:
        return node.attr[name]
    return next(
        each for each in op_def_registry.get(node.op).attr if each.name == name
    ).default_value


def gpu_kernel(node):
    def fits(constraint):
        return _attribute(node, constraint.name).type in constraint.allowed_values.list.type

    able = (each for each in _gpu_kernels(node.op) if all(map(fits, each.constraint)))
    return None if "CPU" in node.device else next(able, None)


def _passed(dtype, pinned):
    """Where a function's argument or result lies."""
    return HOST if pinned or dtype in _ALWAYS_ON_HOST else DEVICE


def operands(node, side):
    kernel, pinned = gpu_kernel(node), "CPU" in node.device
    for argument in getattr(op_def_registry.get(node.op), side):
        if argument.type_list_attr:
            numbers = node.attr[argument.type_list_attr].list.type
        else:
            count = node.attr[argument.number_attr].i if argument.number_attr else 1
            numbers = [argument.type or _attribute(node, argument.type_attr).type] * count
        for place, dtype in enumerate(map(tf.as_dtype, numbers)):
            if callees(node) or node.op in ("Identity", "Const"):  # these take any type
                memory = _passed(dtype, pinned)
            else:
                memory = DEVICE if kernel and argument.name not in kernel.host_memory_arg else HOST
            yield Operand(f"{node.name}:{argument.name}:{place}", dtype, memory)


def reached(functions, name):
    """A function and all that it calls, but for what is pinned to the host as a whole."""
    yield functions[name]
    for node in functions[name].node_def:
        for callee in () if "CPU" in node.device else callees(node):
            yield from reached(functions, callee)


def copies(function):
    """The tensors that cross between the two memories, each once. A constant goes where its readers
    are, unless it is int32."""
    sources = {
        each.name: Operand(each.name, dtype := tf.as_dtype(each.type), _passed(dtype, False))
        for each in function.signature.input_arg
    }
    for node in function.node_def:
        for each in operands(node, "output_arg"):
            if node.op != "Const" or each.dtype == tf.int32:
                sources[each.name] = each
    return {
        Copy(function.signature.name, name, wanted.dtype, wanted.memory)
        for node in function.node_def
        for name, wanted in zip(node.input, operands(node, "input_arg"), strict=False)
        if name in sources and wanted.dtype != tf.resource and sources[name].memory != wanted.memory
    }


def batch_loops(functions):
    """The name of the loop body that runs the network, for each family of signatures."""

    def multiplies(name):
        return any(
            "MatMul" in node.op for each in reached(functions, name) for node in each.node_def
        )

    loops = {
        name: [node.attr["body"].func.name for node in function.node_def if "While" in node.op]
        for name, function in functions.items()
    }
    bodies = [body for own in loops.values() for body in own if multiplies(body)]
    inner = {each.signature.name for body in bodies for each in list(reached(functions, body))[1:]}
    return [body for body in bodies if body not in inner]
