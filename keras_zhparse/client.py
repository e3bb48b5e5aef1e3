"""Parsing on a TF-Serving server, over gRPC."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.parsing.assembly import assemble
from keras_zhparse.parsing.base import BaseParser, Form
from keras_zhparse.results.columns import Columns
from keras_zhparse.text.limits import ROW_LIMIT, SENTENCE_LIMIT, TOO_LONG

try:
    import grpc
    from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc
except ImportError as error:
    raise ZhparseError('the client needs the serving extra: pip install ".[serving]"') from error

__all__ = ["Client", "ServerError"]

_SIGNATURES = {"text": "document", "sentence": "serving_default", "segmented": "segmented"}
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
}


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
        self._tasks = set(tasks.split(",") if isinstance(tasks, str) else tasks or ("dep", "con"))
        if not self._tasks <= {"dep", "con"} or min(batch_size, in_flight) < 1:
            raise ZhparseError("tasks are dep and con; batch_size and in_flight are 1 or more")
        self._address, self._model, self._version, self._timeout = address, model, version, timeout
        self._batch_texts, self._batches_in_flight = batch_size, in_flight
        if tls:
            credentials = grpc.ssl_channel_credentials() if tls is True else tls
            self._channel = grpc.secure_channel(address, credentials, _CHANNEL_OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        self._stub = prediction_service_pb2_grpc.PredictionServiceStub(self._channel)
        self._has_answered = False

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _parse_batch(self, texts: list[str], form: Form) -> list[Document]:
        skips_phrases = form == "sentence" and "con" not in self._tasks
        signature = "dependencies" if skips_phrases else _SIGNATURES[form]
        pieces = [
            (row, start, piece)
            for row, text in enumerate(texts)
            for start, piece in (_pieces(text) if form == "text" else [(0, text)])
        ]
        columns = Columns(*([] for _ in Columns._fields))
        for first in range(0, len(pieces), self._batch_texts):
            request = pieces[first : first + self._batch_texts]
            outputs = self._predict(signature, [piece for *_, piece in request])
            for index, (row, start, piece) in enumerate(request):
                own = {name: values[index] for name, values in outputs.items()}
                if own["status"] == TOO_LONG:
                    raise ZhparseError(
                        f"too long for the server: {piece[:20]!r}… has {len(piece)} characters. "
                        f"It takes {SENTENCE_LIMIT} in a sentence and {ROW_LIMIT} in a line."
                    )
                self._append(columns, own, row, start)
        return assemble(texts, columns)

    def _append(self, columns: Columns, own: dict[str, np.ndarray], row: int, start: int) -> None:
        count = int(own["num_words"])
        own |= {"starts": own["starts"] + start, "ends": own["ends"] + start}
        if "dep" not in self._tasks or (own["heads"][:1] < 0).all():
            own |= {"heads": np.full(count, None), "deprels": np.full(count, b"", object)}
        for name in ("starts", "ends", "upos", "xpos", "heads", "deprels"):
            getattr(columns, name).extend(own[name][:count].tolist())
        sizes = np.bincount(own.get("sentence_ids", np.zeros(count, int))[:count]).tolist()
        trees = bytes(own["tree"]) if "con" in self._tasks else b""
        columns.sentence_sizes.extend(sizes)
        columns.sentence_rows.extend([row] * len(sizes))
        columns.trees.extend(trees.split(b"\n") if trees else [b""] * len(sizes))

    def _predict(self, signature: str, rows: list[str]) -> dict[str, np.ndarray]:
        import tensorflow as tf  # already loaded by the protos

        request = predict_pb2.PredictRequest()
        request.model_spec.name, request.model_spec.signature_name = self._model, signature
        if self._version is not None:
            request.model_spec.version.value = self._version
        request.inputs["text"].CopyFrom(tf.make_tensor_proto([row.encode() for row in rows]))
        try:
            response = self._send(request)
        except grpc.RpcError as error:
            raise ServerError(
                f"the server at {self._address}, model {self._model}: {error.code().name}: "
                f"{error.details()}. {_REMEDIES.get(error.code(), '')}"
            ) from None
        self._has_answered = True
        return {name: tf.make_ndarray(tensor) for name, tensor in response.outputs.items()}

    def _send(self, request: predict_pb2.PredictRequest) -> predict_pb2.PredictResponse:
        """A server that has answered is worth waiting for; a wrong address is not."""
        deadline = time.monotonic() + self._timeout
        if not self._has_answered:
            try:
                return self._stub.Predict(request, self._timeout)
            except grpc.RpcError as error:
                # It may have answered another request while this one was in flight.
                if not (self._has_answered and error.code() == grpc.StatusCode.UNAVAILABLE):
                    raise
        return self._stub.Predict(request, deadline - time.monotonic(), wait_for_ready=True)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Whole lines, as many as fit a row. A line break ends a sentence, so no result changes."""
    start = stop = 0
    for line in re.finditer(r"[^\r\n]*(?:[\r\n]|\Z)", text):
        if line.end() - start > ROW_LIMIT and stop > start:
            yield start, text[start:stop]
            start = stop
        stop = line.end()
    yield start, text[start:]
