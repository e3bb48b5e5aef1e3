"""A pretrained BERT, read one token to a character, whose lower layers never change."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import BertConfig
from keras_zhparse.models.contracts import Batch
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.tensors import time_dropout
from keras_zhparse.text.lexicon import Lexicon
from keras_zhparse.text.limits import SENTENCE_LIMIT

try:
    import keras_hub
except ImportError as error:
    raise ZhparseError(
        f'BERT models need the bert extra: pip install ".[bert]" ({error})'
    ) from None

# Folding leaves these marks in forms that BERT seldom or never saw in Chinese text.
_FAMILIAR_FORMS = dict(zip(",:;!?()“”‘’—…", "，：；！？（）「」『』－⋯", strict=True))
_MARKERS = ("[UNK]", "[CLS]", "[SEP]")
_SIZES = ("vocabulary_size", "num_heads", "hidden_dim", "intermediate_dim", "max_sequence_length")


@dataclass(frozen=True)
class BertShape:
    """All that rebuilding the encoder needs, so that a saved model opens with no network."""

    sizes: dict[str, int]
    tokens: list[str]


def fetch_pretrained(config: BertConfig) -> tuple[BertShape, Any]:
    """The shape and the KerasHub backbone of a BERT in Hugging Face's format."""
    import huggingface_hub

    try:
        folder = Path(config.source)
        if not folder.is_dir():
            wanted = ["config.json", "vocab.txt", "model.safetensors"]
            folder = Path(huggingface_hub.snapshot_download(config.source, allow_patterns=wanted))
        backbone = keras_hub.models.BertBackbone.from_preset(str(folder))
    except Exception as error:  # the hub's client and KerasHub share no narrower class
        raise ZhparseError(
            f"cannot load the BERT {config.source}: {error}\n"
            "Give --bert a folder with config.json, vocab.txt and model.safetensors."
        ) from None
    if backbone.num_layers < config.frozen_layers + config.tuned_layers:
        raise ZhparseError(
            f"{config.source} has {backbone.num_layers} layers; "
            "lower bert.frozen_layers or bert.tuned_layers with --config"
        )
    if backbone.max_sequence_length < SENTENCE_LIMIT + 2:
        raise ZhparseError(f"{config.source} must have {SENTENCE_LIMIT + 2} positions or more")
    sizes = {name: getattr(backbone, name) for name in (*_SIZES, "num_segments")}
    return BertShape(sizes, list(read_lines(folder / "vocab.txt"))), backbone


class BertEncoder(keras.layers.Layer):
    def __init__(self, config: BertConfig, shape: BertShape) -> None:
        super().__init__()
        self.width = config.width
        self.frozen_layers = config.frozen_layers
        self.backbone = keras_hub.models.BertBackbone(
            num_layers=config.frozen_layers + config.tuned_layers, **shape.sizes
        )
        tuned = self.backbone.transformer_layers[config.frozen_layers :]
        for layer in self.backbone.layers:
            layer.trainable = layer in tuned
        self.cached_width = 2 * shape.sizes["hidden_dim"]
        self.project = Affine(self.cached_width, config.width)
        self.dropout = time_dropout(config.dropout)
        self._index_tokens(shape.tokens)
        self.built = True

    def _index_tokens(self, tokens: list[str]) -> None:
        ids = {token: number for number, token in enumerate(tokens)}
        unknown, self._first_marker, self._last_marker = (ids[marker] for marker in _MARKERS)
        alone = {token: number for token, number in ids.items() if len(token) == 1}
        alone |= {mark: ids[form] for mark, form in _FAMILIAR_FORMS.items() if form in ids}
        self._characters = Lexicon(list(alone))
        self._alone = np.array([unknown, *alone.values()], np.int32)
        self._continuing = np.array(
            [unknown, *(ids.get(f"##{token}", number) for token, number in alone.items())], np.int32
        )
        self._alphanumeric = np.array([False, *(t.isascii() and t.isalnum() for t in alone)])

    def take_weights(self, pretrained: Any) -> None:
        for layer in self.backbone.layers:
            if layer.weights:
                layer.set_weights(pretrained.get_layer(layer.name).get_weights())

    def frozen(self, characters: tf.Tensor) -> tf.Tensor:
        """[B, n] -> [B, n, cached_width]: the mean of the top frozen layer and those two and
        four under it, beside the top one alone. Training computes this once for each sentence."""
        known = self._characters.substring_ids(characters)[:, :, 0]
        alphanumeric = tf.gather(self._alphanumeric, known)
        continues = alphanumeric & tf.pad(alphanumeric, [[0, 0], [1, 0]])[:, :-1]
        ids = tf.where(continues, tf.gather(self._continuing, known), tf.gather(self._alone, known))
        ids = tf.pad(ids, [[0, 0], [1, 1]], constant_values=self._first_marker)
        mask = tf.pad(characters > 0, [[0, 0], [2, 0]], constant_values=True)
        is_last = mask & ~tf.pad(mask, [[0, 0], [0, 1]])[:, 1:]
        ids = tf.where(is_last, self._last_marker, ids)

        bert = self.backbone
        states = bert.token_embedding(ids)
        states += bert.position_embedding(states) + bert.segment_embedding(tf.zeros_like(ids))
        outputs = [bert.embeddings_layer_norm(states)]
        for layer in bert.transformer_layers[: self.frozen_layers]:
            outputs.append(layer(outputs[-1], padding_mask=mask, training=False))
        mixed = outputs[:0:-2][:3]
        return tf.concat([tf.add_n(mixed) / len(mixed), outputs[-1]], -1)[:, 1:-1]

    def encode(
        self, batch: Batch, substrings: Substrings, training: bool, cached: tf.Tensor | None = None
    ) -> tf.Tensor:
        frozen = self.frozen(batch.characters) if cached is None else cached
        mixed, top = tf.split(frozen, 2, axis=-1)
        for layer in self.backbone.transformer_layers[self.frozen_layers :]:
            top = layer(top, padding_mask=batch.mask, training=training)
        vectors = self.project(self.dropout(tf.concat([mixed, top], -1), training=training))
        return self.dropout(tf.nn.relu(vectors), training=training)
