"""Width, case and script folded away, one code point to exactly one."""

from collections.abc import Sequence
from functools import cache
from importlib import resources

import numpy as np
import tensorflow as tf
import tensorflow_text


@cache
def _script_variants() -> tuple[np.ndarray, np.ndarray]:
    table = resources.files(__package__).joinpath("script_variants.txt").read_text("utf-8")
    pairs = sorted((ord(line[0]), ord(line[1])) for line in table.splitlines() if line[0] != "#")
    variants, folded = np.array(pairs, np.int32).T
    return variants, folded


def fold(code_points: tf.Tensor) -> tf.Tensor:
    """[N] -> [N]. A character that normalises to none or several, such as ㎡, stays itself."""
    distinct, positions = tf.unique(code_points)
    alone = tf.raw_ops.UnicodeEncode(
        input_values=distinct,
        input_splits=tf.range(tf.size(distinct) + 1),
        output_encoding="UTF-8",
    )
    splits, normalised = tf.raw_ops.UnicodeDecode(
        input=tensorflow_text.case_fold_utf8(alone), input_encoding="UTF-8", Tsplits=tf.int32
    )
    first = tf.gather(tf.pad(normalised, [[0, 1]]), splits[:-1])
    distinct = tf.where(tf.equal(splits[1:] - splits[:-1], 1), first, distinct)

    variants, standard = _script_variants()
    nearest = tf.minimum(tf.searchsorted(variants, distinct), len(variants) - 1)
    is_variant = tf.equal(tf.gather(variants, nearest), distinct)
    return tf.gather(tf.where(is_variant, tf.gather(standard, nearest), distinct), positions)


def code_points_of(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def fold_strings(texts: Sequence[str]) -> list[str]:
    """The graph's own folding, for vocabularies and dictionaries."""
    distinct = code_points_of("".join(set().union(*texts)))
    table = dict(zip(distinct.tolist(), fold(tf.constant(distinct)).numpy().tolist(), strict=True))
    return [text.translate(table) for text in texts]
