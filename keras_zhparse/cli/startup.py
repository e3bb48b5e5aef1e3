"""Starting TensorFlow for a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

_STANDARD_ERROR = 2
_FEW_CORES = 2


def start_tensorflow(onednn: bool = False) -> None:
    """Import it without its chatter, unless TF_CPP_MIN_LOG_LEVEL=0 asks for that."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    # oneDNN's ops keep buffers for each shape that they meet, which doubles a parser's memory.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", str(int(onednn)))
    if (os.cpu_count() or 1) <= _FEW_CORES:
        # These models' ops are small: running two at once beats sharing each between cores.
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    quiet = os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "0"
    with _native_logs_dropped() if quiet else nullcontext():
        import tensorflow as tf
    if quiet:
        tf.get_logger().setLevel("ERROR")


@contextmanager
def _native_logs_dropped() -> Iterator[None]:
    """Its libraries log while they load, before they read any setting."""
    kept, nowhere = os.dup(_STANDARD_ERROR), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STANDARD_ERROR)
    try:
        yield
    finally:
        os.dup2(kept, _STANDARD_ERROR)
        os.close(kept)
        os.close(nowhere)
