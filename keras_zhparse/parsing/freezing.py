"""Tracing and optimising the inference graph for the CPU, once, into plain data."""

from collections.abc import Iterable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.models.network import Network
from keras_zhparse.models.request import Options
from keras_zhparse.parsing.cache import Frozen
from keras_zhparse.parsing.graphs import graph_function
from keras_zhparse.parsing.session import SERIAL_EXECUTOR
from keras_zhparse.tensorflow_internals import optimised, uses_onednn, without_op_callbacks

_CPU = "/job:localhost/replica:0/task:0/device:CPU:0"
# A smaller weight becomes a constant, which Grappler can fold. A larger one stays an input,
# since a session keeps several copies of each constant.
_LARGEST_CONSTANT = 1 << 19
_TRANSPOSES = {"MatMul": ("transpose_a", "transpose_b"), "BatchMatMulV2": ("adj_x", "adj_y")}


@without_op_callbacks()
def freeze(network: Network, options: Options) -> Frozen:
    function, traits = graph_function(network, options)
    arrays = [(variable, variable.numpy()) for variable in network.variables]
    large = {id(v): tf.constant(array) for v, array in arrays if array.nbytes > _LARGEST_CONSTANT}

    def with_values(*inputs: tf.Tensor) -> Any:
        values = [(v, large[id(v)] if id(v) in large else tf.constant(a)) for v, a in arrays]
        with keras.StatelessScope(values):
            return function.python_function(*inputs)

    traced = tf.function(with_values, function.input_signature, autograph=False)
    concrete = traced.get_concrete_function()
    given = sorted(concrete.structured_outputs)  # as TensorFlow orders a dict
    feeds, fetches = ([each.name for each in ends] for ends in (concrete.inputs, concrete.outputs))
    return Frozen(
        graph=_optimised(concrete.graph.as_graph_def(), feeds + fetches).SerializeToString(),
        weights=[np.asarray(tensor) for tensor in concrete.captured_inputs],
        feeds=feeds,
        fetches=dict(zip(given, fetches, strict=True)),
        traits=traits,
    )


def _optimised(graph: Any, kept: list[str]) -> Any:
    for node in _nodes(graph):
        node.device = _CPU
    whole = tf.compat.v1.MetaGraphDef(graph_def=graph)
    whole.collection_def["train_op"].node_list.value.extend(kept)
    config = tf.compat.v1.ConfigProto()
    config.experimental.executor_type = SERIAL_EXECUTOR  # loops stay whole, so either can run them
    rewrites = config.graph_options.rewrite_options
    if uses_onednn():
        rewrites.remapping = rewrites.OFF  # it would fuse ops into oneDNN's
    graph = optimised(whole, config, _CPU)
    if uses_onednn():
        _avoid_onednn(graph)
    return graph


def _avoid_onednn(graph: Any) -> None:
    """oneDNN's products keep buffers for each shape that they meet, which doubles a parser's
    memory. Its switch holds for the whole process, but it leaves BatchMatMulV3 alone."""
    _replace_products(graph.node)
    for function in graph.library.function:
        # Inside a function an op's output goes by its name, which for MatMul is another.
        names = _replace_products(function.node_def)
        renamed = {f"{name}:product:0": f"{name}:output:0" for name in names}
        for node in function.node_def:
            node.input[:] = [renamed.get(each, each) for each in node.input]
        function.ret.update({name: renamed.get(each, each) for name, each in function.ret.items()})


def _replace_products(nodes: Iterable[Any]) -> list[str]:
    single = tf.float32.as_datatype_enum
    products = [each for each in nodes if each.op in _TRANSPOSES and each.attr["T"].type == single]
    for node in products:
        transposes = [node.attr[name].b for name in _TRANSPOSES[node.op]]
        node.op = "BatchMatMulV3"
        node.attr.clear()
        node.attr["adj_x"].b, node.attr["adj_y"].b = transposes
        for name in ("Ta", "Tb", "Tout"):
            node.attr[name].type = single
    return [node.name for node in products]


def _nodes(graph: Any) -> list[Any]:
    return [*graph.node, *(node for each in graph.library.function for node in each.node_def)]
