import keras
import tensorflow as tf

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import GraphConfig
from keras_zhparse.models.tensors import IMPOSSIBLE, best, cross_entropy, pick

_UNITS, _EDGE_UNITS = 96, 32
_OUTSIDE, _BEGIN, _INSIDE = range(3)
# A product of words' chances understates the span's, as their errors go together.
_SPAN_OFFSET = 0.5
LEAST_SPAN_LOGIT = 0.0  # a lower bar loses more to wrong edges than it gains


class EntityTagger(keras.layers.Layer):
    """Each word is outside an entity, begins one or continues one; an entity's words then vote on
    its label. So every result is well formed with no search."""

    def __init__(self, width: int, labels: int, config: GraphConfig) -> None:
        super().__init__()
        self.count = labels
        self.hidden = Affine(width, _UNITS)
        self.loss_weight = config.entity_weight
        self.place_output = Affine(_UNITS, 3)
        self.label_output = Affine(_UNITS, labels)
        self.spans = EntitySpans() if config.entity_spans else None
        self.built = True

    def logits(
        self, vectors: tf.Tensor, local: tf.Tensor, mask: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor | None]:
        """Of each word's place, of its label, and perhaps of each span."""
        hidden = tf.nn.relu(self.hidden(tf.concat([vectors, local], -1)))
        places = self.place_output(hidden)
        spans = self.spans.logits(hidden, places, mask) if self.spans else None
        return places, self.label_output(hidden), spans

    def loss(
        self,
        vectors: tf.Tensor,
        local: tf.Tensor,
        tags: tf.Tensor,
        mask: tf.Tensor,
        silent: tf.Tensor | None = None,
    ) -> tf.Tensor:
        """`tags` [B, W] are places in Labels.entity_tags. A word outside all entities may still be
        in one whose label its row is `silent` [B, label] on."""
        place_logits, label_logits, span_logits = self.logits(vectors, local, mask)
        places = tf.where(tags > 0, _BEGIN + (tags - 1) % 2, tags)
        outside = mask & tf.equal(places, _OUTSIDE)
        # The log chance that an entity here would have a label that goes unmarked.
        allowed = outside[:, :, None] & (False if silent is None else silent[:, None])
        excused = tf.reduce_logsumexp(
            tf.where(allowed, tf.nn.log_softmax(label_logits), IMPOSSIBLE), -1
        )
        none, *named = tf.unstack(tf.nn.log_softmax(place_logits), 3, axis=-1)
        unmarked = tf.reduce_logsumexp([none, *(each + excused for each in named)], 0)
        losses = cross_entropy(place_logits, places, mask & ~outside)
        losses -= tf.reduce_sum(tf.where(outside, unmarked, 0.0), 1)
        losses += cross_entropy(label_logits, (tags - 1) // 2, mask)
        if span_logits is not None:
            losses += _span_losses(span_logits, tf.where(mask, places, -1), excused)
        return self.loss_weight * losses

    def decode(
        self, vectors: tf.Tensor, local: tf.Tensor, mask: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Each word's tag, and in an entity the chance of that entity's span and label."""
        place_logits, label_logits, span_logits = self.logits(vectors, local, mask)
        if span_logits is None:
            chances = tf.nn.softmax(place_logits)
            named = mask & (chances[:, :, _OUTSIDE] < 0.5)
            continues = named & tf.pad(named, [[0, 0], [1, 0]])[:, :-1]
            continues &= chances[:, :, _INSIDE] > chances[:, :, _BEGIN]
            logs = tf.math.log(
                tf.where(continues, chances[:, :, _INSIDE], 1 - chances[:, :, _OUTSIDE])
            )
        else:
            named, continues = _best_spans(span_logits)
            logs = tf.where(continues, 0.0, tf.math.log_sigmoid(tf.reduce_max(span_logits, 2)))
        groups = tf.cumsum(tf.cast(~continues, tf.int32), 1) - 1
        members = tf.one_hot(groups, tf.shape(mask)[1])  # [B, word, group]
        votes = tf.matmul(members, tf.nn.log_softmax(label_logits), transpose_a=True)
        tags = tf.where(named, 2 * pick(best(votes), groups) + 1 + tf.cast(continues, tf.int32), 0)
        # The words' votes are far from independent, so their mean stands for the label's chance.
        sizes = tf.maximum(tf.reduce_sum(members, 1), 1)[:, :, None]
        of_span = tf.exp(tf.reduce_sum(members * tf.where(named, logs, 0.0)[:, :, None], 1))
        return tags, pick(of_span * tf.reduce_max(tf.nn.softmax(votes / sizes), 2), groups)


class EntitySpans(keras.layers.Layer):
    """Word by word, a doubtful name comes out in fragments. This scores it as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.as_first = Affine(_UNITS, _EDGE_UNITS, "zeros")
        self.as_last = Affine(_UNITS, _EDGE_UNITS, keras.initializers.RandomNormal(0, 0.02))
        self.built = True

    def logits(self, hidden: tf.Tensor, place_logits: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """[B, first word, last word]: the log chance that its words begin it, continue it and
        then stop, with a learnt correction."""
        outside, begin, inside = tf.unstack(tf.nn.log_softmax(place_logits), 3, axis=-1)
        stops = tf.where(mask, tf.maximum(outside, begin), 0.0)
        running = tf.cumsum(inside, 1)
        opening = begin - running + _SPAN_OFFSET
        closing = tf.where(mask, running + tf.pad(stops[:, 1:], [[0, 0], [0, 1]]), IMPOSSIBLE)
        logits = tf.matmul(self.as_first(hidden), self.as_last(hidden), transpose_b=True)
        positions = tf.range(tf.shape(mask)[1])
        backwards = tf.where(positions[:, None] > positions, IMPOSSIBLE, 0.0)
        return logits + opening[:, :, None] + closing[:, None] + backwards


def _span_losses(logits: tf.Tensor, places: tf.Tensor, excused: tf.Tensor) -> tf.Tensor:
    continues = tf.equal(places, _INSIDE)
    runs = tf.cumsum(tf.cast(~continues, tf.int32), 1)
    is_last = ~tf.pad(continues[:, 1:], [[0, 0], [0, 1]])
    targets = tf.equal(tf.where(tf.equal(places, _BEGIN), runs, -1)[:, :, None], runs[:, None])
    targets = tf.cast(targets & is_last[:, None], tf.float32)
    losses = tf.nn.sigmoid_cross_entropy_with_logits(targets, logits)
    losses -= tf.nn.softplus(logits + excused[:, :, None])
    return tf.reduce_sum(tf.where(places >= 0, tf.reduce_sum(losses, 2), 0.0), 1)


def _best_spans(logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Whether each word is in an entity, and whether it continues one. Each first word offers its
    best span, which stands if it is likely and none that overlaps it is likelier."""
    scores, lasts = tf.reduce_max(logits, 2), best(logits)
    words = tf.range(tf.shape(logits)[1])
    likely = (scores > LEAST_SPAN_LOGIT)[:, :, None]
    holds = likely & (words[:, None] < words) & (words <= lasts[:, :, None])  # [B, first, later]
    first_wins = scores[:, :, None] >= scores[:, None]
    beaten = tf.reduce_any(holds & first_wins, 1) | tf.reduce_any(holds & ~first_wins, 2)
    begins = likely[:, :, 0] & ~beaten
    continues = tf.reduce_any(holds & begins[:, :, None], 1)
    return begins | continues, continues
