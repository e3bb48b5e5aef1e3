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

from keras_zhparse import ZhparseError
from keras_zhparse.cli import main
from keras_zhparse.client import Client, ServerError
from tests import tiny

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
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return f"127.0.0.1:{port}"
        assert process.poll() is None
        time.sleep(0.2)
    raise TimeoutError("the server did not start")


@pytest.fixture(scope="module")
def address(exports):
    port = free_port()
    with serving(exports("joint"), port) as process:
        yield wait_for(port, process)


def test_the_three_methods_equal_the_local_parser(address, parsers):
    local = parsers("joint")
    texts = [*(case["text"] for case in tiny.CASES), "\n".join(TEXTS * 10)]
    with Client(address, version=1) as client:
        assert list(client.parse_many(texts)) == list(local.parse_many(texts))
        assert client.parse("好。走", one_sentence=True) == local.parse("好。走", one_sentence=True)
        assert client.parse_words(["我们在", "a", "b"]) == local.parse_words(["我们在", "a", "b"])


def test_sixteen_clients_each_get_their_own_answers(address, parsers):
    def work(number):
        with Client(address, batch_size=3) as client:
            return list(client.parse_many(TEXTS[number::16]))

    expected = list(parsers("joint").parse_many(TEXTS))
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(work, range(16))) == [expected[n::16] for n in range(16)]


def test_a_tls_server_that_dies_and_returns_loses_nothing(exports, parsers, tmp_path):
    authority, port = trustme.CA(), free_port()
    issued = authority.issue_cert("127.0.0.1")
    key, chain = (p.bytes().decode() for p in (issued.private_key_pem, issued.cert_chain_pems[0]))
    (tmp_path / "ssl").write_text(f"server_key: {json.dumps(key)} server_cert: {json.dumps(chain)}")
    flag = f"--ssl_config_file={tmp_path / 'ssl'}"
    tls = grpc.ssl_channel_credentials(authority.cert_pem.bytes())
    with serving(exports("joint"), port, flag) as process:
        client = Client(wait_for(port, process), tls=tls, batch_size=4, timeout=120)
        stream = client.parse_many(TEXTS)
        documents = list(islice(stream, 10))
    with serving(exports("joint"), port, flag), client:
        documents += stream
    assert documents == list(parsers("joint").parse_many(TEXTS))


@contextmanager
def relay(port, answer):
    """A server whose Predict is `answer`, from bytes to bytes."""
    server = grpc.server(ThreadPoolExecutor(2))
    methods = {"Predict": grpc.unary_unary_rpc_method_handler(answer)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, methods)])
    server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    try:
        yield
    finally:
        server.stop(0).wait()


def test_a_request_sent_before_the_first_answer_outlasts_a_crash(address, parsers):
    port, second_arrived, texts = free_port(), threading.Event(), TEXTS[:2]

    def forward(request, context):
        with grpc.insecure_channel(address) as channel:
            return channel.unary_unary(f"/{SERVICE}/Predict")(request)

    def answer_only_the_first(request, context):
        if texts[0].encode() in request:
            assert second_arrived.wait(60)
            return forward(request, context)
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
        with relay(port, forward):
            assert [first, *stream] == list(parsers("joint").parse_many(texts))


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


def test_the_command_line_uses_the_server(address, parsers, capsys):
    main(["parse", "--server", address, "--text", TEXTS[0], "--format", "json"])
    assert json.loads(capsys.readouterr().out) == parsers("joint").parse(TEXTS[0]).to_dict()
