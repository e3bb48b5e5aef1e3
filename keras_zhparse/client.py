"""Parsing on a TF-Serving server, over gRPC."""

import json
import random
import re
import time
from collections.abc import Iterable, Iterator
from typing import Self

from keras_zhparse.document import Document, Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.parsing.answers import Outputs, Piece, columns_of
from keras_zhparse.parsing.assembly import assemble
from keras_zhparse.parsing.base import BaseParser, Form
from keras_zhparse.parsing.signature_names import ALL_TASKS, FAMILIES
from keras_zhparse.text.limits import ROW_LIMIT

try:
    import grpc
    from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc
except ImportError as error:
    raise ZhparseError('the client needs the serving extra: pip install ".[serving]"') from error

__all__ = ["Client", "ServerError"]

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{"service": "tensorflow.serving.PredictionService"}],
            "retryPolicy": {
                "maxAttempts": 5,
                "initialBackoff": "0.2s",
                "maxBackoff": "2s",
                "backoffMultiplier": 2,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        }
    ],
}
_CHANNEL_OPTIONS = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.max_receive_message_length", -1),
]
_REMEDIES = {
    grpc.StatusCode.UNAVAILABLE: "Check that it runs, its gRPC port, and whether it uses TLS.",
    grpc.StatusCode.DEADLINE_EXCEEDED: "Check that it runs, or raise the timeout.",
    grpc.StatusCode.NOT_FOUND: "Check the model's name and version.",
    grpc.StatusCode.INVALID_ARGUMENT: "Check that `zhparse export` made the model, and that "
    "batch_size is within the server's max_batch_size.",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "It stayed too busy until the timeout: lower in_flight, "
    "or raise its --grpc_max_threads.",
}
# TF-Serving refuses an unknown signature with the first; other servers of its protocol differ.
_NO_SUCH_SIGNATURE = {
    grpc.StatusCode.FAILED_PRECONDITION,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.UNKNOWN,
}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0  # seconds
_CHANCE = random.Random()  # apart from the sequence that a program may have seeded


class ServerError(ZhparseError):
    """The server could not be reached, or refused a request."""


class Client(BaseParser):
    """The local parser's methods, answered by a server.

    `timeout` is each request's deadline in seconds, retries included. `tls` is True for the
    system's authorities, or any `grpc.ChannelCredentials`. `version` pins the model's version.
    """

    _batch_characters = 4_000

    def __init__(
        self,
        address: str,
        model: str = "zhparse",
        *,
        version: int | None = None,
        tasks: Iterable[str] | None = None,
        timeout: float = 60.0,
        tls: "bool | grpc.ChannelCredentials" = False,
        batch_size: int = 64,
        in_flight: int = 4,
    ) -> None:
        chosen = tasks.split(",") if isinstance(tasks, str) else tasks or ()
        self._tasks = frozenset(map(str.strip, chosen)) or None
        if unknown := sorted((self._tasks or ALL_TASKS) - ALL_TASKS):
            raise ZhparseError(
                f"unknown tasks {unknown}; choose among {', '.join(sorted(ALL_TASKS))}"
            )
        if min(batch_size, in_flight) < 1:
            raise ZhparseError("batch_size and in_flight are 1 or more")
        self._address, self._model, self._version, self._timeout = address, model, version, timeout
        self._batch_texts, self._batches_in_flight = batch_size, in_flight
        if tls:
            credentials = grpc.ssl_channel_credentials() if tls is True else tls
            self._channel = grpc.secure_channel(address, credentials, _CHANNEL_OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        self._stub = prediction_service_pb2_grpc.PredictionServiceStub(self._channel)
        self._has_answered = False
        self._lacking: set[str] = set()  # signatures

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _parse_batch(self, texts: list[str], form: Form) -> list[Document]:
        pieces = [
            Piece(row, start, piece)
            for row, text in enumerate(texts)
            for start, piece in (_pieces(text) if form == "text" else [(0, text)])
        ]
        sentences: list[list[Sentence]] = [[] for _ in texts]
        for first in range(0, len(pieces), self._batch_texts):
            sent = pieces[first : first + self._batch_texts]
            outputs = self._answer([piece.text for piece in sent], form)
            documents = assemble(texts, columns_of(outputs, sent, self._tasks))
            for own, document in zip(sentences, documents, strict=True):
                own += document.sentences
        return [Document(text, tuple(own)) for text, own in zip(texts, sentences, strict=True)]

    def _answer(self, rows: list[str], form: Form) -> Outputs:
        """From the cheapest signature that does the tasks. Older exports lack the cheap ones."""
        tasks = self._tasks or ALL_TASKS
        able = [family.names[form] for family in FAMILIES if tasks <= family.tasks]
        untried, refused = [name for name in able if name not in self._lacking], set()
        while True:
            signature = untried.pop(0)
            try:
                outputs = self._predict(signature, rows)
            except grpc.RpcError as error:
                if not untried or error.code() not in _NO_SUCH_SIGNATURE:
                    raise ServerError(
                        f"the server at {self._address}, model {self._model}: {error.code().name}: "
                        f"{error.details()}. {_REMEDIES.get(error.code(), '')}"
                    ) from None
                refused.add(signature)
            else:
                self._lacking |= refused
                return outputs

    def _predict(self, signature: str, rows: list[str]) -> Outputs:
        import tensorflow as tf  # already loaded by the protos

        request = predict_pb2.PredictRequest()
        request.model_spec.name, request.model_spec.signature_name = self._model, signature
        if self._version is not None:
            request.model_spec.version.value = self._version
        request.inputs["text"].CopyFrom(tf.make_tensor_proto([row.encode() for row in rows]))
        response = self._send(request)
        self._has_answered = True
        return {name: tf.make_ndarray(tensor) for name, tensor in response.outputs.items()}

    def _send(self, request: predict_pb2.PredictRequest) -> predict_pb2.PredictResponse:
        """gRPC's own policy stops at five attempts, which a busy server can outlast."""
        deadline, longest = time.monotonic() + self._timeout, _FIRST_PAUSE
        while True:
            try:
                left = deadline - time.monotonic()
                return self._stub.Predict(request, left, wait_for_ready=self._has_answered)
            except grpc.RpcError as error:
                # Chance keeps the clients that were refused together from returning together.
                pause = _CHANCE.uniform(longest / 2, longest)
                if not self._may_pass(error) or time.monotonic() + 2 * pause > deadline:
                    raise
            time.sleep(pause)
            longest = min(2 * longest, _LONGEST_PAUSE)

    def _may_pass(self, error: grpc.RpcError) -> bool:
        """A server that is busy, or has answered, is worth waiting for; a wrong address is not."""
        if error.code() == grpc.StatusCode.UNAVAILABLE:
            return self._has_answered
        return error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Whole lines, as many as fit a row. A line break ends a sentence, so no result changes."""
    start = stop = 0
    for line in re.finditer(r"[^\r\n]*(?:[\r\n]|\Z)", text):
        if line.end() - start > ROW_LIMIT and stop > start:
            yield start, text[start:stop]
            start = stop
        stop = line.end()
    yield start, text[start:]
