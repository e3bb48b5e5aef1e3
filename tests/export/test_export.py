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
from keras_zhparse.parsing.signature_names import FAMILIES
from keras_zhparse.text.limits import LONG_ROW, REQUEST_LIMIT, ROW_LIMIT, SENTENCE_LIMIT
from tests import tiny
from tests.export import devices, run_session
from tests.export.stand_in import unoptimised, warmup_requests
from tests.export.support import (
    GPU_BATCH,
    IN_KNOWN_WORDS,
    expected_row,
    meta_graph,
    only_signatures,
    outputs_by_signature,
)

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
        yield lambda *given: pool.submit(run_session.run, *given).result()


@pytest.fixture(scope="module")
def run(full_export):
    """In the Session that the stand-in serves from, which prepares each signature once."""
    return unoptimised(full_export).run


@pytest.fixture(scope="module")
def bundled_export(tmp_path_factory):
    with only_signatures("words", "document"):
        return export(load_network(BUNDLED), tmp_path_factory.mktemp("bundled"))


def check_against_library(run, folder, parser, names, sentences=SENTENCES, texts=RUNNING_TEXTS):
    outputs, documents = outputs_by_signature(folder), {}
    for name in names:
        running = "sentence_ids" in outputs[name]
        rows, form = texts if running else sentences, (not running, "segmented" in name)
        answer = {
            key: (decoded(values) if values.dtype == object else values).tolist()
            for key, values in run(name, rows).items()
        }
        if form not in documents:
            documents[form] = list(parser.parse_many(rows, one_sentence=form[0], segmented=form[1]))
        width = len(answer["words"][0])
        answer.pop("cut_at_limit", None)  # a Document does not hold it; it has its own test
        for key, values in answer.items():
            expected = [expected_row(key, each, width) for each in documents[form]]
            skipped = key == "tree" and name.startswith("dependencies")
            assert values == ([""] * len(rows) if skipped else expected), (name, key)


def test_every_signature_equals_the_library(run, full_export, full_parsers):
    assert any(each.entities for each in full_parsers().parse_many(SENTENCES))
    names = sorted(outputs_by_signature(full_export).keys() - {"encode"})
    check_against_library(run, full_export, full_parsers(), names)


@pytest.mark.parametrize("preset", OTHER_PRESETS)
def test_every_preset_equals_the_library(preset, in_fresh_process, exports, parsers):
    folder = exports(preset)
    run, texts = partial(in_fresh_process, folder), [each[:100] for each in RUNNING_TEXTS]
    check_against_library(run, folder, parsers(preset), ["document"], texts=texts)


def test_the_bundled_model_equals_the_library(in_fresh_process, bundled_export):
    files = sorted((tiny.ROOT / "tools/trees").glob("raw-*.txt"))
    lines = [line for path in files for line in path.read_text("utf-8").splitlines()[::20]]
    assert len(lines) > 300
    names, parser = ["document", "words"], keras_zhparse.load()
    run = partial(in_fresh_process, bundled_export)
    check_against_library(run, bundled_export, parser, names, texts=RUNNING_TEXTS + lines)


def test_a_gpus_batch_reaches_every_graph_and_changes_no_result(run, full_export, full_parsers):
    library = meta_graph(full_export).graph_def.library
    constants = [n for each in library.function for n in each.node_def if n.op == "Const"]
    found = sum(each.attr["value"].tensor.int_val == [GPU_BATCH] for each in constants)
    assert found == len(FAMILIES) + 1  # and `encode`
    text = "".join(each.text for each in tiny.sentences())
    rows = [text[at : at + 30] for at in range(300)]  # several batches on a CPU
    check_against_library(run, full_export, full_parsers(), ["serving_default"], rows)


def test_nothing_in_an_export_is_more_open_than_the_umask(full_export):
    paths = [full_export.parent, *full_export.parent.rglob("*")]
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o700, 0o600}


def test_signatures_keep_their_outputs_and_a_task_adds_only_its_own(full_export, exports):
    words = {"status", "num_words", "words", "starts", "ends"}
    general = words | {"upos", "xpos", "heads", "deprels", "tree"}
    plain, full = map(outputs_by_signature, (exports("kmcnn"), full_export))
    assert plain["serving_default"] == plain["segmented"] == general
    assert plain["document"] == general | {"sentence_ids", "cut_at_limit"}
    assert plain["encode"] == {"vectors", "num_characters", "status"}
    assert "entities" not in plain
    chances = {f"{each}_confidences" for each in ("word", "tag", "head", "entity")}
    assert full["serving_default"] == full["dependencies"] == general | chances | {"entities"}
    assert full["words"] == words | {"sentence_ids", "cut_at_limit", "word_confidences"}
    assert full["tags"] == full["words"] | {"upos", "xpos", "tag_confidences"}
    assert full["entities"] == full["words"] | {"entities", "entity_confidences"}


def test_an_export_keeps_its_dictionary_mode(run, full_parsers):
    rows = [each.text for each in tiny.sentences()]
    served = [[w.decode() for w in row if w] for row in run("words", rows)["words"].tolist()]
    assert served == [
        [word.text for word in each.words] for each in full_parsers().parse_many(rows)
    ]
    won = [len(word) == 1 for row in served for word in row if set(word) & set(IN_KNOWN_WORDS)]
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


