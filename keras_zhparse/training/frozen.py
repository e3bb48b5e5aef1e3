"""The output of an encoder's frozen layers, computed once for a whole run."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from keras_zhparse.models.inference import encode_characters
from keras_zhparse.models.network import Network

_TEXTS_AT_ONCE = 500


def frozen_outputs(network: Network, texts: Sequence[str]) -> np.ndarray:
    """float16 [N, width], for every character but spacing, in order."""
    encoder = network.encoder

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def encode(text: tf.Tensor) -> tf.Tensor:
        width = encoder.cached_width
        _, vectors = encode_characters(text, lambda batch: encoder.frozen(batch.characters), width)
        return tf.cast(vectors, tf.float16)

    starts = tqdm(range(0, len(texts), _TEXTS_AT_ONCE), "frozen layers", leave=False, disable=None)
    return np.concatenate([encode(texts[at : at + _TEXTS_AT_ONCE]).numpy() for at in starts])
