import itertools

import numpy as np

from keras_zhparse.decoding.eisner import eisner


def projective_trees(size):
    """Each word's head, with the root pointing at itself."""
    for heads in itertools.product(range(size), repeat=size):
        paths = []
        for word in range(size):
            paths.append([word])
            for _ in range(size):
                paths[-1].append(heads[paths[-1][-1]])
        root = paths[0][-1]
        if heads[root] == root and all(path[-1] == root for path in paths):
            under = (
                (head, inner)
                for word, head in enumerate(heads)
                for inner in range(min(word, head), max(word, head))
            )
            if all(head in paths[inner] or heads[inner] == head for head, inner in under):
                yield heads


def test_the_tree_is_the_best_of_all_projective_trees():
    trees = {size: np.array(list(projective_trees(size))) for size in range(1, 7)}
    assert [len(each) for each in trees.values()] == [1, 2, 7, 30, 143, 728]
    lengths = np.tile(np.arange(1, 7, dtype=np.int32), 20)
    scores = np.random.default_rng(0).normal(size=(len(lengths), 6, 6)).astype(np.float32)
    for own, size, found in zip(scores, lengths, eisner(scores, lengths).numpy(), strict=True):
        best = trees[size][own[np.arange(size), trees[size]].sum(1).argmax()]
        assert found.tolist() == [*best, *range(size, 6)]
    assert eisner(scores[:2, :1, :1], [1, 0]).numpy().tolist() == [[0], [0]]
