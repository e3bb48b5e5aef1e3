"""Parsing on a TF-Serving server, over gRPC."""

import json
import random
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

from keras_zhparse.document import Document, Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.parsing.answers import Outputs, columns_of
from keras_zhparse.parsing.assembly import assemble, word_lists
from keras_zhparse.parsing.base import BaseParser, Form
from keras_zhparse.parsing.pieces import requests_for
from keras_zhparse.parsing.signature_names import ALL_TASKS, FAMILIES, IN_EVERY_EXPORT
from keras_zhparse.tasks import WORDS, task_names, with_needs

try:
    import grpc
    from tensorflow_serving.apis import (
        get_model_metadata_pb2,
        predict_pb2,
        prediction_service_pb2_grpc,
    )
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
_PROXY = (
    "gRPC sends even localhost through the proxy in https_proxy, http_proxy or grpc_proxy, "
    "unless no_proxy lists the host."
)
_REMEDIES = {
    grpc.StatusCode.UNAVAILABLE: "Check that it runs, its gRPC port, and whether it uses TLS. "
    + _PROXY,
    grpc.StatusCode.DEADLINE_EXCEEDED: "Check that it runs, or raise the timeout. " + _PROXY,
    grpc.StatusCode.NOT_FOUND: "Check the model's name and version.",
    grpc.StatusCode.INVALID_ARGUMENT: "Check that `zhparse export` made the model, and that the "
    "server's batching is off.",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "It stayed too busy until the timeout: lower in_flight, "
    "or raise its --grpc_max_threads.",
}
_WORDS = frozenset({WORDS.name})
_SIGNATURES = "signature_def"  # the one field of a model's metadata
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0  # seconds
_CHANCE = random.Random()  # apart from the sequence that a program may have seeded


class ServerError(ZhparseError):
    """The server could not be reached, or refused a request."""


class _Served(NamedTuple):
    version: int
    signatures: frozenset[str]


class Client(BaseParser):
    """The local parser's methods, answered by a server.

    `timeout` is each request's deadline in seconds, retries included. `tls` is True for the
    system's authorities, or any `grpc.ChannelCredentials`. `version` pins the model's version.
    """

    _batch_characters = 4_000
    _batches_waiting = 0  # it would still be sent after a failure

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
        self._tasks = frozenset(task_names(tasks or ())) or None
        with_needs(self._tasks or ())  # refuses an unknown one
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
        self._served: _Served | None = None

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _parse_batch(self, texts: list[str], form: Form) -> list[Document]:
        sentences: list[list[Sentence]] = [[] for _ in texts]
        for sent in requests_for(texts, form, self._batch_texts):
            outputs = self._answer([piece.text for piece in sent], form, self._tasks)
            documents = assemble(texts, columns_of(outputs, sent, self._tasks))
            for own, document in zip(sentences, documents, strict=True):
                own += document.sentences
        return [Document(text, tuple(own)) for text, own in zip(texts, sentences, strict=True)]

    def _cut_batch(self, texts: list[str]) -> list[list[str]]:
        words: list[list[str]] = [[] for _ in texts]
        for sent in requests_for(texts, "text", self._batch_texts):
            outputs = self._answer([piece.text for piece in sent], "text", _WORDS)
            found = word_lists(texts, columns_of(outputs, sent, _WORDS))
            for own, more in zip(words, found, strict=True):
                own += more
        return words

    def _answer(self, rows: list[str], form: Form, tasks: frozenset[str] | None) -> Outputs:
        deadline = time.monotonic() + self._timeout
        try:
            signature = self._signature(form, tasks, deadline)
            try:
                return self._predict(signature, rows, deadline)
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.FAILED_PRECONDITION:
                    raise
                # A new version may lack the signature, but the code has other causes too.
                self._served = None
                if (other := self._signature(form, tasks, deadline)) == signature:
                    raise
                return self._predict(other, rows, deadline)
        except grpc.RpcError as error:
            remedy = _REMEDIES.get(error.code(), "")
            raise self._error(f"{error.code().name}: {error.details()}. {remedy}") from None

    def _signature(self, form: Form, tasks: frozenset[str] | None, deadline: float) -> str:
        """The cheapest that the export has and that does the tasks."""
        served = self._served or self._ask_what_is_served(deadline)
        if not served.signatures >= IN_EVERY_EXPORT:
            raise self._error(
                f"its version {served.version} is too old for this client, or no export of "
                "keras_zhparse. Export again with `zhparse export`."
            )
        self._served, tasks = served, tasks or ALL_TASKS
        able = [family.names[form] for family in FAMILIES if tasks <= family.tasks]
        return next(name for name in able if name in served.signatures)

    def _ask_what_is_served(self, deadline: float) -> _Served:
        request = get_model_metadata_pb2.GetModelMetadataRequest(metadata_field=[_SIGNATURES])
        response = self._send(self._stub.GetModelMetadata, request, deadline)
        found = get_model_metadata_pb2.SignatureDefMap()
        response.metadata[_SIGNATURES].Unpack(found)
        return _Served(response.model_spec.version.value, frozenset(found.signature_def))

    def _predict(self, signature: str, rows: list[str], deadline: float) -> Outputs:
        import tensorflow as tf  # already loaded by the protos

        request = predict_pb2.PredictRequest()
        request.model_spec.signature_name = signature
        request.inputs["text"].CopyFrom(tf.make_tensor_proto([row.encode() for row in rows]))
        response = self._send(self._stub.Predict, request, deadline)
        if (served := self._served) and served.version != response.model_spec.version.value:
            self._served = None
        return {name: tf.make_ndarray(tensor) for name, tensor in response.outputs.items()}

    def _send(self, method: Callable[..., Any], request: Any, deadline: float) -> Any:
        """gRPC's own policy stops at five attempts, which a busy server can outlast."""
        request.model_spec.name, longest = self._model, _FIRST_PAUSE
        if self._version is not None:
            request.model_spec.version.value = self._version
        while True:
            try:
                left = deadline - time.monotonic()
                response = method(request, left, wait_for_ready=self._has_answered)
            except grpc.RpcError as error:
                # Chance keeps the clients that were refused together from returning together.
                pause = _CHANCE.uniform(longest / 2, longest)
                if not self._may_pass(error) or time.monotonic() + 2 * pause > deadline:
                    raise
            else:
                self._has_answered = True
                return response
            time.sleep(pause)
            longest = min(2 * longest, _LONGEST_PAUSE)

    def _error(self, problem: str) -> ServerError:
        return ServerError(f"the server at {self._address}, model {self._model}: {problem}")

    def _may_pass(self, error: grpc.RpcError) -> bool:
        """A server that is busy, or has answered, is worth waiting for; a wrong address is not."""
        if error.code() == grpc.StatusCode.UNAVAILABLE:
            return self._has_answered
        return error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
