"""A pretrained BERT that is stored with the model. Its upper layers may be tuned in full."""

from dataclasses import dataclass

import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import BertConfig
from keras_zhparse.models.contracts import Batch, Features
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.joint.bert_files import BertFiles, needing_the_extra
from keras_zhparse.models.joint.bert_tokens import BertTokens
from keras_zhparse.models.tensors import time_dropout

with needing_the_extra():
    import keras_hub

_EMBEDDINGS = [
    f"embeddings.{name}_embeddings.weight" for name in ("word", "position", "token_type")
]
# In the order of a KerasHub layer's weights.
_SUBLAYERS = [f"attention.self.{name}" for name in ("query", "key", "value")]
_SUBLAYERS += ["attention.output.dense", "attention.output.LayerNorm", "output.LayerNorm"]
_SUBLAYERS += ["intermediate.dense", "output.dense"]


@dataclass(frozen=True)
class BertShape:
    """All that rebuilding the encoder needs, so that a saved model opens with no network."""

    sizes: dict[str, int]
    tokens: list[str]

    @classmethod
    def of(cls, files: BertFiles) -> "BertShape":
        words, positions, segments = (files.weights[name] for name in _EMBEDDINGS)
        sizes = {
            "vocabulary_size": len(words),
            "num_heads": files.heads,
            "hidden_dim": words.shape[1],
            "intermediate_dim": len(files.weights["encoder.layer.0.intermediate.dense.bias"]),
            "max_sequence_length": len(positions),
            "num_segments": len(segments),
        }
        return cls(sizes, files.tokens)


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
        self.frozen_width = 2 * shape.sizes["hidden_dim"]
        self.project = Affine(self.frozen_width, config.width)
        self.dropout = time_dropout(config.dropout)
        self._tokens = BertTokens(shape.tokens)
        self.recall = None  # the trainer's quicker stand-in for `frozen`
        self.built = True

    def take_weights(self, files: BertFiles) -> None:
        bert, weights = self.backbone, files.weights
        tables = (bert.token_embedding, bert.position_embedding, bert.segment_embedding)
        for table, name in zip(tables, _EMBEDDINGS, strict=True):
            table.set_weights([weights[name]])
        norm = [weights[f"embeddings.LayerNorm.{part}"] for part in ("weight", "bias")]
        bert.embeddings_layer_norm.set_weights(norm)
        for number, layer in enumerate(bert.transformer_layers):
            names = [f"{name}.{part}" for name in _SUBLAYERS for part in ("weight", "bias")]
            for own, name in zip(layer.weights, names, strict=True):
                own.assign(weights[f"encoder.layer.{number}.{name}"].T.reshape(own.shape))

    def frozen(self, characters: tf.Tensor) -> tf.Tensor:
        """[B, n] -> [B, n, frozen_width]: the mean of the top frozen layer and those two and
        four under it, beside the top one alone. Training computes this once for each sentence."""
        ids, mask = self._tokens.ids_and_mask(characters)
        bert = self.backbone
        states = bert.token_embedding(ids)
        states += bert.position_embedding(states) + bert.segment_embedding(tf.zeros_like(ids))
        outputs = [bert.embeddings_layer_norm(states)]
        for layer in bert.transformer_layers[: self.frozen_layers]:
            outputs.append(layer(outputs[-1], padding_mask=mask, training=False))
        mixed = outputs[:0:-2][:3]
        return tf.concat([tf.add_n(mixed) / len(mixed), outputs[-1]], -1)[:, 1:-1]

    def encode(self, batch: Batch, substrings: Substrings, training: bool) -> Features:
        frozen = (self.recall or self.frozen)(batch.characters)
        mixed, top = tf.split(frozen, 2, axis=-1)
        for layer in self.backbone.transformer_layers[self.frozen_layers :]:
            top = layer(top, padding_mask=batch.mask, training=training)
        vectors = self.project(self.dropout(tf.concat([mixed, top], -1), training=training))
        vectors = self.dropout(tf.nn.relu(vectors), training=training)
        return Features(vectors, substrings, vectors)
