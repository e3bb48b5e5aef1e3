"""The dropout that the encoder and the classifier have in common."""

import keras

from keras_zhparse.models.config import NgramConfig, TransitionConfig
from keras_zhparse.models.tensors import time_dropout


def make_dropout(config: NgramConfig | TransitionConfig) -> keras.layers.Dropout:
    return (time_dropout if config.shared_dropout else keras.layers.Dropout)(config.dropout)
