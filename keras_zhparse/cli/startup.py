"""Starting TensorFlow for a command."""

import os


def start_tensorflow() -> None:
    """Import it without its chatter, unless the user asks for that by TF_CPP_MIN_LOG_LEVEL."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
