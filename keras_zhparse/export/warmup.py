"""Requests that the server replays before it takes traffic, so that few users wait for set-up.

A server prepares each signature apart, even those that call one function, and that is most of its
start. So only the likeliest are replayed, and any other is prepared by its first request.
"""

from pathlib import Path

import tensorflow as tf

# What a request that names no signature gets, and what the client calls to parse and to cut.
_WARMED = ("serving_default", "document", "words")
_ROWS = ["我们 明天 去 图书馆 。", "这 是 2031 年 的 新 车站 ， 欢迎 参观 ！"]
# Field numbers in TF-Serving's protos, which an export should not need installed.
_PREDICT_LOG, _REQUEST, _MODEL_SPEC, _INPUTS, _SIGNATURE_NAME, _KEY, _VALUE = 6, 1, 1, 2, 3, 1, 2


def write_warmup_requests(folder: Path) -> None:
    path = folder / "assets.extra" / "tf_serving_warmup_requests"
    path.parent.mkdir()
    tensor = tf.make_tensor_proto(_ROWS).SerializeToString()
    inputs = _field(_INPUTS, _field(_KEY, b"text") + _field(_VALUE, tensor))
    with tf.io.TFRecordWriter(str(path)) as writer:
        for name in _WARMED:
            request = _field(_MODEL_SPEC, _field(_SIGNATURE_NAME, name.encode())) + inputs
            writer.write(_field(_PREDICT_LOG, _field(_REQUEST, request)))


def _field(number: int, payload: bytes) -> bytes:
    """A length-delimited protobuf field."""
    header, size = bytearray([number << 3 | 2]), len(payload)
    while size > 0x7F:
        header.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*header, size]) + payload
