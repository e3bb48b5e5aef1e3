"""The greedy recursive network of Socher et al. 2011, the KMCNN paper's baseline."""

import tensorflow as tf

from keras_zhparse.decoding.cky import chart_values
from keras_zhparse.decoding.ties import first_best
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import RecursiveConfig
from keras_zhparse.models.contracts import Nodes, TreeScorer
from keras_zhparse.models.tensors import IMPOSSIBLE, centred_windows, pick


class RecursiveScorer(TreeScorer):
    """A parent is tanh(W [left; right] + b). The neighbours with the best parent merge first."""

    def __init__(self, config: RecursiveConfig, width: int) -> None:
        super().__init__()
        self.units, self.kappa, self.window = config.units, config.kappa, config.window
        self.leaf = Affine(config.window * width, config.units)
        self.parent = Affine(2 * config.units, config.units)
        self.score = Affine(config.units, 1, "zeros")
        self.built = True

    def hinge(
        self, vectors: tf.Tensor, lengths: tf.Tensor, wrong: tf.Tensor
    ) -> tuple[tf.Tensor, Nodes]:
        leaves, wrong = self._leaves(vectors, lengths), tf.cast(wrong, tf.float32)
        totals, trees = [], []
        for bonuses in (IMPOSSIBLE * wrong, self.kappa * wrong):
            tree = self._nodes(leaves, lengths, bonuses)
            scores = self.score(tree.hidden)[:, :, 0] + chart_values(bonuses, *tree[:2])
            totals.append(tf.reduce_sum(tf.where(tree.ends > 0, scores, 0.0), 1))
            trees.append(tree)
        both = Nodes(*(tf.concat([tree[field] for tree in trees], 1) for field in range(3)))
        # A greedy search may end below the correct tree, as CKY never does.
        return tf.nn.relu(totals[1] - totals[0]), both

    def best_tree(
        self, vectors: tf.Tensor, lengths: tf.Tensor, forbidden: tf.Tensor | bool = False
    ) -> Nodes:
        batch, length = tf.shape(vectors)[0], tf.shape(vectors)[1]
        bonuses = tf.where(forbidden, IMPOSSIBLE, tf.zeros([batch, length, length]))
        return self._nodes(self._leaves(vectors, lengths), lengths, bonuses)

    def _leaves(self, vectors: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        return tf.tanh(self.leaf(centred_windows(vectors, lengths, self.window)))

    def _nodes(self, leaves: tf.Tensor, lengths: tf.Tensor, bonuses: tf.Tensor) -> Nodes:
        """The leaves, then one parent for each step. `bonuses` is a chart of extra scores."""
        length = tf.shape(leaves)[1]
        places = tf.range(length)[None] + tf.zeros_like(lengths)[:, None]
        following = tf.minimum(places + 1, length - 1)

        def merge(step: tf.Tensor, items: tf.Tensor, starts: tf.Tensor, found: list) -> tuple:
            # Each row's unmerged items stand at its front. `starts` has one more, for the last end.
            ends = pick(starts, following + 1)
            pairs = tf.concat([items, pick(items, following)], -1)
            parents = tf.stop_gradient(tf.tanh(self.parent(pairs)))
            scores = self.score(parents)[:, :, 0] + chart_values(bonuses, starts[:, :-1], ends)
            possible = places < (lengths - step - 1)[:, None]
            chosen = first_best(tf.where(possible, scores, 2 * IMPOSSIBLE))[1][:, None]
            children = [pick(items, at) for at in (chosen, pick(following, chosen))]
            parent = tf.tanh(self.parent(tf.concat(children, -1)))
            span = [tf.where(possible[:, :1], pick(each, chosen), 0) for each in (starts, ends)]
            found = [a.write(step, x[:, 0]) for a, x in zip(found, (*span, parent), strict=True)]
            items = pick(items, tf.where(places > chosen, following, places))
            items = tf.where(tf.equal(places, chosen)[:, :, None], parent, items)
            later = tf.pad(starts[:, 1:], [[0, 0], [0, 1]], "SYMMETRIC")
            starts = tf.where(tf.range(length + 1) > chosen, later, starts)
            return step + 1, items, starts, found

        # The last step merges nothing; it keeps the arrays from being empty.
        arrays = [tf.TensorArray(dtype, length) for dtype in (tf.int32, tf.int32, tf.float32)]
        bounds = tf.pad(places + 1, [[0, 0], [1, 0]])
        *_, arrays = tf.while_loop(
            lambda step, *_: step < length, merge, (0, leaves, bounds, arrays)
        )
        starts, ends, parents = (array.stack() for array in arrays)
        real = places < lengths[:, None]
        return Nodes(
            tf.concat([tf.where(real, places, 0), tf.transpose(starts)], 1),
            tf.concat([tf.where(real, places + 1, 0), tf.transpose(ends)], 1),
            tf.concat([leaves, tf.transpose(parents, [1, 0, 2])], 1),
        )
