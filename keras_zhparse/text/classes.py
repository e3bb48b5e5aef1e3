"""One ASCII letter for each code point, so that a regular expression's bytes are characters.

RE2 has no grapheme properties and counts offsets in bytes; over class letters neither matters.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
import tensorflow as tf

from keras_zhparse.document import SPACING

OTHER = "x"
# A later class overrides an earlier one.
_BY_PROPERTY = {
    "S": r"[\p{S}\p{Extended_Pictographic}\p{No}]",  # symbols and emoji
    "u": r"[\p{Block=CJK_Compatibility}[\p{No}&&[\p{dt=Super}\p{dt=Sub}\p{dt=Fraction}]]]",
    "K": r"[\p{L}--\p{Common}]",  # the letters of any script that is not named below
    "j": r"[[\p{Greek}\p{Hiragana}\p{Katakana}\p{Bopomofo}ーｰ]&&\p{L}]",  # mixed with Chinese
    "H": r"\p{Han}",
    "a": r"[\p{Latin}&&\p{L}]",
    "A": r"[\p{Latin}&&\p{Lu}]",
    "(": r"\p{Ps}",
    ")": r"\p{Pe}",
    "[": r"\p{Pi}",
    "]": r"\p{Pf}",
    # Grapheme clusters: e and k join what precedes them, f what follows, z both; R comes in pairs.
    "e": r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}\U000e0020-\U000e007f]",
    "f": r"[\p{GCB=Prepend}\p{GCB=L}]",
    "z": r"[\u200d\p{InCB=Linker}]",
    "R": r"\p{GCB=Regional_Indicator}",
}
_BY_LIST = {
    "S": "※§¶†‡•‣⁂〃",
    "u": "%％﹪‰‱°℃℉′″#＃&＆@＠",  # signs that may be part of a number or a Latin word
    "k": "\u20e3",  # makes a keycap emoji of a digit
    "s": "*＊",
    "L": "_＿",
    "=": "=",
    "`": "`",
    "1": "一⼀",
    "n": "二三四五六七八九⼆⼋",
    "t": "十⼗",
    "b": "零〇",
    "g": "两兩百千",
    "W": "万萬亿億",
    "F": "壹贰貳叁叄柒捌玖",  # financial digits
    "G": "肆伍陆陸参參",  # those that are everyday characters too
    "T": "拾",
    "U": "佰仟",
    "y": "元圆圓",
    # The ends of units, other than those that have a class already.
    "m": "年月日号號时時分秒钟鐘天周週岁歲期纪紀代季度米里尺寸亩畝顷頃斤克吨噸升瓦伏角毛币幣"
    "人名位个個次倍成折层層楼樓级級页頁章节節条條件台套张張只片粒盒瓶包杯勺",
    "D": "第",
    "i": "到",
    "l": "至或和与與及为為是",  # with 到, what may stand between a number and a negative one
    "d": "点點",
    "w": "起定直样樣般刻滴线線共切致再向同块塊过過早些下旦律概并齐齊边邊面",  # a word with 一
    "h": "这這那哪",
    "0": "0123456789",
    "9": "０１２３４５６７８９",
    ".": ".",
    "p": "．",
    ",": ",",
    "c": "，",
    ";": ";；﹔:：﹕",
    "/": "、､﹐﹑",
    "o": "。｡︒",
    "?": "!?",
    "!": "！？‼⁇⁈⁉﹖﹗︕︖",
    "~": "…⋯",
    "-": "-－‐‑",
    "M": "−",
    "_": "—―─⸺⸻︱",
    "<": "《〈\u2329⟨⟪",
    ">": "》〉\u232a⟩⟫",
    "[": "「『｢〝﹁﹃",
    "]": "」』｣〞〟﹂﹄",
    "q": "’",  # a closing quote, or an apostrophe
    '"': '"＂',
    "'": "'＇",
    " ": SPACING,
    "\n": "\n\v\f\r\x85\u2028\u2029",
}
HAN = "H1ntbgWFGTUymDildwh"
_IDEOGRAPHS = ((0x3400, 0x4DC0), (0x4E00, 0xA000), (0x20000, 0x40000))
_HANGUL_SYLLABLES = slice(0xAC00, 0xD7A4)
# All else is ideographs, Hangul syllables, private use or unassigned.
_SCANNED = (
    (0, 0x3400),
    (0x4DC0, 0x4E00),
    (0xA000, 0xAC00),
    (0xD7B0, 0xD800),
    (0xF900, 0x12000),
    (0x13400, 0x13500),
    (0x16100, 0x17000),
    (0x1BC00, 0x20000),
    (0xE0000, 0xE0200),
)
_FULL_WIDTH_SHIFT = 0xFEE0

# What a pattern says of the gap after a character.
OUTSIDE, INSIDE, EDGE = range(3)
MARK = "\x01"


class Letters(NamedTuple):
    """Three spellings of a text, with one byte for each code point."""

    classes: tf.Tensor
    ascii: tf.Tensor  # a space stands for all but printable ASCII
    narrow: tf.Tensor  # the same, with full-width forms made ASCII first


@cache
def _class_ranges() -> tuple[np.ndarray, np.ndarray]:
    """The first code point of each run that is spelt alike [R], and its Letters [3, R]."""
    table = np.full((len(Letters._fields), _SCANNED[-1][1] + 1), ord(" "), np.uint8)
    classes, plain, narrow = table
    classes[:] = ord(OTHER)
    for first, stop in _IDEOGRAPHS:
        classes[first:stop] = ord("H")
    classes[_HANGUL_SYLLABLES] = ord("K")
    scanned = np.concatenate([np.arange(*block, dtype="<u4") for block in _SCANNED])
    text = scanned.tobytes().decode("utf-32-le")
    for letter, pattern in _BY_PROPERTY.items():
        for match in regex.finditer(f"{pattern}+", text, regex.V1):
            classes[scanned[slice(*match.span())]] = ord(letter)
    for letter, members in _BY_LIST.items():
        classes[list(map(ord, members))] = ord(letter)
    printable = np.arange(ord("!"), ord("~") + 1)
    plain[printable] = narrow[printable] = narrow[printable + _FULL_WIDTH_SHIFT] = printable
    starts = np.flatnonzero(np.append(True, (table[:, 1:] != table[:, :-1]).any(0)))
    return starts.astype(np.int32), table[:, starts].astype(np.int32)


def classify(code_points: tf.Tensor) -> tuple[tf.Tensor, Letters]:
    """Each code point's class [N], and the text as strings for patterns."""
    starts, table = _class_ranges()
    letters = tf.gather(table, tf.searchsorted(starts[1:], code_points, side="right"), axis=1)
    strings = _encode(tf.reshape(letters, [-1]), tf.size(code_points) * np.arange(4, dtype="i4"))
    return tf.unstack(letters)[0], Letters(*tf.unstack(strings, len(table)))


