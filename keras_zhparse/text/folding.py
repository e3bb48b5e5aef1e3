"""Width, case and script folded away, one code point to exactly one.

Both steps are tables, since TF-Serving lacks the ICU data that normalising in the graph needs.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import tensorflow as tf

from keras_zhparse.text.fold_table import foldings


@cache
def _sorted_foldings() -> np.ndarray:
    return np.array(sorted(foldings().items()), np.int32).T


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
    table = foldings()
    return [text.translate(table) for text in texts]
