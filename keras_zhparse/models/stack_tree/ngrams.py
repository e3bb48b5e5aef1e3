import tensorflow as tf

from keras_zhparse.layers.bilstm import BiLSTM
from keras_zhparse.models.config import EmbeddingConfig, NgramConfig
from keras_zhparse.models.contracts import Batch, Encoder, Features
from keras_zhparse.models.embedding import Substrings
from keras_zhparse.models.stack_tree.dropout import make_dropout


class NgramEncoder(Encoder):
    """A BiLSTM over the n-grams of each order (Liu et al. 2018, equation 5)."""

    def __init__(self, config: NgramConfig, embedding: EmbeddingConfig) -> None:
        orders = config.orders or embedding.longest
        super().__init__(2 * config.units * orders)
        self.marks_words = config.mark_words
        self.lstms = [BiLSTM(embedding.size, config.units) for _ in range(orders)]
        self.dropout = make_dropout(config)
        self.built = True

    def encode(self, batch: Batch, substrings: Substrings, training: bool) -> Features:
        lengths = batch.lengths[:, None]
        starts = tf.minimum(tf.range(tf.shape(batch.characters)[1])[None], lengths - 1)
        outputs = []
        for order, lstm in enumerate(self.lstms, 1):
            ngrams = substrings.embed(starts, tf.minimum(starts + order, lengths))
            outputs.append(lstm(self.dropout(ngrams, training=training), batch.lengths))
        vectors = self.dropout(tf.concat(outputs, -1), training=training)
        return Features(vectors, substrings, vectors)
