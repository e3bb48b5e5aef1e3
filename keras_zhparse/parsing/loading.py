"""From the arguments of `load` to a graph, by way of the cache."""

import gc
import hashlib
import os
import platform
from contextlib import suppress
from functools import cache as memoised
from pathlib import Path
from typing import NamedTuple

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.request import Options
from keras_zhparse.models.storage import digest, load_network, model_files, model_folder
from keras_zhparse.parsing import cache, forks
from keras_zhparse.parsing.graphs import Graph, LiveGraph
from keras_zhparse.parsing.native_logs import look_for_gpus_quietly
from keras_zhparse.tensorflow_internals import can_freeze, uses_onednn

_PACKAGE = Path(__file__).parents[1]


class Recipe(NamedTuple):
    """How a parser was loaded, in terms that hold in another process."""

    model: str | None  # a shipped model's name, or else an absolute path
    bert: str | None
    options: Options


def anchored(name: str | os.PathLike[str] | None) -> str | None:
    if name is None:
        return None
    return os.fspath(Path(name).absolute() if Path(name).is_dir() else name)


def open_graph(recipe: Recipe) -> Graph:
    forks.refuse_if_forked()
    folder = model_folder(recipe.model)
    if (contents := _digest_of_model(folder)) is not None:
        look_for_gpus_quietly()
    # With no digest, `load_network` says what is amiss.
    if recipe.bert or contents is None or _is_accelerated() or not can_freeze():
        return LiveGraph(load_network(folder, recipe.bert), recipe.options)
    from keras_zhparse.parsing.session import FrozenGraph, keep_threads_apart

    keep_threads_apart()
    key = hashlib.sha256(ascii((contents, recipe.options, _software())).encode()).hexdigest()
    if (frozen := cache.read(key)) is None:
        network = load_network(folder)
        if network.encoder.is_large:
            return LiveGraph(network, recipe.options)  # a copy would cost more than it gains
        from keras_zhparse.parsing.freezing import freeze

        frozen = freeze(network, recipe.options)
        del network
        gc.collect()  # the network and its traced graphs are all cycles
        if _digest_of_model(folder) == contents:  # training may have replaced it
            cache.write(key, frozen)
    return FrozenGraph(frozen, contents)


def words_graph(graph: Graph, recipe: Recipe) -> Graph:
    """The cheapest graph that gives the words of `graph`."""
    options = recipe.options.for_words()
    if graph.traits.tasks == options.tasks:
        return graph
    if isinstance(graph, LiveGraph):
        return LiveGraph(graph.network, options)
    # Since the first graph was loaded, its model may have been moved, or trained again.
    with suppress(ZhparseError):
        other = open_graph(recipe._replace(options=options))
        if other.contents == graph.contents:
            return other
    return graph


def _is_accelerated() -> bool:
    """A frozen graph is for float32 on the CPU."""
    import tensorflow as tf

    rewrites = tf.config.optimizer.get_experimental_options()
    mixed = any(on for name, on in rewrites.items() if name.startswith("auto_mixed_precision"))
    return mixed or bool(tf.config.get_visible_devices("GPU"))


def _digest_of_model(folder: Path) -> list[str] | None:
    try:
        return list(map(digest, model_files(folder)))
    except OSError:
        return None


def _software() -> tuple[object, ...]:
    """All but the model and the options that a frozen graph depends on."""
    import keras
    import numpy
    import regex
    import tensorflow
    import tensorflow_text

    versions = [each.__version__ for each in (keras, numpy, regex, tensorflow, tensorflow_text)]
    precision = keras.config.floatx(), keras.config.dtype_policy().name
    return _digest_of_package(), versions, precision, uses_onednn(), platform.machine()


@memoised
def _digest_of_package() -> list[str]:
    return [digest(path) for kind in ("*.py", "*.txt") for path in sorted(_PACKAGE.rglob(kind))]
