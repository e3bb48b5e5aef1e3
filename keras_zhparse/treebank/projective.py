"""Making dependency trees projective, since the transition system builds no crossing arcs."""

from collections.abc import Sequence

from keras_zhparse.treebank.arcs import dependents_of, top_down


def projectivise(heads: Sequence[int]) -> list[int]:
    """Lift the shortest non-projective arc to its head's head, until none is left.

    Heads count from 1, with 0 for the root. The root dominates every word, so its arcs are never
    lifted and it stays the only root.
    """
    lifted = list(heads)
    while dependent := _shortest_non_projective_dependent(lifted):
        lifted[dependent - 1] = lifted[lifted[dependent - 1] - 1]
    return lifted


def _shortest_non_projective_dependent(heads: Sequence[int]) -> int | None:
    descendants = _descendants(heads)
    non_projective = []
    for dependent, head in enumerate(heads, 1):
        left, right = sorted((head, dependent))
        between = (1 << right) - (1 << (left + 1))
        if between & ~descendants[head]:
            non_projective.append((right - left, dependent))
    return min(non_projective)[1] if non_projective else None


def _descendants(heads: Sequence[int]) -> list[int]:
    """For 0 and each word, a bit set of itself and the words below it."""
    order = top_down(dependents_of(heads))
    if len(order) != len(heads):
        raise ValueError(f"the heads {list(heads)} hold a cycle")
    descendants = [1 << word for word in range(len(heads) + 1)]
    for word in reversed(order):
        descendants[heads[word - 1]] |= descendants[word]
    return descendants
