"""Every private TensorFlow name that the package uses.

Each is imported only when it is needed, so that one which moves breaks nothing else. With none of
them, a parser still runs its live graph.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Grappler logs a warning for a device with no speed.
_ANY_CPU = {"type": "CPU", "num_cores": 1, "frequency": 1000, "bandwidth": 32_000_000}


def eager_context() -> Any:
    """None if there is none yet. It imports nothing, so it is safe straight after a fork."""
    module = sys.modules.get("tensorflow.python.eager.context")
    return getattr(module, "context_safe", lambda: None)()


def has_run_eagerly() -> bool:
    return getattr(eager_context(), "_initialized", False)


@contextmanager
def without_op_callbacks() -> Iterator[None]:
    """A program's debugging aids, such as `enable_check_numerics`, would add their ops to a graph
    that is traced. This one holds infinities by design, and other processes may share it."""
    thread = eager_context()
    callbacks = list(getattr(thread, "op_callbacks", ()))
    for callback in callbacks:
        thread.remove_op_callback(callback)
    try:
        yield
    finally:
        for callback in callbacks:
            thread.add_op_callback(callback)


def can_freeze() -> bool:
    """Whether `uses_onednn`, `optimised` and `session_callable` have what they need."""
    import tensorflow as tf

    try:
        from tensorflow.core.protobuf.config_pb2 import CallableOptions  # noqa: F401
        from tensorflow.core.protobuf.device_properties_pb2 import NamedDevice  # noqa: F401
        from tensorflow.python.grappler.cluster import Cluster  # noqa: F401
        from tensorflow.python.grappler.tf_optimizer import OptimizeGraph  # noqa: F401

        uses_onednn()
    except ImportError:
        return False
    return hasattr(tf.compat.v1.Session, "_make_callable_from_options")


def uses_onednn() -> bool:
    from tensorflow.python.util._pywrap_util_port import IsMklEnabled

    return IsMklEnabled()


def optimised(meta_graph: Any, config: Any, cpu: str) -> Any:
    """The GraphDef that Grappler makes for the device named `cpu`."""
    from tensorflow.core.protobuf.device_properties_pb2 import NamedDevice
    from tensorflow.python.grappler.cluster import Cluster
    from tensorflow.python.grappler.tf_optimizer import OptimizeGraph

    cluster = Cluster(devices=[NamedDevice(name=cpu, properties=_ANY_CPU)])
    return OptimizeGraph(config, meta_graph, cluster=cluster)


def session_callable(session: Any, feed: Sequence[str], fetch: Sequence[str], serial: bool) -> Any:
    """It skips the checks that `Session.run` makes at each call. If `serial`, ops run on the
    caller's thread."""
    from tensorflow.core.protobuf.config_pb2 import CallableOptions

    options = CallableOptions(feed=feed, fetch=fetch)
    options.run_options.inter_op_thread_pool = -1 if serial else 0
    return session._make_callable_from_options(options)


def op_definition(name: str) -> Any:
    from tensorflow.python.framework import op_def_registry

    return op_def_registry.get(name)


@contextmanager
def edited_saved_model(folder: Path) -> Iterator[Any]:
    """A SavedModel's GraphDef, which is then written back with a new fingerprint."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
    from tensorflow.python.saved_model.fingerprinting_utils import write_fingerprint

    path = folder / "saved_model.pb"
    saved = SavedModel.FromString(path.read_bytes())
    yield saved.meta_graphs[0].graph_def
    path.write_bytes(saved.SerializeToString(deterministic=True))
    write_fingerprint(str(folder))
