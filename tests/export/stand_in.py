"""A loopback stand-in for tensorflow_model_server, with its flags.

It serves the official protos from a Session. With batching on, it merges requests as TF-Serving
2.20 does, faults included. It never imports keras_zhparse.
"""

import argparse
import queue
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import grpc
import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the text ops)
from google.protobuf import text_format
from tensorflow.core.protobuf import config_pb2
from tensorflow_serving.apis import (
    get_model_metadata_pb2,
    predict_pb2,
    prediction_log_pb2,
    prediction_service_pb2_grpc,
)

from tests.export.flag_files import BatchingParameters, SSLConfig

_CODES = {code.value[0]: code for code in grpc.StatusCode}


class Servable:
    def __init__(self, folder, optimise=True):
        """Optimising takes seconds for each signature, which most tests can spare."""
        config = config_pb2.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = not optimise
        self.session = tf.compat.v1.Session(graph=tf.Graph(), config=config)
        self.meta = tf.compat.v1.saved_model.load(self.session, ["serve"], str(folder))
        self.callables, self.preparing = {}, threading.Lock()

    def run(self, name, rows):
        """Through a callable, which like the server does not check the shape that it is fed."""
        signature = self.meta.signature_def[name]
        keys = sorted(signature.outputs)
        with self.preparing:
            if name not in self.callables:
                options = config_pb2.CallableOptions(
                    feed=[signature.inputs["text"].name],
                    fetch=[signature.outputs[key].name for key in keys],
                )
                self.callables[name] = self.session._make_callable_from_options(options)
        return dict(zip(keys, self.callables[name](np.array(rows, object)), strict=True))


unoptimised = cache(lambda folder: Servable(folder, optimise=False))


class Batcher:
    """One queue for one signature. A request is never divided, and one failure fails all."""

    def __init__(self, run, parameters):
        self.run, self.most = run, parameters.max_batch_size.value
        self.patience = parameters.batch_timeout_micros.value / 1e6
        self.waiting = queue.Queue()
        threading.Thread(target=self.work, daemon=True).start()

    def __call__(self, rows):
        if len(rows) > self.most:
            raise tf.errors.InvalidArgumentError(None, None, "larger than maximum batch size")
        self.waiting.put((rows, future := Future()))
        return future.result()

    def work(self):
        batch = []
        while True:
            size = sum(len(rows) for rows, _ in batch)
            try:
                # A batch with no rows counts as empty, so its time never runs out.
                wait = 0 if size == self.most else self.patience if size else None
                task = self.waiting.get(timeout=wait)
            except queue.Empty:
                task = None
            if task is None or size + len(task[0]) > self.most:
                self.answer(batch)
                batch = []
            batch += [task] if task else []

    def answer(self, batch):
        try:
            if len({rows.shape[1:] for rows, _ in batch}) > 1:
                message = "Tensors from different tasks have different shapes"
                raise tf.errors.FailedPreconditionError(None, None, message)
            outputs = self.run(np.concatenate([rows for rows, _ in batch]))
        except tf.errors.OpError as error:
            for _, future in batch:
                future.set_exception(error)
            return
        start = 0
        for rows, future in batch:
            future.set_result({k: v[start : start + len(rows)] for k, v in outputs.items()})
            start += len(rows)


class Service(prediction_service_pb2_grpc.PredictionServiceServicer):
    """Serves the newest version that `poll` has seen. `calls` lists what was asked of it."""

    def __init__(self, name, base_path, batching):
        self.name, self.base_path, self.batching = name, base_path, batching
        self.calls, self.running, self.changed = [], 0, threading.Condition()
        self.poll()

    def poll(self, timeout=None):
        """Whether the newest version is up: it waits for every request that is running."""
        with self.changed:
            if not self.changed.wait_for(lambda: not self.running, timeout):
                return False
            self.version = max(int(p.name) for p in self.base_path.iterdir() if p.name.isdigit())
            servable = unoptimised((self.base_path / str(self.version)).resolve())
            self.signatures = dict(servable.meta.signature_def)
            self.runners = {key: partial(servable.run, key) for key in self.signatures}
            if self.batching:
                self.runners = {k: Batcher(run, self.batching) for k, run in self.runners.items()}
            return True

    @contextmanager
    def handle(self, spec, response, context):
        if spec.name != self.name or spec.version.value not in (0, self.version):
            context.abort(grpc.StatusCode.NOT_FOUND, "Servable not found for request")
        response.model_spec.name, response.model_spec.version.value = self.name, self.version
        with self.changed:
            self.running += 1
        try:
            yield
        except tf.errors.OpError as error:
            context.abort(_CODES[error.error_code], error.message)
        finally:
            with self.changed:
                self.running -= 1
                self.changed.notify_all()

    def GetModelMetadata(self, request, context):
        self.calls.append("metadata")
        if request.metadata_field != ["signature_def"]:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "Metadata field is not supported")
        response = get_model_metadata_pb2.GetModelMetadataResponse()
        with self.handle(request.model_spec, response, context):
            signatures = get_model_metadata_pb2.SignatureDefMap(signature_def=self.signatures)
            response.metadata["signature_def"].Pack(signatures)
        return response

    def Predict(self, request, context):
        name = request.model_spec.signature_name or "serving_default"
        self.calls.append(name)
        response = predict_pb2.PredictResponse()
        with self.handle(request.model_spec, response, context):
            if name not in self.signatures:
                message = f'Serving signature key "{name}" not found.'
                context.abort(grpc.StatusCode.FAILED_PRECONDITION, message)
            for key, values in self.runners[name](tf.make_ndarray(request.inputs["text"])).items():
                response.outputs[key].CopyFrom(tf.make_tensor_proto(values))
        return response


def warmup_requests(folder):
    records = tf.data.TFRecordDataset(str(folder / "assets.extra/tf_serving_warmup_requests"))
    logs = (prediction_log_pb2.PredictionLog.FromString(each.numpy()) for each in records)
    return [log.predict_log.request for log in logs]


@contextmanager
def running(arguments):
    """Gives the address and the Service. It ignores the flags that it has no use for."""
    parser = argparse.ArgumentParser()
    for flag in ("port", "model_name", "enable_batching"):
        parser.add_argument(f"--{flag}")
    for flag in ("model_base_path", "batching_parameters_file", "ssl_config_file"):
        parser.add_argument(f"--{flag}", type=Path)
    parser.add_argument("--grpc_max_threads", type=int, default=64)
    flags, _ = parser.parse_known_args(arguments)
    batching = flags.enable_batching == "true" and text_format.Parse(
        flags.batching_parameters_file.read_text(), BatchingParameters()
    )
    threads = flags.grpc_max_threads  # a request past them gets RESOURCE_EXHAUSTED
    server = grpc.server(ThreadPoolExecutor(threads), maximum_concurrent_rpcs=threads)
    service = Service(flags.model_name, flags.model_base_path, batching)
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(service, server)
    address = f"127.0.0.1:{flags.port}"
    if flags.ssl_config_file:
        ssl = text_format.Parse(flags.ssl_config_file.read_text(), SSLConfig())
        pair = (ssl.server_key.encode(), ssl.server_cert.encode())
        port = server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
    else:
        port = server.add_insecure_port(address)
    server.start()
    try:
        yield f"127.0.0.1:{port}", service
    finally:
        server.stop(0).wait()
