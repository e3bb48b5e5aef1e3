"""Running a frozen graph in a session whose settings are its own, and not the process's."""

import os
import threading
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401 (it registers the spanning tree's op)

from keras_zhparse.parsing import forks
from keras_zhparse.parsing.cache import Frozen
from keras_zhparse.tasks.task import Columns
from keras_zhparse.tensorflow_internals import session_callable

_FEW_CORES = 2
# So little text runs on the caller's thread, one op after another: scheduling would cost more.
_FEW_BYTES = 500
# So does this much, if other calls keep the other cores busy: its tensors then stay in one cache.
# That takes a second session, whose memory only words alone repay.
_BYTES_FOR_ONE_CORE = 200_000
SERIAL_EXECUTOR = "SINGLE_THREADED_EXECUTOR"
_OWN_POOLS = "TF_OVERRIDE_GLOBAL_THREADPOOL"
_ALIGNMENT = 64
_starting = threading.Lock()


class FrozenGraph:
    def __init__(self, frozen: Frozen, contents: list[str] | None) -> None:
        self.traits, self.contents = frozen.traits, contents
        self._columns = list(frozen.fetches)
        self._weights = [aligned(weight) for weight in frozen.weights]
        self._graph = tf.Graph()
        with self._graph.as_default():
            tf.import_graph_def(tf.compat.v1.GraphDef.FromString(frozen.graph), name="")
        self._ends = frozen.feeds, list(frozen.fetches.values())
        self._calls: dict[bool, Any] = {}
        self._preparing = threading.Lock()
        self._running: set[int] = set()  # threads
        forks.note_session(self)

    def run(self, rows: np.ndarray, *inputs: np.ndarray) -> Columns:
        fills_cores = len(self._running) + 1 >= (os.cpu_count() or 1) and not _threads_are_limited()
        only_words = self.traits.tasks == ("words",)
        most_bytes = _BYTES_FOR_ONE_CORE if fills_cores and only_words else _FEW_BYTES
        try:
            self._running.add(threading.get_ident())
            call = self._callable(serial=sum(map(len, rows)) <= most_bytes)
            return dict(zip(self._columns, call(rows, *inputs, *self._weights), strict=True))
        finally:
            self._running.discard(threading.get_ident())

    def _callable(self, serial: bool) -> Any:
        with self._preparing:
            if serial not in self._calls:
                session = _new_session(self._graph, serial)
                self._calls[serial] = session_callable(session, *self._ends, serial)
            return self._calls[serial]


def aligned(array: np.ndarray) -> np.ndarray:
    """TensorFlow copies any other array each time that it is fed."""
    if array.flags.c_contiguous and array.ctypes.data % _ALIGNMENT == 0:
        return array
    space = np.empty(array.nbytes + _ALIGNMENT, np.uint8)
    start = -space.ctypes.data % _ALIGNMENT
    copy = space[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@cache
def keep_threads_apart() -> None:
    """Call this before anything runs TensorFlow.

    A process's first device sizes the pool that all later ones share, unless this variable is set
    as it is made. So the parser gets the threads that suit it, and the program those it asks for.
    """
    with _starting:
        unset = _OWN_POOLS not in os.environ
        os.environ.setdefault(_OWN_POOLS, "1")
        try:
            with _new_session(tf.Graph()) as session:
                forks.note_session(session)
        finally:
            if unset:
                del os.environ[_OWN_POOLS]


def _threads_are_limited() -> bool:
    """Only the session's own pool keeps to a limit."""
    given = tf.config.threading.get_inter_op_parallelism_threads()
    return bool(given) or "TF_NUM_INTEROP_THREADS" in os.environ


def _new_session(graph: tf.Graph, serial: bool = False) -> Any:
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0})
    config.experimental.executor_type = SERIAL_EXECUTOR if serial else ""
    config.graph_options.rewrite_options.disable_meta_optimizer = True  # `freeze` has run it
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    # A limit that the program has set holds for the parser too. Zero leaves it to TensorFlow.
    between = tf.config.threading.get_inter_op_parallelism_threads()
    config.session_inter_op_thread_pool.add(num_threads=between, global_name=f"zhparse{between}")
    within = tf.config.threading.get_intra_op_parallelism_threads()
    if (os.cpu_count() or 1) <= _FEW_CORES and "TF_NUM_INTRAOP_THREADS" not in os.environ:
        # These models' ops are small: running two at once beats sharing each between cores.
        within = within or 1
    config.intra_op_parallelism_threads = within
    return tf.compat.v1.Session(graph=graph, config=config)
