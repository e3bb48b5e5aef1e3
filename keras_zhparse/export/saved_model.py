"""Numbered version folders, each of which appears whole."""

from pathlib import Path

import keras
import tensorflow as tf

from keras_zhparse.export.signatures import signatures
from keras_zhparse.export.warmup import write_warmup_requests
from keras_zhparse.files import replacing
from keras_zhparse.models.network import Network
from keras_zhparse.text.dictionary import UserDictionary


def export(network: Network, out: Path, user_dict: Path | None = None) -> Path:
    dictionary = UserDictionary(user_dict, network.labels.tag_names) if user_dict else None
    out.mkdir(parents=True, exist_ok=True)
    # Unlike a bare tf.Module, this tracks Keras's variables so that a Session finds them.
    archive = keras.export.ExportArchive()
    archive.track(network)
    functions = signatures(network, dictionary)
    text = [tf.TensorSpec([None], tf.string, name="text")]
    for name, function in functions.items():
        archive.add_endpoint(name, tf.function(function, text, autograph=False))
    versions = [int(path.name) for path in out.iterdir() if path.name.isdecimal()]
    folder = out / str(max(versions, default=0) + 1)
    with replacing(folder) as scratch:
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        archive.write_out(str(scratch), options, verbose=False)
        write_warmup_requests(scratch, functions)
    return folder
