"""What one client can do to another: each harm that batching brings, and none as shipped."""

import time
from contextlib import ExitStack

import grpc
import numpy as np
import pytest
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

from keras_zhparse.text.limits import REQUEST_LIMIT, ROW_LIMIT
from tests.export import stand_in
from tests.export.support import shipped_flags

ORDINARY = ["我们明天去图书馆。"] * 64
LONGEST = "好，" * (ROW_LIMIT // 2)
pytestmark = pytest.mark.parametrize("batching", [False, True], ids=["as shipped", "batching"])


@pytest.fixture
def serve(batching, full_export, tmp_path):
    """Gives a function that sends rows, and the Service. A batch waits until it has `size` rows."""

    def start(size):
        (tmp_path / "1").symlink_to(full_export)
        flags, file = shipped_flags(tmp_path), tmp_path / "batching"
        if batching:
            file.write_text(
                f"max_batch_size {{value: {size}}} batch_timeout_micros {{value: {10**8}}}"
            )
            flags += ["--enable_batching=true", f"--batching_parameters_file={file}"]
        address, service = stack.enter_context(stand_in.running(flags))
        channel = grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)])
        stub = prediction_service_pb2_grpc.PredictionServiceStub(stack.enter_context(channel))

        def send(rows):
            request = predict_pb2.PredictRequest()
            request.model_spec.name, request.model_spec.signature_name = "zhparse", "words"
            request.inputs["text"].CopyFrom(tf.make_tensor_proto(np.array(rows, object), tf.string))
            return stub.Predict.future(request, 120)

        return send, service

    with ExitStack() as stack:
        yield start


def test_a_long_row_and_the_size_of_anothers_answer(serve, batching):
    send, _ = serve(len(ORDINARY) + 1)
    ordinary, long = send(ORDINARY), send([LONGEST])
    width = ordinary.result().outputs["words"].tensor_shape.dim[1].size
    assert (width > len(ORDINARY[0])) == batching
    assert long.code() == grpc.StatusCode.OK


def test_a_column_of_rows_and_anothers_success(serve, batching):
    send, _ = serve(len(ORDINARY) + 1)
    answers = send(ORDINARY), send([["好"]])
    expected = grpc.StatusCode.FAILED_PRECONDITION if batching else grpc.StatusCode.OK
    assert [each.code() for each in answers] == [expected] * 2


def test_a_request_with_no_rows_and_the_next_version(serve, batching, full_export, tmp_path):
    send, service = serve(1)
    empty = send([])
    while not (service.running or empty.done()):
        time.sleep(0.01)
    (tmp_path / "2").symlink_to(full_export)
    assert service.poll(timeout=0.5 if batching else 60) != batching
    assert send(["好"]).result().model_spec.version.value == (1 if batching else 2)
    assert empty.code() == grpc.StatusCode.OK


def test_too_much_work_and_anothers_success(serve, batching):
    heavy = [LONGEST] * (REQUEST_LIMIT // ROW_LIMIT + 1)
    send, _ = serve(len(ORDINARY) + len(heavy))
    ordinary, refused = send(ORDINARY), send(heavy)
    assert refused.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert "send fewer rows" in refused.details()
    assert (ordinary.code() != grpc.StatusCode.OK) == batching
