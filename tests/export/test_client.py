import json
import shutil
import socket
import subprocess
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

import grpc
import pytest
import tensorflow as tf
import trustme

from keras_zhparse import Document, ZhparseError, ZhparseWarning
from keras_zhparse.cli import main
from keras_zhparse.client import Client, ServerError
from keras_zhparse.parsing.answers import columns_of
from keras_zhparse.parsing.assembly import assemble
from keras_zhparse.parsing.pieces import Piece, requests_for
from keras_zhparse.text.limits import PADDING_ALLOWANCE, REQUEST_LIMIT, ROW_LIMIT
from tests import tiny
from tests.export import stand_in
from tests.export.support import assert_same_documents, shipped_flags

pytestmark = pytest.mark.filterwarnings("ignore::keras_zhparse.ZhparseWarning")
TEXTS = [each.text for each in tiny.sentences()]
SERVICE = "tensorflow.serving.PredictionService"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(folder, port, *more):
    """The real server if there is one, and otherwise the stand-in. Gives its address."""
    flags = [*shipped_flags(folder.parent, port), *more]
    if real := shutil.which("tensorflow_model_server"):
        with subprocess.Popen([real, *flags]) as process:
            try:
                yield wait_for(port, process)
            finally:
                process.kill()
    else:
        with stand_in.running(flags) as (address, _):
            yield address


@pytest.fixture
def stood_in(full_export, tmp_path):
    """The stand-in's address and Service, for a test that watches or changes it."""
    (tmp_path / "1").symlink_to(full_export)
    with stand_in.running(shipped_flags(tmp_path)) as started:
        yield started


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
    with serving(full_export, free_port(), "--grpc_max_threads=8") as address:
        yield address


def assert_same_methods(client, local):
    texts = [*(case["text"] for case in tiny.CASES), "\n".join(TEXTS * 10)]
    expected = list(local.parse_many(texts))
    assert_same_documents(client.parse_many(texts), expected)
    assert list(client.cut_many(texts[-3:])) == [[w.text for w in d.words] for d in expected[-3:]]
    found, expected = (
        [
            each.parse("好。走", one_sentence=True),
            each.parse_words(["我们在", "a", "b"]),
            each.parse(""),
        ]
        for each in (client, local)
    )
    assert_same_documents(found, expected)


@pytest.mark.parametrize(
    "tasks", [None, "words", *["tags", "ner", "dep", "con,ner"] * tiny.ALL_PRESETS]
)
def test_the_three_methods_equal_the_local_parser(tasks, address, full_parsers):
    with Client(address, version=1, tasks=tasks) as client:
        assert_same_methods(client, full_parsers(tasks) if tasks else full_parsers())


@pytest.mark.parametrize(
    "tasks, signature, given",
    [
        ("tags", "tags", {"tags"}),
        ("ner", "entities", {"entities"}),
        ("dep", "dependencies_document", {"tags", "heads"}),
        ("con,ner", "document", {"tags", "trees", "entities"}),
    ],
)
def test_tasks_take_the_cheapest_signature_and_keep_only_their_own(
    tasks, signature, given, stood_in, full_parsers
):
    def parts(document):
        return {
            "tags": [(word.upos, word.xpos) for word in document.words if word.upos],
            "heads": [(w.head, w.deprel) for w in document.words if w.head is not None],
            "trees": [each.brackets for each in document.sentences if each.brackets],
            "entities": [(each.label, each.start, each.end) for each in document.entities or ()],
        }

    (address, service), text = stood_in, "\n".join(TEXTS)
    whole = parts(full_parsers().parse(text))
    assert all(whole.values())
    with Client(address, tasks=tasks) as client:
        found = parts(client.parse(text))
    assert found == {name: values if name in given else [] for name, values in whole.items()}
    assert service.calls == ["metadata", signature]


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
    with serving(full_export, port, flag) as address:
        client = Client(address, tls=tls, batch_size=4, timeout=120)
        stream = client.parse_many(TEXTS)
        documents = list(islice(stream, 10))
    with serving(full_export, port, flag), client:
        documents += stream
    assert_same_documents(documents, full_parsers().parse_many(TEXTS))


@contextmanager
def relay(port, address, answer, threads=2):
    """A server whose Predict is `answer`, from bytes to bytes, with the metadata of `address`."""
    server = grpc.server(ThreadPoolExecutor(threads), maximum_concurrent_rpcs=threads)
    methods = {
        "Predict": grpc.unary_unary_rpc_method_handler(answer),
        "GetModelMetadata": grpc.unary_unary_rpc_method_handler(
            lambda request, _: forward(address, request, "GetModelMetadata")
        ),
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, methods)])
    server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    try:
        yield
    finally:
        server.stop(0).wait()


def forward(address, request, method="Predict"):
    with grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)]) as channel:
        return channel.unary_unary(f"/{SERVICE}/{method}")(request)


def test_a_server_with_no_free_thread_is_asked_again_until_the_timeout(address, full_parsers):
    port, taken, freed = free_port(), threading.Event(), threading.Event()

    def hold(request, context):
        taken.set()
        assert freed.wait(60)
        return forward(address, request)

    def parse(timeout):
        with Client(f"127.0.0.1:{port}", timeout=timeout) as client:
            return client.parse(TEXTS[0])

    with relay(port, address, hold, threads=1), ThreadPoolExecutor(2) as pool:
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


