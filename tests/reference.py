"""Slow, plain versions of what the graph computes."""

import numpy as np


def wide_conv(steps, kernel, bias):
    size = len(kernel)
    padded = np.pad(steps, [(size - 1, size - 1), (0, 0)])
    windows = [padded[at : at + size] for at in range(len(steps) + size - 1)]
    return np.array([np.einsum("wc,wcf->f", window, kernel) + bias for window in windows])


def k_max(steps, k):
    columns = []
    for channel in steps.T:
        largest = sorted(range(len(channel)), key=lambda at, channel=channel: -channel[at])[:k]
        columns.append([*channel[sorted(largest)], *[0] * (k - len(largest))])
    return np.array(columns).T


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def binary_trees(start, end):
    """Every binary tree over the positions, as a set of spans."""
    if end - start == 1:
        yield {(start, end)}
    for split in range(start + 1, end):
        for left in binary_trees(start, split):
            for right in binary_trees(split, end):
                yield left | right | {(start, end)}


def crosses(span, others):
    return any(a < span[0] < b < span[1] or span[0] < a < span[1] < b for a, b in others)


def log_softmax(values):
    return values - np.log(np.exp(values).sum(-1, keepdims=True))


def word_trees(start, end):
    """Every binary tree with one word on each path, as {span: level}: 0 above a word, 1 for a word
    and 2 inside one."""
    for tree in binary_trees(start, end):
        yield dict.fromkeys(tree, 2) | {(start, end): 1}
    for split in range(start + 1, end):
        for left in word_trees(start, split):
            for right in word_trees(split, end):
                yield left | right | {(start, end): 0}
