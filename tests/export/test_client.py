import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

import grpc
import pytest
import trustme
from tensorflow_serving.apis import predict_pb2

from keras_zhparse import Document, ZhparseError
from keras_zhparse.cli import main
from keras_zhparse.client import Client, ServerError
from keras_zhparse.parsing.answers import Piece, columns_of
from keras_zhparse.parsing.assembly import assemble
from keras_zhparse.parsing.local import Parser
from tests import tiny
from tests.export.stand_in import Servable
from tests.export.support import OPTIONS, assert_same_documents

pytestmark = pytest.mark.filterwarnings("ignore::keras_zhparse.ZhparseWarning")
TEXTS = [each.text for each in tiny.sentences()]
SERVICE = "tensorflow.serving.PredictionService"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(folder, port, *flags):
    real = shutil.which("tensorflow_model_server")
    program = [real] if real else [sys.executable, "-m", "tests.export.stand_in"]
    batching = tiny.ROOT / "serving/batching.config"
    flags += (f"--port={port}", "--model_name=zhparse", f"--model_base_path={folder.parent}")
    flags += ("--enable_batching=true", f"--batching_parameters_file={batching}")
    with subprocess.Popen([*program, *flags], cwd=tiny.ROOT) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(port, process):
    for _ in range(1500):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return f"127.0.0.1:{port}"
        assert process.poll() is None
        time.sleep(0.2)
    raise TimeoutError("the server did not start")


@pytest.fixture(scope="module")
def address(full_export):
    port = free_port()
    with serving(full_export, port, "--grpc_max_threads=8") as process:
        yield wait_for(port, process)


def assert_same_methods(client, local):
    texts = [*(case["text"] for case in tiny.CASES), "\n".join(TEXTS * 10)]
    assert_same_documents(client.parse_many(texts), local.parse_many(texts))
    found, expected = (
        [
            each.parse("好。走", one_sentence=True),
            each.parse_words(["我们在", "a", "b"]),
            each.parse(""),
        ]
        for each in (client, local)
    )
    assert_same_documents(found, expected)


@pytest.mark.parametrize("tasks", [None, "words", "tags", "ner", "dep", "con,ner"])
def test_the_three_methods_equal_the_local_parser(tasks, address, full_parsers):
    with Client(address, version=1, tasks=tasks) as client:
        assert_same_methods(client, full_parsers(tasks) if tasks else full_parsers())


def test_sixteen_clients_on_eight_threads_each_get_their_own_answers(address, full_parsers):
    def work(number):
        with Client(address, batch_size=3) as client:
            return list(client.parse_many(TEXTS[number::16]))

    expected = list(full_parsers().parse_many(TEXTS))
    with ThreadPoolExecutor(16) as pool:
        for number, documents in enumerate(pool.map(work, range(16))):
            assert_same_documents(documents, expected[number::16])


@tiny.slowest
def test_a_tls_server_that_dies_and_returns_loses_nothing(full_export, full_parsers, tmp_path):
    authority, port = trustme.CA(), free_port()
    issued = authority.issue_cert("127.0.0.1")
    key, chain = (p.bytes().decode() for p in (issued.private_key_pem, issued.cert_chain_pems[0]))
    (tmp_path / "ssl").write_text(f"server_key: {json.dumps(key)} server_cert: {json.dumps(chain)}")
    flag = f"--ssl_config_file={tmp_path / 'ssl'}"
    tls = grpc.ssl_channel_credentials(authority.cert_pem.bytes())
    with serving(full_export, port, flag) as process:
        client = Client(wait_for(port, process), tls=tls, batch_size=4, timeout=120)
        stream = client.parse_many(TEXTS)
        documents = list(islice(stream, 10))
    with serving(full_export, port, flag), client:
        documents += stream
    assert_same_documents(documents, full_parsers().parse_many(TEXTS))


@contextmanager
def relay(port, answer, threads=2):
    """A server whose Predict is `answer`, from bytes to bytes."""
    server = grpc.server(ThreadPoolExecutor(threads), maximum_concurrent_rpcs=threads)
    methods = {"Predict": grpc.unary_unary_rpc_method_handler(answer)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, methods)])
    server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    try:
        yield
    finally:
        server.stop(0).wait()


def forward(address, request):
    with grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)]) as channel:
        return channel.unary_unary(f"/{SERVICE}/Predict")(request)


