import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.tensors import best, cross_entropy, pick

_UNITS = 96
_OUTSIDE, _BEGIN, _INSIDE = range(3)


class EntityTagger(keras.layers.Layer):
    """Each word is outside an entity, begins one or continues one; an entity's words then vote on
    its label. So every result is well formed with no search."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.hidden = Affine(width, _UNITS)
        self.place_output = Affine(_UNITS, 3)
        self.label_output = Affine(_UNITS, labels)
        self.built = True

    def logits(self, vectors: tf.Tensor, local: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        hidden = tf.nn.relu(self.hidden(tf.concat([vectors, local], -1)))
        return self.place_output(hidden), self.label_output(hidden)

    def loss(
        self, vectors: tf.Tensor, local: tf.Tensor, tags: tf.Tensor, mask: tf.Tensor
    ) -> tf.Tensor:
        """`tags` [B, W] are places in Labels.entity_tags."""
        place_logits, label_logits = self.logits(vectors, local)
        places = tf.where(tags > 0, _BEGIN + (tags - 1) % 2, tags)
        labels = (tags - 1) // 2
        return cross_entropy(place_logits, places, mask) + cross_entropy(label_logits, labels, mask)

    def decode(self, vectors: tf.Tensor, local: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        place_logits, label_logits = self.logits(vectors, local)
        chances = tf.nn.softmax(place_logits)
        named = mask & (chances[:, :, _OUTSIDE] < 0.5)
        continues = named & tf.pad(named, [[0, 0], [1, 0]])[:, :-1]
        continues &= chances[:, :, _INSIDE] > chances[:, :, _BEGIN]
        groups = tf.cumsum(tf.cast(~continues, tf.int32), 1) - 1
        votes = tf.matmul(
            tf.one_hot(groups, tf.shape(mask)[1]), tf.nn.log_softmax(label_logits), transpose_a=True
        )
        labels = pick(best(votes), groups)
        return tf.where(named, 2 * labels + 1 + tf.cast(continues, tf.int32), 0)
