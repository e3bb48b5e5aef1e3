"""One ASCII letter for each code point, so that a regular expression's bytes are characters.

RE2 has no grapheme properties and counts offsets in bytes; over class letters neither matters.
"""

from functools import cache

import numpy as np
import regex
import tensorflow as tf

from keras_zhparse.document import SPACING

OTHER = "x"
# A later class overrides an earlier one.
CLASSES = {
    "H": r"\p{Han}",
    "n": "[一二三四五六七八九十]",
    "a": r"[\p{Latin}&&\p{L}]",
    "A": r"[\p{Latin}&&\p{Lu}]",
    "0": "[0-9]",
    "9": "[０-９]",
    ".": r"\.",
    "p": "．",
    ",": ",",
    "c": "，",
    ";": "[;；﹔:：﹕]",
    "/": "[、､﹐﹑]",
    "o": "[。｡︒]",
    "!": "[!?！？‼⁇⁈⁉﹖﹗︕︖]",
    "~": "[…⋯]",
    "(": r"\p{Ps}",
    ")": r"\p{Pe}",
    "<": "[《〈〈⟨⟪]",
    ">": "[》〉〉⟩⟫]",
    "[": r"[\p{Pi}「『｢〝﹁﹃]",
    "]": r"[\p{Pf}」』｣〞〟﹂﹄]",
    '"': '["＂]',
    "'": "['＇]",
    # Grapheme clusters: e joins what precedes it, f what follows, z both; R comes in pairs.
    "e": r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}\U000e0020-\U000e007f]",
    "f": r"[\p{GCB=Prepend}\p{GCB=L}]",
    "z": r"[\u200d\p{InCB=Linker}]",
    "R": r"\p{GCB=Regional_Indicator}",
    " ": f"[{regex.escape(SPACING)}]",
    "\n": "[\n\v\f\r\x85\u2028\u2029]",
}
_IDEOGRAPHIC_PLANES = (0x20000, 0x40000)
_SCANNED = ((0, 0x20000), (0xE0000, 0xE1000))
_MATCH_START, _MATCH_END = 1, 2


@cache
def _class_ranges() -> tuple[np.ndarray, np.ndarray]:
    """The first code point of each run of one class, and that class."""
    table = np.full(0x110000, ord(OTHER), np.int32)
    table[slice(*_IDEOGRAPHIC_PLANES)] = ord("H")
    for first, last in _SCANNED:
        block = "".join(map(chr, range(first, last)))
        for letter, pattern in CLASSES.items():
            for match in regex.finditer(f"{pattern}+", block, regex.V1):
                table[first + match.start() : first + match.end()] = ord(letter)
    starts = np.flatnonzero(np.diff(table, prepend=-1)).astype(np.int32)
    return starts, table[starts]


def classify(code_points: tf.Tensor) -> tf.Tensor:
    starts, classes = _class_ranges()
    return tf.gather(classes, tf.searchsorted(starts, code_points, side="right") - 1)


def is_any(classes: tf.Tensor, letters: str) -> tf.Tensor:
    return tf.gather(np.isin(np.arange(128), list(letters.encode())), classes)


def previous(values: tf.Tensor) -> tf.Tensor:
    """Each position's left neighbour. Text ends in a line break, which so comes round first."""
    return tf.roll(values, 1, 0)


def following(values: tf.Tensor) -> tf.Tensor:
    return tf.roll(values, -1, 0)


def find(letters: tf.Tensor, pattern: str) -> tuple[tf.Tensor, tf.Tensor]:
    """Match over printable ASCII codes [N]. For each position: does a match go on past it, and
    does a match end with it?"""
    text = tf.raw_ops.UnicodeEncode(
        input_values=letters, input_splits=[0, tf.size(letters)], output_encoding="UTF-8"
    )[0]
    marked = tf.strings.regex_replace(text, pattern, f"{chr(_MATCH_START)}\\0{chr(_MATCH_END)}")
    codes = tf.cast(tf.io.decode_raw(marked, tf.uint8), tf.int32)
    ends = tf.equal(codes, _MATCH_END)
    depth = tf.cumsum(tf.cast(tf.equal(codes, _MATCH_START), tf.int32) - tf.cast(ends, tf.int32))
    positions = indices_of(codes > _MATCH_END)
    last = tf.gather(following(ends), positions)
    return (tf.gather(depth, positions) > 0) & ~last, last


def indices_of(mask: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.reshape(tf.where(mask), [-1]), tf.int32)
