"""Starting TensorFlow for a command."""

import os
from contextlib import nullcontext

from keras_zhparse.parsing.native_logs import native_logs_dropped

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
    # Its libraries log while they load, before they read any setting.
    with native_logs_dropped() if quiet else nullcontext():
        import tensorflow as tf
    if quiet:
        tf.get_logger().setLevel("ERROR")
