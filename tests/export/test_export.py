import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from safetensors.numpy import load_file
from tensorflow.python.framework import kernels, op_def_registry

import keras_zhparse
from keras_zhparse.export.saved_model import export
from keras_zhparse.models.inference import encode_characters
from keras_zhparse.models.storage import BUNDLED, load_network
from keras_zhparse.text.limits import ROW_LIMIT, SENTENCE_LIMIT
from keras_zhparse.treebank import read_treebank
from tests import tiny
from tests.export import run_session
from tests.export.stand_in import warmup_requests
from tests.export.support import expected_row, meta_graph, outputs_by_signature
from tests.treebank.support import real_data

pytestmark = pytest.mark.filterwarnings("ignore::keras_zhparse.ZhparseWarning")
SENTENCES = [case["text"] for case in tiny.CASES if len(case["text"]) <= SENTENCE_LIMIT]
RUNNING_TEXTS = [case["text"][:600] for case in tiny.CASES]
OTHER_PRESETS = [
    name for name in dict.fromkeys([*tiny.SLOW_TEST_PRESETS, "joint-adapters"]) if name != "joint"
]
decoded = np.vectorize(bytes.decode, [object])
LINKED_TEXT_OPS = {"MaxSpanningTree"}
# Of the ops that call ICU, these need none of its data, so long as they keep to UTF-8.
UTF8_OPS = {"UnicodeDecode", "UnicodeEncode", "UnicodeTranscode"}
HEAVY = re.compile("MatMul|Conv2|Einsum|Softmax|TopK|Tanh|Sigmoid|Relu|Erf|Gather|Scatter|Cumsum")


@pytest.fixture(scope="module")
def in_fresh_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda *given, **named: pool.submit(run_session.run, *given, **named).result()


@pytest.fixture(scope="module")
def run(in_fresh_process, full_export):
    return partial(in_fresh_process, full_export, optimise=False)


def check_against_library(run, folder, parser, names, sentences=SENTENCES):
    outputs, documents = outputs_by_signature(folder), {}
    for name in names:
        running = "sentence_ids" in outputs[name]
        rows, form = RUNNING_TEXTS if running else sentences, (not running, "segmented" in name)
        answer = {
            key: (decoded(values) if values.dtype == object else values).tolist()
            for key, values in run(folder, name, rows).items()
        }
        if form not in documents:
            documents[form] = list(parser.parse_many(rows, one_sentence=form[0], segmented=form[1]))
        width = len(answer["words"][0])
        for key, values in answer.items():
            expected = [expected_row(key, each, width) for each in documents[form]]
            skipped = key == "tree" and name.startswith("dependencies")
            assert values == ([""] * len(rows) if skipped else expected), (name, key)


def test_every_signature_equals_the_library(in_fresh_process, full_export, full_parsers):
    assert any(each.entities for each in full_parsers().parse_many(SENTENCES))
    names = sorted(outputs_by_signature(full_export).keys() - {"encode"})
    unoptimised = partial(in_fresh_process, optimise=False)
    check_against_library(unoptimised, full_export, full_parsers(), names)
    check_against_library(in_fresh_process, full_export, full_parsers(), ["document"])


@pytest.mark.parametrize("preset", OTHER_PRESETS)
def test_every_preset_equals_the_library(preset, in_fresh_process, exports, parsers):
    check_against_library(in_fresh_process, exports(preset), parsers(preset), ["document"])


def test_the_bundled_model_equals_the_library_on_real_dev(in_fresh_process, tmp_path):
    sentences = [each.text for each in read_treebank(real_data("gsdsimp/dev.conllu"))]
    folder, names = export(load_network(BUNDLED), tmp_path / "out"), ["serving_default", "words"]
    check_against_library(in_fresh_process, folder, keras_zhparse.load(), names, sentences)


def test_signatures_keep_their_outputs_and_a_task_adds_only_its_own(full_export, exports):
    words = {"status", "num_words", "words", "starts", "ends"}
    general = words | {"upos", "xpos", "heads", "deprels", "tree"}
    plain, full = map(outputs_by_signature, (exports("kmcnn"), full_export))
    assert plain["serving_default"] == plain["segmented"] == plain["dependencies"] == general
    assert plain["document"] == general | {"sentence_ids"}
    assert plain["encode"] == {"vectors", "num_characters", "status"}
    assert plain["words"] == words | {"sentence_ids"}
    assert "entities" not in plain
    chances = {f"{each}_confidences" for each in ("word", "tag", "head")}
    assert full["serving_default"] == general | chances | {"entities"}
    assert full["words"] == plain["words"] | {"word_confidences"}
    assert full["tags"] == full["words"] | {"upos", "xpos", "tag_confidences"}
    assert full["entities"] == full["words"] | {"entities"}


def test_an_export_keeps_its_dictionary_mode(run, full_parsers):
    rows = [f"{each.text[:3]}云杉岭{each.text[3:6]}" for each in tiny.sentences()]
    won = ["云杉岭".encode() in words for words in run("words_sentence", rows)["words"].tolist()]
    documents = full_parsers().parse_many(rows, one_sentence=True)
    assert won == ["云杉岭" in [word.text for word in each.words] for each in documents]
    assert set(won) == {True, False}