@pytest.mark.parametrize("preset", ["bundled", "joint", *OTHER_PRESETS])
def test_beside_a_gpu_tables_stay_put_and_few_indices_cross(preset, request, exports):
    fixture = {"bundled": "bundled_export", "joint": "full_export"}.get(preset)
    graph = meta_graph(request.getfixturevalue(fixture) if fixture else exports(preset)).graph_def
    for node in (each for each in graph.node if each.op == "VarHandleOp"):
        assert ("CPU" in node.device) != tf.as_dtype(node.attr["dtype"].type).is_floating
    functions = {each.signature.name: each for each in graph.library.function}
    loops = devices.batch_loops(functions)
    assert loops

    def crossings():
        return [
            c for name in loops for f in devices.reached(functions, name) for c in devices.copies(f)
        ]

    pinned = crossings()
    for name in loops:
        # What enters the loop is a table, or a column of the whole request.
        entering = {each.name for each in functions[name].signature.input_arg}
        assert not [each for each in pinned if each.function == name and each.tensor in entering]
        nodes = [node for each in devices.reached(functions, name) for node in each.node_def]
        assert all(devices.gpu_kernel(node) for node in nodes if "MatMul" in node.op)
    for function in functions.values():
        for node in function.node_def:
            node.ClearField("device")
    assert len(pinned) < len(crossings()) / 2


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


def test_a_column_of_rows_is_read_as_rows_and_a_wider_table_is_refused(
    run, full_export, in_fresh_process, bundled_export
):
    rows = ["我们明天去图书馆。", "好"]
    for name in outputs_by_signature(full_export):
        np.testing.assert_equal(run(name, [[row] for row in rows]), run(name, rows))
        with pytest.raises(tf.errors.InvalidArgumentError, match="one_string_in_each_row"):
            run(name, [rows, rows])
    optimised = in_fresh_process(bundled_export, "document", [[row] for row in rows])
    assert optimised["status"].tolist() == [0, 0]


def test_vectors_lie_at_their_characters_offsets(run, full_network):
    _, expected = encode_characters(
        tf.constant(["我来了"]),
        lambda batch: full_network.features(batch).vectors,
        full_network.width,
    )
    vectors = run("encode", ["我 来了"])["vectors"][0]
    np.testing.assert_allclose(vectors, np.insert(expected, 1, 0, axis=0), atol=1e-4)


def test_only_a_row_with_a_sentence_that_was_cut_is_flagged(run):
    rows = [
        "长" * SENTENCE_LIMIT,
        "好。" + "长" * (SENTENCE_LIMIT + 1),
        "",
        "好。" * SENTENCE_LIMIT,
    ]
    for name in ("words", "document"):
        outputs = run(name, rows)
        assert outputs["cut_at_limit"].tolist() == [False, True, False, False]
        assert outputs["status"].tolist() == [0, 0, 1, 0]


def test_a_request_is_taken_up_to_its_limits_and_refused_past_them(run, full_export):
    longest = "好" + " " * (ROW_LIMIT - 1)
    full, padded = [longest[:LONG_ROW]] * (REQUEST_LIMIT // LONG_ROW), [longest, *["好"] * 99]
    for rows in (full, padded, [longest] * 2):
        assert not run("words", rows)["status"].any()
    for name in outputs_by_signature(full_export):
        for rows, what in [
            ([*full, ""], "50000 for its characters"),
            ([longest] * 3, "50000 for its characters"),
            ([b"\x80" * 4 * ROW_LIMIT] * 3, "50000 for its characters"),
            ([*padded, "好"], "rows times the length"),
        ]:
            with pytest.raises(tf.errors.InvalidArgumentError, match=f"too large.*{what}"):
                run(name, rows)


def test_a_slower_model_takes_less_and_optimising_keeps_the_check(in_fresh_process, exports):
    with pytest.raises(tf.errors.InvalidArgumentError, match="20000 for its characters"):
        in_fresh_process(exports("kmcnn"), "document", ["好"] * 20_001)


def test_the_likeliest_signatures_are_warmed_up(full_export, run):
    requests = {each.model_spec.signature_name: each for each in warmup_requests(full_export)}
    assert requests.keys() == {"serving_default", "document", "words"}
    for name, request in requests.items():
        assert not run(name, tf.make_ndarray(request.inputs["text"]))["status"].any()


def test_an_option_that_the_model_lacks_is_refused_before_anything_is_written(networks, tmp_path):
    for options, message in [
        ({"words": "common"}, "no common"),
        ({"confidence": True}, "no confidences"),
        ({"dict_mode": "prefer"}, "cannot prefer"),
        ({"batch_characters": SENTENCE_LIMIT - 1}, "batch-characters must be from 500"),
        ({"request_characters": 0}, "request-characters must be from 20000"),
    ]:
        with pytest.raises(keras_zhparse.ZhparseError, match=message):
            export(networks("kmcnn"), tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_the_documented_classifier_learns(exports):
    page = (tiny.ROOT / "docs/reuse.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.S)[1]
    names = {}
    keras.utils.set_random_seed(0)
    exec(code.replace("models/zhparse/1", exports("joint-adapters").as_posix()), names)
    assert (names["predicted"] > 0).ravel().tolist() == [each == 1 for each in names["labels"]]
