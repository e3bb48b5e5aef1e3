"""The transition parser of Liu et al. 2018, with relation labels added."""

import tensorflow as tf

from keras_zhparse.decoding.transitions import REDUCE_LEFT, REDUCE_RIGHT, SHIFT, Step, legal_actions
from keras_zhparse.models.config import TransitionConfig
from keras_zhparse.models.contracts import Analysis, Batch, Features, Gold, Head, Words
from keras_zhparse.models.request import Request
from keras_zhparse.models.stack_tree.scorer import TransitionScorer
from keras_zhparse.models.stack_tree.search import best_words
from keras_zhparse.models.tensors import IMPOSSIBLE, cross_entropy, pick
from keras_zhparse.tasks.labels import Labels


class TransitionHead(Head):
    def __init__(
        self, config: TransitionConfig, labels: Labels, width: int, word_size: int
    ) -> None:
        super().__init__()
        self.scorer = TransitionScorer(config, labels, width, word_size)
        self.word_width = 2 * width
        self.built = True

    def loss(
        self, features: Features, batch: Batch, gold: Gold, found: Analysis | None, training: bool
    ) -> tuple[dict[str, tf.Tensor], Analysis]:
        """Equation 8. The optimizer adds its l2 term."""
        steps = Step(*tf.unstack(gold.steps, len(Step._fields), axis=2))
        real = tf.sequence_mask(batch.lengths + gold.words.counts - 1, tf.shape(gold.steps)[1])
        scores = self.scorer.score_steps(features, batch, gold.steps, training)

        def label_loss(logits: tf.Tensor, action: int) -> tf.Tensor:
            return cross_entropy(logits, steps.label, real & tf.equal(steps.action, action))

        # Training ignores the gap constraints, since a treebank may break them.
        legal = legal_actions(
            steps.depth, steps.word_open > 0, steps.b0 < batch.lengths[:, None], 0
        )
        actions = tf.where(legal | self.scorer.flat_softmax, scores.actions, IMPOSSIBLE)
        losses = {
            "actions": cross_entropy(actions, steps.action, real),
            "tags": label_loss(scores.tags, SHIFT),
            "relations": label_loss(scores.right_relations, REDUCE_RIGHT)
            + label_loss(scores.left_relations, REDUCE_LEFT),
        }
        return losses, _analysis(features, gold.words)

    def decode(
        self, features: Features, batch: Batch, found: Analysis | None, request: Request
    ) -> Analysis:
        return _analysis(features, best_words(self.scorer, features, batch))


def _analysis(features: Features, words: Words) -> Analysis:
    edges = (words.starts, tf.maximum(words.ends - 1, 0))
    return Analysis(words, word_vectors=tf.concat([pick(features.vectors, at) for at in edges], -1))
