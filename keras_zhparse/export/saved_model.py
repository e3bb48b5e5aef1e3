"""A model, with its settings, as a SavedModel."""

from pathlib import Path

import keras
import tensorflow as tf

from keras_zhparse.export.signatures import TEXT, signatures
from keras_zhparse.export.versions import add_version
from keras_zhparse.export.warmup import write_warmup_requests
from keras_zhparse.export.weights import Weights
from keras_zhparse.models.inference import prefers
from keras_zhparse.models.labels import TREEBANK
from keras_zhparse.models.network import Network
from keras_zhparse.models.request import checked_request, offered_tasks
from keras_zhparse.text.dictionary import FORCE, UserDictionary


def export(
    network: Network,
    out: Path,
    user_dict: Path | None = None,
    *,
    words: str = TREEBANK,
    confidence: bool = False,
    dict_mode: str = FORCE,
) -> Path:
    """Write the next version's folder under `out`. The options are those of `load`."""
    settings, labels = network.settings, network.labels
    request = checked_request(settings, labels, offered_tasks(settings, labels), words, confidence)
    prefer = prefers(settings, dict_mode)
    dictionary = UserDictionary(user_dict, labels.tag_names, prefer) if user_dict else None

    def write(folder: Path) -> None:
        archive, weights = keras.export.ExportArchive(), Weights()
        functions = signatures(network, request, dictionary, weights)
        for name, function in functions.items():
            archive.add_endpoint(name, tf.function(function, [TEXT], autograph=False))
        archive.add_variable_collection("variables", weights.variables)
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        archive.write_out(str(folder), options, verbose=False)
        write_warmup_requests(folder, functions)

    return add_version(out, write)
