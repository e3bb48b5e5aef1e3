"""A model, with its settings, as a SavedModel."""

from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from keras_zhparse.errors import ZhparseError
from keras_zhparse.export.finishing import finish_graph
from keras_zhparse.export.signatures import TEXT, Sizes, signatures
from keras_zhparse.export.versions import add_version
from keras_zhparse.export.warmup import write_warmup_requests
from keras_zhparse.export.weights import Weights
from keras_zhparse.models.network import Network
from keras_zhparse.models.request import Options, offered_tasks
from keras_zhparse.text.dictionary import UserDictionary
from keras_zhparse.text.limits import LEAST_REQUEST_LIMIT, REQUEST_LIMIT, SENTENCE_LIMIT

# The charts of a larger batch could outgrow their int32 indices.
_MOST_CHARACTERS = 1_000_000


def export(
    network: Network,
    out: Path,
    user_dict: Path | None = None,
    *,
    request_characters: int | None = None,
    batch_characters: int | None = None,
    **options: Any,
) -> Path:
    """Write the next version's folder under `out`. The other options are `load`'s."""
    settings, labels = network.settings, network.labels
    request = Options(offered_tasks(settings, labels), **options).checked(settings, labels)
    sizes = _sizes(network, request_characters, batch_characters)
    dictionary = UserDictionary(user_dict, labels) if user_dict else None

    def write(folder: Path) -> None:
        archive, weights = keras.export.ExportArchive(), Weights()
        functions = signatures(network, request, dictionary, weights, sizes)
        for name, function in functions.items():
            archive.add_endpoint(name, tf.function(function, [TEXT], autograph=False))
        archive.add_variable_collection("variables", weights.variables)
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        archive.write_out(str(folder), options, verbose=False)
        finish_graph(folder)
        write_warmup_requests(folder)

    return add_version(out, write)


def _sizes(network: Network, request: int | None, batch: int | None) -> Sizes:
    given = (("request", request, LEAST_REQUEST_LIMIT), ("batch", batch, SENTENCE_LIMIT))
    for name, size, least in given:
        if size is not None and not least <= size <= _MOST_CHARACTERS:
            raise ZhparseError(f"--{name}-characters must be from {least} to {_MOST_CHARACTERS}")
    is_quick = network.encoder.is_quick and network.heads[0].is_quick
    return Sizes(request or (REQUEST_LIMIT if is_quick else LEAST_REQUEST_LIMIT), batch)
