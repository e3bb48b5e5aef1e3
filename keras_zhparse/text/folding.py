"""Width, case and script folded away, one code point to exactly one.

Both steps are tables, since TF-Serving lacks the ICU data that normalising in the graph needs.
"""

from collections.abc import Sequence
from functools import cache
from importlib import resources

import numpy as np
import tensorflow as tf


def _lines(name: str) -> list[str]:
    table = resources.files(__package__).joinpath(name).read_text("utf-8")
    return [line for line in table.splitlines() if line[0] != "#"]


@cache
def _foldings() -> dict[int, int]:
    """Each code point that changes: to its normal form, and from there to one script."""
    pairs = map(str.split, _lines("normal_forms.txt"))
    scripts = {ord(line[0]): ord(line[1]) for line in _lines("script_variants.txt")}
    forms = {int(point, 16): int(form, 16) for point, form in pairs}
    return scripts | {point: scripts.get(form, form) for point, form in forms.items()}


@cache
def _sorted_foldings() -> np.ndarray:
    return np.array(sorted(_foldings().items()), np.int32).T


def fold(code_points: tf.Tensor) -> tf.Tensor:
    """[N] -> [N]. A character that normalises to none or several, such as ㎡, stays itself."""
    distinct, positions = tf.unique(code_points)
    changing, folded = map(tf.constant, _sorted_foldings())
    nearest = tf.minimum(tf.searchsorted(changing, distinct), tf.size(changing) - 1)
    changes = tf.equal(tf.gather(changing, nearest), distinct)
    return tf.gather(tf.where(changes, tf.gather(folded, nearest), distinct), positions)


def code_points_of(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def fold_strings(texts: Sequence[str]) -> list[str]:
    """The graph's own folding, for vocabularies and dictionaries."""
    table = _foldings()
    return [text.translate(table) for text in texts]
