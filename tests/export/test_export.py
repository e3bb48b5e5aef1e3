import json
import re
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.framework import kernels, op_def_registry

import keras_zhparse
from keras_zhparse.export.saved_model import export
from keras_zhparse.models.storage import BUNDLED, load_network
from keras_zhparse.text.limits import ROW_LIMIT, SENTENCE_LIMIT
from keras_zhparse.treebank import read_treebank
from tests import tiny
from tests.export.stand_in import Servable, warmup_requests
from tests.treebank.support import real_data

pytestmark = pytest.mark.filterwarnings("ignore::keras_zhparse.ZhparseWarning")
COLUMNS = {"words": "text", "starts": "start", "ends": "end", "upos": "upos", "xpos": "xpos"}
COLUMNS |= {"heads": "head", "deprels": "deprel"}
LINKED_TEXT_OPS = {"CaseFoldUTF8", "MaxSpanningTree"}
HEAVY = re.compile("MatMul|Conv2|Einsum|Softmax|TopK|Tanh|Sigmoid|Relu|Erf|Gather|Scatter|Cumsum")


def in_fresh_process(folder, calls):
    command = [sys.executable, "-m", "tests.export.run_session", folder]
    done = subprocess.run(
        command, cwd=tiny.ROOT, input=json.dumps(calls), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_equal(outputs, documents, trees=True):
    for row, document in enumerate(documents):
        words, padding = document.words, len(outputs["words"][row]) - len(document.words)
        assert (outputs["num_words"][row], outputs["status"][row]) == (len(words), int(not words))
        for name, field in COLUMNS.items():
            blank = -1 if name in ("starts", "ends", "heads") else ""
            values = [*(getattr(word, field) for word in words), *[None] * padding]
            assert outputs[name][row] == [blank if each is None else each for each in values]
        lines = [each.brackets for each in document.sentences if each.brackets and trees]
        assert outputs["tree"][row] == "\n".join(lines)
        if "sentence_ids" in outputs:
            ids = [n for n, each in enumerate(document.sentences) for _ in each.words]
            assert outputs["sentence_ids"][row] == ids + [-1] * padding


def check_against_library(folder, parser, sentences):
    names = ["serving_default", "document", "segmented", "dependencies"]
    running = [case["text"][:600] for case in tiny.CASES]
    calls = [[name, running if name == "document" else sentences] for name in names]
    default, document, segmented, dependencies = in_fresh_process(folder, calls)
    one_each = list(parser.parse_many(sentences, one_sentence=True))
    assert_equal(default, one_each)
    assert_equal(dependencies, one_each, trees=False)
    assert_equal(document, parser.parse_many(running))
    assert_equal(segmented, parser.parse_many(sentences, segmented=True))


@pytest.mark.parametrize("preset", tiny.SLOW_TEST_PRESETS)
def test_equals_the_library_in_a_fresh_session(preset, exports, parsers):
    sentences = [case["text"] for case in tiny.CASES if len(case["text"]) <= SENTENCE_LIMIT]
    check_against_library(exports(preset), parsers(preset), sentences)


def test_the_bundled_model_equals_the_library_on_real_dev(tmp_path):
    sentences = [each.text for each in read_treebank(real_data("gsdsimp/dev.conllu"))]
    check_against_library(export(load_network(BUNDLED), tmp_path), keras_zhparse.load(), sentences)


@pytest.mark.parametrize("preset", tiny.SLOW_TEST_PRESETS)
def test_the_graph_suits_the_stock_server(preset, exports):
    saved = saved_model_pb2.SavedModel.FromString((exports(preset) / "saved_model.pb").read_bytes())
    graph = saved.meta_graphs[0].graph_def
    functions = {each.signature.name: each for each in graph.library.function}
    nodes = [*graph.node, *(node for each in functions.values() for node in each.node_def)]
    ops = {node.op for node in nodes}
    assert not [op for op in ops if re.search("Xla|PyFunc|Cudnn", op)]
    assert not [node for node in nodes if "_XlaMustCompile" in node.attr]
    assert not [each for each in functions.values() if "_XlaMustCompile" in each.attr]
    assert {op for op in ops if not hasattr(tf.raw_ops, op)} <= LINKED_TEXT_OPS
    assert {"MatMul", "GatherV2"} <= ops
    for op in filter(HEAVY.search, ops):
        assert "GPU" in {k.device_type for k in kernels.get_registered_kernels_for_op(op).kernel}

    def uses_strings(function):
        for node in function.node_def:
            definition = op_def_registry.get(node.op)
            kinds = [each.type for each in (*definition.input_arg, *definition.output_arg)]
            for value in node.attr.values():
                kinds += [value.type, *value.list.type]
                if value.func.name and uses_strings(functions[value.func.name]):
                    return True
            if tf.string.as_datatype_enum in kinds:
                return True
        return False

    bodies = [functions[node.attr["body"].func.name] for node in nodes if "While" in node.op]
    assert bodies
    assert not [body.signature.name for body in bodies if uses_strings(body)]


@pytest.fixture(scope="module")
def servable(exports):
    return Servable(exports("joint"))


@pytest.mark.parametrize("name", ["serving_default", "document", "segmented", "encode"])
def test_a_bad_row_gets_its_status_and_harms_no_other(name, servable):
    limit = ROW_LIMIT if name == "document" else SENTENCE_LIMIT
    good = "我们明天去图书馆。"
    rows = ["", " \u3000\0", "长" * (limit + 1), "a" * 10**7, b"\xff", b"\xed\xa0\x80", good]
    outputs, alone = servable.run(name, rows), servable.run(name, [good])
    assert outputs["status"].tolist() == [1, 1, 2, 2, 3, 3, 0]
    for key, values in outputs.items():
        same = np.testing.assert_array_equal if key != "vectors" else np.testing.assert_allclose
        same(values[-1:], alone[key])
    assert servable.run(name, [""])["status"].tolist() == [1]
    assert len(servable.run(name, [])["status"]) == 0


def test_a_huge_batch_refuses_the_row_that_would_pad_it_out(servable):
    outputs = servable.run("document", ["好，" * (ROW_LIMIT // 2), *["好"] * 5000])
    assert (outputs["status"][:2].tolist(), outputs["words"].shape) == ([2, 0], (5001, 1))


def test_warm_up_requests_exercise_every_signature(exports, servable):
    requests = {each.model_spec.signature_name: each for each in warmup_requests(exports("joint"))}
    assert set(requests) == {"serving_default", "document", "segmented", "dependencies", "encode"}
    for name, request in requests.items():
        assert not servable.run(name, tf.make_ndarray(request.inputs["text"]))["status"].any()


def test_versions_count_up(networks, tmp_path):
    (tmp_path / "9").mkdir()
    (tmp_path / "notes").mkdir()
    export(networks("stack-tree-lstm"), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["10", "9", "notes"]


def test_the_documented_classifier_learns(exports):
    page = (tiny.ROOT / "docs/reuse.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.S)[1]
    names = {}
    exec(code.replace("models/zhparse/1", exports("joint").as_posix()), names)
    assert (names["predicted"] > 0).ravel().tolist() == [each == 1 for each in names["labels"]]
