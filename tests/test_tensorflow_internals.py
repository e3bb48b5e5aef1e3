"""One test for each private name, so that a new TensorFlow says which of them has moved."""

import os
import re
import sys
import threading

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse import load
from keras_zhparse import tensorflow_internals as internals
from keras_zhparse.parsing.graphs import LiveGraph
from tests import tiny


def test_no_other_module_names_one():
    private = re.compile(r"tensorflow\.(python|core)\b|keras\.src\b")
    sources = (tiny.ROOT / "keras_zhparse").rglob("*.py")
    naming = [path.name for path in sources if private.search(path.read_text(encoding="utf-8"))]
    assert naming == ["tensorflow_internals.py"]


def test_the_eager_context_shows_that_an_op_has_run(monkeypatch):
    tf.add(1, 1)
    assert internals.has_run_eagerly()
    monkeypatch.delitem(sys.modules, "tensorflow.python.eager.context")
    assert (internals.eager_context(), internals.has_run_eagerly()) == (None, False)


def test_op_callbacks_are_set_aside_and_put_back():
    tf.debugging.enable_check_numerics()
    try:
        with internals.without_op_callbacks():
            assert tf.math.log(0.0) < 0
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf.math.log(0.0)
    finally:
        tf.debugging.disable_check_numerics()


def test_onednn_follows_its_switch():
    assert internals.uses_onednn() is (os.environ["TF_ENABLE_ONEDNN_OPTS"] == "1")


def test_grappler_folds_constants():
    cpu = "/job:localhost/replica:0/task:0/device:CPU:0"
    with tf.Graph().as_default() as graph, tf.device(cpu):
        graph.add_to_collection("train_op", tf.add(2, 3, name="sum"))
        whole = tf.compat.v1.train.export_meta_graph()
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.min_graph_nodes = -1
    [node] = internals.optimised(whole, config, cpu).node
    assert (node.name, tf.make_ndarray(node.attr["value"].tensor)) == ("sum", 5)


@pytest.mark.parametrize("serial", [False, True])
def test_a_sessions_callable_keeps_to_the_callers_thread_if_serial(serial):
    with tf.Graph().as_default():
        given = tf.compat.v1.placeholder(tf.int64)
        thread = tf.numpy_function(lambda offset: threading.get_ident() + offset, [given], tf.int64)
        with tf.compat.v1.Session() as session:
            call = internals.session_callable(session, [given.name], [thread.name], serial)
            assert (call(np.array(1))[0] == threading.get_ident() + 1) == serial


def test_an_ops_definition_names_its_inputs():
    assert [each.name for each in internals.op_definition("MatMul").input_arg] == ["a", "b"]


def test_an_edited_saved_model_gets_a_new_fingerprint(tmp_path):
    tf.saved_model.save(tf.Module(), tmp_path)
    before = tf.saved_model.experimental.read_fingerprint(str(tmp_path))
    with internals.edited_saved_model(tmp_path) as graph:
        graph.node.add(name="added_here", op="NoOp")
    assert b"added_here" in (tmp_path / "saved_model.pb").read_bytes()
    after = tf.saved_model.experimental.read_fingerprint(str(tmp_path))
    assert after.saved_model_checksum != before.saved_model_checksum


def test_a_parser_works_without_the_names_that_freeze_a_graph(model_folders, monkeypatch):
    assert internals.can_freeze()
    monkeypatch.setitem(sys.modules, "tensorflow.python.util._pywrap_util_port", None)
    parser = load(model_folders("joint"), tasks=["words"])
    assert isinstance(parser._graphs.whole(), LiveGraph)
    assert "".join(parser.cut("我们来了")) == "我们来了"