def spell(classes: tf.Tensor) -> tf.Tensor:
    return tf.reshape(_encode(classes, tf.size(classes) * np.arange(2, dtype="i4")), [])


def _encode(codes: tf.Tensor, splits: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.UnicodeEncode(
        input_values=codes, input_splits=splits, output_encoding="UTF-8"
    )


def rewrite(letters: tf.Tensor, rules: Iterable[tuple[str, str]]) -> tf.Tensor:
    for pattern, replacement in rules:
        letters = tf.strings.regex_replace(letters, pattern, replacement)
    return letters


def mark(letters: tf.Tensor, pattern: str) -> tf.Tensor:
    return tf.strings.regex_replace(letters, pattern, rf"{MARK}\0{MARK}")


def marked_gaps(marked: list[tf.Tensor]) -> tf.Tensor:
    """K copies of one text, with MARK round matches -> OUTSIDE, INSIDE or EDGE [K, N]."""
    is_mark = tf.equal(tf.io.decode_raw(tf.strings.join(marked), tf.uint8), ord(MARK))
    inside = tf.bitwise.bitwise_and(tf.cumsum(tf.cast(is_mark, tf.int32)), 1)
    gaps = tf.where(following(is_mark), EDGE, inside)
    return tf.reshape(tf.gather(gaps, tf.where(~is_mark)), [len(marked), -1])


def is_any(classes: tf.Tensor, letters: str) -> tf.Tensor:
    return tf.gather(np.isin(np.arange(128), list(letters.encode())), classes)


def previous(values: tf.Tensor) -> tf.Tensor:
    """Each position's left neighbour. Text ends in a line break, which so comes round first."""
    return tf.roll(values, 1, 0)


def following(values: tf.Tensor) -> tf.Tensor:
    return tf.roll(values, -1, 0)


def indices_of(mask: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.reshape(tf.where(mask), [-1]), tf.int32)
