"""The papers' baselines, each against its plain NumPy form."""

from itertools import pairwise

import numpy as np
import tensorflow as tf

from keras_zhparse.models.config import RecursiveConfig
from keras_zhparse.models.kmcnn.recursive import RecursiveScorer
from keras_zhparse.models.stack_tree.compositions import ConvolutionComposition


def randomised(layer):
    random = np.random.default_rng(0)
    layer.set_weights([random.normal(0, 0.5, each.shape) for each in layer.weights])
    return layer


def affine(layer, *inputs):
    kernel, bias = layer.get_weights()
    return np.concatenate(inputs) @ kernel + bias


def test_the_recursive_network_merges_the_best_neighbours_first():
    scorer = randomised(RecursiveScorer(RecursiveConfig(units=5, window=1), 3))
    vectors = np.random.default_rng(1).normal(size=(3, 9, 3)).astype("float32")
    lengths = [9, 1, 6]
    starts, ends, hidden = scorer.best_tree(tf.constant(vectors), tf.constant(lengths))[:3]
    for row, length in enumerate(lengths):
        items = [
            (at, at + 1, np.tanh(affine(scorer.leaf, vectors[row, at]))) for at in range(length)
        ]
        nodes = list(items)
        while len(items) > 1:
            parents = [
                (left[0], right[1], np.tanh(affine(scorer.parent, left[2], right[2])))
                for left, right in pairwise(items)
            ]
            at = np.argmax([affine(scorer.score, parent[2]) for parent in parents])
            items[at : at + 2] = [parents[at]]
            nodes.append(parents[at])
        real = ends[row] > 0
        assert list(zip(starts[row][real], ends[row][real], strict=True)) == [n[:2] for n in nodes]
        np.testing.assert_allclose(hidden[row][real], [n[2] for n in nodes], atol=1e-5)


def test_the_convolution_pools_over_all_of_a_heads_children():
    layer = randomised(ConvolutionComposition(4))
    head, *children = np.random.default_rng(1).normal(size=(4, 1, 4)).astype("float32")
    subtree, filtered = layer.leaf(head), []
    for child, distance in zip(children, (-2, 3, 40), strict=True):
        subtree = layer.merge(subtree, layer.leaf(child), tf.constant([distance]))
        how_far = affine(layer.distances, np.eye(33)[min(distance, 16) + 16])
        filtered.append(np.tanh(affine(layer.filter, head[0], child[0], how_far)))
    np.testing.assert_allclose(subtree[0, :4], np.max(filtered, 0), atol=1e-5)