def test_an_export_of_the_first_release_must_be_made_again(stood_in):
    address, service = stood_in
    first = ("serving_default", "document", "segmented", "dependencies", "encode")
    service.signatures = {name: service.signatures[name] for name in first}
    with Client(address) as client, pytest.raises(ServerError, match="Export again"):
        client.parse("好")


def test_an_export_that_gives_no_flag_for_a_cut_is_still_read(stood_in, full_parsers):
    address, service = stood_in
    run = service.runners["document"]
    service.runners["document"] = lambda rows: {
        name: values for name, values in run(rows).items() if name != "cut_at_limit"
    }
    with Client(address) as client:
        assert_same_documents(client.parse_many(TEXTS), full_parsers().parse_many(TEXTS))


def test_a_failed_precondition_is_no_reason_to_take_a_dearer_signature(stood_in):
    address, service = stood_in

    def fail(rows):
        raise tf.errors.FailedPreconditionError(None, None, "different shapes")

    run, service.runners["words"] = service.runners["words"], fail
    with Client(address, tasks="words") as client:
        with pytest.raises(ServerError, match="FAILED_PRECONDITION: different shapes"):
            client.parse("好")
        service.runners["words"] = run
        assert client.parse("好").words and client.parse("好").words
    assert service.calls == ["metadata", "words", "metadata", "words", "words"]


def test_the_client_follows_the_signatures_of_each_new_version(stood_in, full_export, tmp_path):
    address, service = stood_in
    with Client(address, tasks="tags") as client:
        expected = client.parse(TEXTS[0])
        for version in ("2", "3"):
            (tmp_path / version).symlink_to(full_export)
            service.poll()
            if version == "2":
                del service.signatures["tags"]
            for _ in range(2):
                assert_same_documents([client.parse(TEXTS[0])], [expected])
    asked = [name for name in service.calls if name != "metadata"]
    assert asked == ["tags", "tags", *["dependencies_document"] * 3, "tags"]


@tiny.slowest
def test_blank_heads_are_absent_and_an_error_when_asked_for(exports, parsers):
    outputs = stand_in.unoptimised(exports("kmcnn")).run("document", TEXTS[:3])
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
        with relay(port, address, answer_only_the_first):
            first = next(stream)
        time.sleep(6)  # past the last of gRPC's retries
        with relay(port, address, lambda request, _: forward(address, request)):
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
    ]:
        with Client(address, **options) as client, pytest.raises(ServerError, match=message):
            client.parse("好")
    for text, one_sentence in [("长" * 501, True), ("长" * (ROW_LIMIT + 1), False)]:
        with Client(address) as client, pytest.raises(ZhparseError, match="too long"):
            client.parse(text, one_sentence=one_sentence)


def test_a_proxy_that_takes_localhost_is_explained_and_the_remedy_works(address, monkeypatch):
    for name in ("grpc_proxy", "no_grpc_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        with Client(address) as client, pytest.raises(ServerError, match="no_proxy"):
            client.parse("好")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with Client(address) as client:
            assert client.parse("好").words


def test_a_sentence_that_is_cut_warns_as_it_does_locally(address, full_parsers):
    with Client(address) as client:
        for parser in (client, full_parsers()):
            with pytest.warns(ZhparseWarning, match="over 500 characters was cut"):
                assert len(parser.parse("好。" + "长" * 501).sentences) == 3
            with warnings.catch_warnings(action="error", category=ZhparseWarning):
                parser.parse("好。" + "长" * 500)


@pytest.mark.parametrize("most_rows", [1, 64, 10**6])
def test_requests_hold_all_the_text_and_stay_within_any_exports_limits(most_rows):
    texts = ["", "好。\n" * 9000, *["好"] * 300, "长" * ROW_LIMIT, *[""] * 11_000, "长" * 700]
    rebuilt = [""] * len(texts)
    for request in requests_for(texts, "text", most_rows):
        sizes = [max(len(piece.text), 1) for piece in request]
        assert 0 < len(sizes) <= most_rows and sum(sizes) <= ROW_LIMIT
        assert len(sizes) * max(sizes) <= PADDING_ALLOWANCE * ROW_LIMIT
        for row, start, text in request:
            assert start == len(rebuilt[row])
            rebuilt[row] += text
    assert rebuilt == texts


def test_a_text_of_more_than_a_request_is_parsed_whole(address, full_parsers):
    text = "\n".join(TEXTS * (REQUEST_LIMIT // len("".join(TEXTS)) + 1))
    with Client(address, tasks="words") as client:
        assert_same_documents([client.parse(text)], [full_parsers("words").parse(text)])


def test_the_command_line_uses_the_server(address, full_parsers, capsys):
    main(["parse", "--server", address, "--text", TEXTS[0], "--format", "json"])
    document = Document.from_dict(json.loads(capsys.readouterr().out))
    assert_same_documents([document], [full_parsers().parse(TEXTS[0])])