def test_a_server_with_no_free_thread_is_asked_again_until_the_timeout(address, full_parsers):
    port, taken, freed = free_port(), threading.Event(), threading.Event()

    def hold(request, context):
        taken.set()
        assert freed.wait(60)
        return forward(address, request)

    def parse(timeout):
        with Client(f"127.0.0.1:{port}", timeout=timeout) as client:
            return client.parse(TEXTS[0])

    with relay(port, hold, threads=1), ThreadPoolExecutor(2) as pool:
        first = pool.submit(parse, 60)
        assert taken.wait(60)
        second = pool.submit(parse, 60)
        try:
            with pytest.raises(ServerError, match=r"RESOURCE_EXHAUSTED.*grpc_max_threads"):
                parse(2)
        finally:
            freed.set()
        assert_same_documents(
            [first.result(), second.result()], [full_parsers().parse(TEXTS[0])] * 2
        )


def test_an_export_of_the_first_release_does_the_tasks_that_it_can(
    address, full_network, user_dict
):
    port, asked = free_port(), []
    signatures = {"serving_default", "document", "segmented", "dependencies"}

    def as_released(request, context):
        asked.append(predict_pb2.PredictRequest.FromString(request).model_spec.signature_name)
        if asked[-1] not in signatures:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "Serving signature key not found.")
        response = predict_pb2.PredictResponse.FromString(forward(address, request))
        for name in ("entities", "word_confidences", "tag_confidences", "head_confidences"):
            del response.outputs[name]
        return response.SerializeToString()

    with relay(port, as_released, threads=8):
        with Client(f"127.0.0.1:{port}", tasks=["words"], in_flight=1) as client:
            assert_same_methods(
                client,
                Parser(full_network, user_dict, ["words"], **OPTIONS | {"confidence": False}),
            )
        assert asked.count("words") == 1
        client = Client(f"127.0.0.1:{port}", tasks=["ner"])
        with client, pytest.raises(ZhparseError, match=r"cannot do the tasks \['ner'\]"):
            client.parse("好")


@tiny.slowest
def test_blank_heads_are_absent_and_an_error_when_asked_for(exports, parsers):
    outputs = Servable(exports("kmcnn"), optimise=False).run("document", TEXTS[:3])
    pieces = [Piece(row, 0, text) for row, text in enumerate(TEXTS[:3])]
    documents = list(assemble(TEXTS[:3], columns_of(outputs, pieces, None)))
    assert documents == list(parsers("kmcnn").parse_many(TEXTS[:3]))
    with pytest.raises(ZhparseError, match=r"cannot do the tasks \['dep'\]"):
        columns_of(outputs, pieces, {"dep", "con"})


def test_a_request_sent_before_the_first_answer_outlasts_a_crash(address, full_parsers):
    port, second_arrived, texts = free_port(), threading.Event(), TEXTS[:2]

    def answer_only_the_first(request, context):
        if texts[0].encode() in request:
            assert second_arrived.wait(60)
            return forward(address, request)
        ended = threading.Event()
        context.add_callback(ended.set)
        second_arrived.set()
        ended.wait(60)
        return b""

    with Client(f"127.0.0.1:{port}", batch_size=1) as client:
        stream = client.parse_many(texts)
        with relay(port, answer_only_the_first):
            first = next(stream)
        time.sleep(6)  # past the last of gRPC's retries
        with relay(port, lambda request, _: forward(address, request)):
            assert_same_documents([first, *stream], full_parsers().parse_many(texts))


def test_a_server_that_never_answered_is_not_waited_for():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        client = Client(f"127.0.0.1:{unanswered.getsockname()[1]}")
        with client, pytest.raises(ServerError, match=r"UNAVAILABLE.*gRPC port"):
            client.parse("好")


def test_errors_say_what_to_do(address):
    for options, message in [
        ({"model": "other"}, "NOT_FOUND.*name and version"),
        ({"version": 7}, "NOT_FOUND"),
        ({"timeout": 1e-6}, "DEADLINE_EXCEEDED"),
        ({"batch_size": 300}, "max_batch_size"),
    ]:
        with Client(address, **options) as client, pytest.raises(ServerError, match=message):
            list(client.parse_many(["好"] * 300))
    with Client(address) as client, pytest.raises(ZhparseError, match="too long"):
        client.parse("长" * 501, one_sentence=True)


def test_the_command_line_uses_the_server(address, full_parsers, capsys):
    main(["parse", "--server", address, "--text", TEXTS[0], "--format", "json"])
    document = Document.from_dict(json.loads(capsys.readouterr().out))
    assert_same_documents([document], [full_parsers().parse(TEXTS[0])])
