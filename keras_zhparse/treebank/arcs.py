"""Walking a dependency tree by its heads. Words count from 1, and 0 is above the root."""

from collections.abc import Sequence


def dependents_of(heads: Sequence[int]) -> list[list[int]]:
    """The dependents of 0 and of each word. A head out of range has none."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if 0 <= head <= len(heads):
            dependents[head].append(word)
    return dependents


def top_down(dependents: Sequence[Sequence[int]]) -> list[int]:
    """The words that the root reaches, each before its dependents."""
    order = list(dependents[0])
    for word in order:
        order.extend(dependents[word])
    return order