def test_a_cheaper_signature_reads_fewer_weights(full_export):
    meta = meta_graph(full_export)
    inputs = {node.name: set(node.input) for node in meta.graph_def.node}

    def weights(name):
        call = meta.signature_def[name].outputs["status"].name.partition(":")[0]
        return {each for each in inputs[call] if each.startswith("weight")}

    assert weights("words") < weights("tags") < weights("dependencies") < weights("document")
    assert weights("words") < weights("entities") < weights("dependencies")


def test_weights_are_stored_once_and_outside_the_graph(exports, networks):
    folder, network = exports("joint-adapters"), networks("joint-adapters")
    stored = tf.train.load_checkpoint(str(folder / "variables/variables"))
    tensors = [np.asarray(stored.get_tensor(name)) for name in stored.get_variable_to_shape_map()]
    matrices = [each.tobytes() for each in tensors if each.ndim == 2 and each.dtype == "float32"]
    assert len(matrices) == len(set(matrices))
    bert = load_file(Path(network.settings.adapters.source, "model.safetensors"))
    graph = (folder / "saved_model.pb").read_bytes()
    for matrix in (bert["bert.embeddings.word_embeddings.weight"], network.embedding.table.numpy()):
        assert matrix.tobytes() in matrices
        assert matrix.tobytes() not in graph


@pytest.mark.parametrize("preset", ["joint", *OTHER_PRESETS])
def test_the_graph_suits_the_stock_server(preset, exports, full_export):
    graph = meta_graph(full_export if preset == "joint" else exports(preset)).graph_def
    functions = {each.signature.name: each for each in graph.library.function}
    nodes = [*graph.node, *(node for each in functions.values() for node in each.node_def)]
    ops = {node.op for node in nodes}
    assert not [op for op in ops if re.search("Xla|PyFunc|Cudnn", op)]
    assert not [node for node in nodes if "_XlaMustCompile" in node.attr]
    assert not [each for each in functions.values() if "_XlaMustCompile" in each.attr]
    assert {op for op in ops if not hasattr(tf.raw_ops, op)} <= LINKED_TEXT_OPS
    assert {op for op in ops if re.search("Unicode|UTF8|StringLower|StringUpper", op)} <= UTF8_OPS
    encodings = {v.s for node in nodes for key, v in node.attr.items() if key.endswith("encoding")}
    assert encodings == {b"UTF-8"}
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


def test_a_bad_row_gets_its_status_and_harms_no_other(run, full_export):
    good = "我们明天去图书馆。"
    for name, keys in outputs_by_signature(full_export).items():
        limit = ROW_LIMIT if "sentence_ids" in keys else SENTENCE_LIMIT
        rows = ["", " \u3000\0", "长" * (limit + 1), "a" * 10**7, b"\xff", b"\xed\xa0\x80", good]
        outputs, alone = run(name, rows), run(name, [good])
        assert outputs["status"].tolist() == [1, 1, 2, 2, 3, 3, 0]
        for key, values in outputs.items():
            np.testing.assert_array_equal(values[-1:], alone[key])
        assert run(name, [""])["status"].tolist() == [1]
        assert len(run(name, [])["status"]) == 0


def test_a_column_of_rows_is_read_as_rows_and_a_wider_table_is_refused(run, full_export):
    rows = ["我们明天去图书馆。", "好"]
    for name in outputs_by_signature(full_export):
        np.testing.assert_equal(run(name, [[row] for row in rows]), run(name, rows))
        with pytest.raises(tf.errors.InvalidArgumentError, match="one_string_in_each_row"):
            run(name, [rows, rows])
    assert run("words", [[row] for row in rows], optimise=True)["status"].shape == (2,)


def test_vectors_lie_at_their_characters_offsets(run, full_network):
    _, expected = encode_characters(
        tf.constant(["我来了"]),
        lambda batch: full_network.features(batch).vectors,
        full_network.width,
    )
    vectors = run("encode", ["我 来了"])["vectors"][0]
    np.testing.assert_allclose(vectors, np.insert(expected, 1, 0, axis=0), atol=1e-4)


def test_a_huge_batch_refuses_the_row_that_would_pad_it_out(run):
    outputs = run("document", ["好，" * (ROW_LIMIT // 2), *["好"] * 5000])
    assert (outputs["status"][:2].tolist(), outputs["words"].shape) == ([2, 0], (5001, 1))


def test_warm_up_requests_exercise_every_signature(full_export, run):
    requests = {each.model_spec.signature_name: each for each in warmup_requests(full_export)}
    assert requests.keys() == outputs_by_signature(full_export).keys()
    for name, request in requests.items():
        assert not run(name, tf.make_ndarray(request.inputs["text"]))["status"].any()


def test_an_option_that_the_model_lacks_is_refused_before_anything_is_written(networks, tmp_path):
    for options, message in [
        ({"words": "common"}, "no common"),
        ({"confidence": True}, "no confidences"),
        ({"dict_mode": "prefer"}, "cannot prefer"),
    ]:
        with pytest.raises(keras_zhparse.ZhparseError, match=message):
            export(networks("kmcnn"), tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_the_documented_classifier_learns(full_export):
    page = (tiny.ROOT / "docs/reuse.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.S)[1]
    names = {}
    keras.utils.set_random_seed(0)
    exec(code.replace("models/zhparse/1", full_export.as_posix()), names)
    assert (names["predicted"] > 0).ravel().tolist() == [each == 1 for each in names["labels"]]
