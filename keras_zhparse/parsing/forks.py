"""TensorFlow's threads do not survive a fork, so a child that used it would wait for ever."""

import ctypes
import os
import threading
import weakref
from pathlib import Path
from typing import Any

from keras_zhparse.errors import ZhparseError
from keras_zhparse.tensorflow_internals import eager_context, has_run_eagerly

_TASKS = Path("/proc/self/task")
_holders: weakref.WeakSet[Any] = weakref.WeakSet()


class _Process:
    has_session = False
    lost_its_threads = False


def note_session(holder: object) -> None:
    _Process.has_session = True
    _holders.add(holder)


def refuse_if_forked() -> None:
    if _Process.lost_its_threads:
        raise ZhparseError(
            "this process was forked after TensorFlow ran, and TensorFlow would hang in it. Start "
            'workers with multiprocessing.get_context("spawn"), or load the parser only after the '
            "fork (in gunicorn, leave out --preload)."
        )


def _tensorflow_ran() -> bool:
    return _Process.has_session or has_run_eagerly()


def _after_fork() -> None:
    _Process.lost_its_threads = _tensorflow_ran()
    if _Process.has_session:
        # Freeing these would wait for their threads, so the child could never exit.
        for holder in (*_holders, eager_context()):
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(holder))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
# A fork before this import shows in that Python's threads are the only ones.
if _tensorflow_ran() and _TASKS.is_dir():
    _Process.lost_its_threads = len(list(_TASKS.iterdir())) <= threading.active_count()
