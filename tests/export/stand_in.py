"""A loopback stand-in for tensorflow_model_server, with its flags.

It serves the official protos from a Session, and merges and splits concurrent requests by the
server's batching rules. It never imports keras_zhparse.
"""

import argparse
import queue
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the text ops)
from google.protobuf import text_format
from tensorflow.core.protobuf import config_pb2
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2, prediction_service_pb2_grpc

from tests.export.flag_files import BatchingParameters, SSLConfig


class Servable:
    def __init__(self, folder, optimise=True):
        """Optimising takes seconds for each signature, which most tests can spare."""
        config = config_pb2.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = not optimise
        self.session = tf.compat.v1.Session(graph=tf.Graph(), config=config)
        self.meta = tf.compat.v1.saved_model.load(self.session, ["serve"], str(folder))
        self.callables = {}

    def run(self, name, rows):
        """Through a callable, which like the server does not check the shape that it is fed."""
        signature = self.meta.signature_def[name]
        keys = sorted(signature.outputs)
        if name not in self.callables:
            options = config_pb2.CallableOptions(
                feed=[signature.inputs["text"].name],
                fetch=[signature.outputs[key].name for key in keys],
            )
            self.callables[name] = self.session._make_callable_from_options(options)
        return dict(zip(keys, self.callables[name](np.array(rows, object)), strict=True))


class Batcher:
    """One queue for one signature. A request is never divided, and one failure fails all."""

    def __init__(self, run, parameters):
        self.run, self.most = run, parameters.max_batch_size.value
        self.patience = parameters.batch_timeout_micros.value / 1e6
        self.waiting = queue.Queue()
        threading.Thread(target=self.work, daemon=True).start()

    def work(self):
        batch = []
        while True:
            try:
                task = self.waiting.get(timeout=self.patience if batch else None)
            except queue.Empty:
                task = None
            if task is None or sum(len(rows) for rows, _ in [*batch, task]) > self.most:
                self.answer(batch)
                batch = []
            batch += [task] if task else []

    def answer(self, batch):
        try:
            merged = np.concatenate([rows for rows, _ in batch])
            outputs = self.run(merged)
            assert all(len(values) == len(merged) for values in outputs.values())
        except Exception as error:
            for _, future in batch:
                future.set_exception(error)
            return
        start = 0
        for rows, future in batch:
            future.set_result({k: v[start : start + len(rows)] for k, v in outputs.items()})
            start += len(rows)


class Service(prediction_service_pb2_grpc.PredictionServiceServicer):
    def __init__(self, name, base_path, parameters):
        self.name = name
        self.version = max(int(path.name) for path in base_path.iterdir() if path.name.isdigit())
        servable = Servable(base_path / str(self.version), optimise=False)
        self.batchers = {
            key: Batcher(lambda rows, key=key: servable.run(key, rows), parameters)
            for key in servable.meta.signature_def
        }

    def Predict(self, request, context):
        spec = request.model_spec
        if spec.name != self.name or spec.version.value not in (0, self.version):
            context.abort(grpc.StatusCode.NOT_FOUND, "Servable not found for request")
        batcher = self.batchers.get(spec.signature_name or "serving_default")
        if batcher is None:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "Serving signature key not found.")
        rows, future = tf.make_ndarray(request.inputs["text"]), Future()
        if len(rows) > batcher.most:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "larger than maximum batch size")
        batcher.waiting.put((rows, future))
        outputs = {key: tf.make_tensor_proto(values) for key, values in future.result().items()}
        return predict_pb2.PredictResponse(outputs=outputs)


def warmup_requests(folder):
    records = tf.data.TFRecordDataset(str(folder / "assets.extra/tf_serving_warmup_requests"))
    logs = (prediction_log_pb2.PredictionLog.FromString(each.numpy()) for each in records)
    return [log.predict_log.request for log in logs]


def main():
    parser = argparse.ArgumentParser()
    for flag in ("port", "model_name", "enable_batching"):
        parser.add_argument(f"--{flag}")
    for flag in ("model_base_path", "batching_parameters_file", "ssl_config_file"):
        parser.add_argument(f"--{flag}", type=Path)
    parser.add_argument("--grpc_max_threads", type=int, default=64)
    flags = parser.parse_args()
    parameters = BatchingParameters()
    text_format.Parse(flags.batching_parameters_file.read_text(), parameters)
    threads = flags.grpc_max_threads  # a request past them gets RESOURCE_EXHAUSTED
    server = grpc.server(ThreadPoolExecutor(threads), maximum_concurrent_rpcs=threads)
    service = Service(flags.model_name, flags.model_base_path, parameters)
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(service, server)
    address = f"127.0.0.1:{flags.port}"
    if flags.ssl_config_file:
        ssl = text_format.Parse(flags.ssl_config_file.read_text(), SSLConfig())
        pair = (ssl.server_key.encode(), ssl.server_cert.encode())
        server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
    else:
        server.add_insecure_port(address)
    server.start()
    server.wait_for_termination()


if __name__ == "__main__":
    main()
