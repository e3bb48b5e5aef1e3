"""What TensorFlow's libraries write straight to standard error."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

_STANDARD_ERROR = 2


@cache
def look_for_gpus_quietly() -> None:
    """TensorFlow logs an error when it first finds no CUDA driver, though nothing is wrong.
    Where there is a driver, whatever it says may matter."""
    import tensorflow as tf

    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        with suppress(OSError), native_logs_dropped():  # a daemon may have no standard error
            tf.config.list_physical_devices()


@contextmanager
def native_logs_dropped() -> Iterator[None]:
    kept, nowhere = os.dup(_STANDARD_ERROR), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STANDARD_ERROR)
    try:
        yield
    finally:
        os.dup2(kept, _STANDARD_ERROR)
        os.close(kept)
        os.close(nowhere)
