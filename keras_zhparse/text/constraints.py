"""What the text itself says about the gap after each character. Arrays are flat, [N]."""

import itertools

import numpy as np
import tensorflow as tf

from keras_zhparse.text.classes import (
    EDGE,
    HAN,
    INSIDE,
    MARK,
    Letters,
    mark,
    marked_gaps,
    rewrite,
)

# A decoder sees only these three.
FREE, CUT, JOIN = 0, 1, 2
# A cut that a dictionary's entry may cross, and two joins that sentence splitting tells apart.
SOFT_CUT, IN_ADDRESS, IN_CLUSTER = 3, 4, 5

# With no scheme, only a path tells an address from a name such as Booking.com.
_URL_START = r"(?i:(?:https?|s?ftps?|wss?|file)://|www\.)|(?:[a-z\d\-]+\.)+(?:com|org|net|edu|gov|io|cn|tw|hk)/"
_URL_INNER = r"[\w\-.~:/?#@!$&*+,;=%]|\([\w\-.,%]*\)|\[[\w:.]*\]"
_URL_LAST = r"[\w\-/#&=%+]|\([\w\-.,%]*\)"
_ADDRESS = (
    rf"(?:{_URL_START})(?:{_URL_INNER})*(?:{_URL_LAST})"
    r"|\w[\w.%+\-]*@[\w\-]+(?:\.[\w\-]+)+"
)

_YEAR, _MONTH, _DAY = r"(?:\d\d){1,2}", "(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_TIME = r"\d\d?:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?i:[ap]m)?"
_FULL_DATE = "|".join(
    separator.join(parts)
    for separator in ("-", "/", r"\.")
    for parts in ((_YEAR, _MONTH, _DAY), (_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR))
)
# Two numbers round a hyphen are a range (2-3, 1997-98) unless a year or a zero shows a date.
_SHORT_DATE = (
    rf"(?:19|20)\d\d[-/]{_MONTH}|{_MONTH}/(?:{_DAY}|(?:19|20)\d\d)|{_DAY}/{_MONTH}"
    rf"|0[1-9]-{_DAY}|{_MONTH}-0[1-9]"
)
# The second group is a list of numbers, no part of which is a date.
_DATE_OR_TIME = (
    rf"\b(?:((?:{_FULL_DATE})(?:T{_TIME}(?:Z|[+-]\d\d:\d\d)?)?|{_TIME})"
    rf"|(\d+(?:/\d+){{2,}}|\d+(?:-\d+){{2,}})|({_SHORT_DATE}))\b"
)

# The rest are over the letters of `classes`.
_BASE = r"(?:RR|(?s:.))"
_CLUSTER = rf"f*{_BASE}(?:[ek]|z[ekz]*f*{_BASE})+|f+{_BASE}|RR"
_NO_FINANCIAL = "[^FGTUWb]"
_IN_CONTEXT = (
    (r"([aA])q([aA])", r"\1x\2"),  # an apostrophe
    (r"[0us](e?k)|[!?](e)", r"S\1\2"),  # emoji made of a digit or a mark: 1️⃣, ‼️
    # A dash after a quantity makes a range (2小时-3小时), and one before a date is no sign either.
    (rf"([091nt] ?)(?:[HgWydwh]|([{HAN}]{{0,2}})[mWyd])([-M])", r"\1\2x\3"),
    (rf"[-M]([09]+(?:[-;x][09]|-[{HAN}]))", r"S\1"),
    (rf"""(^|[{HAN}\n (<\["',c;/o~S=s`])[-M]([09])""", r"\1+\2"),  # + is now the minus sign
    (r"d(1[wdi]|[1n]t)|(h1)d", r"\2H\1"),  # no decimal point: 八点一起, 三点五十, 这一点
    # Everyday characters alone make no financial numeral (陆陆续续, 大陆万科), unless 元 follows.
    (rf"(?m)(^|{_NO_FINANCIAL})[GT]([GTWb]{{1,2}}[^FGTUWby])|([UW])G([^FGTUWby])", r"\1\3H\2\4"),
)
_LETTER = "(?:[aA]e*)"
# Between half-width digits a full-width comma ends a clause, so it joins full-width ones only.
_NUMBER = "(?:(?:[09][.p,]?|9c)*[09])"
# A number before up to three letters, the first of them small, is a quantity (5kg) and no code.
_MIXED = rf"{_NUMBER}?{_LETTER}+(?:{_NUMBER}{_LETTER}*)+|{_NUMBER}(?:Ae*{_LETTER}*|{_LETTER}{{4,}})"
_PIECE = f"(?:{_LETTER}|{_NUMBER})+"
_UNDERSCORED = f"(?:LL?|{_PIECE}LL?){_PIECE}(?:LL?{_PIECE})*L?L?"
_MASKED = "[09]+sss+[09]+"  # 138****5678
_CODE = f"{_UNDERSCORED}|{_MASKED}|{_MIXED}"
_LONG_MARK = r"~+|_+|--+|\.\.\.+|s+|LL+|\?==?"
_FOREIGN_WORD = "(?:[Kf][ez]*)+"
_FINANCIAL = "[FGT][FGTUWb]+(?:d[FGb]+)?"
_NUMERAL = f"[1ntbgW]+d[1nb]+|{_FINANCIAL}"
_UNCUT = rf"\+?(?:{_CODE}|{_NUMBER})|{_LETTER}+|{_FOREIGN_WORD}|(?:je*)+|{_NUMERAL}|{_LONG_MARK}"
# Hyphens and signs may belong to what they touch (F-16A, 20%, AT&T), so the model cuts those.
_COMPOUND = r"(?:-?[aA09u']e*)*"
_SET_APART = (
    rf"""(?:[S=M`()<>\[\]q"]|RR?)[ekz]*|{_FOREIGN_WORD}|{_FINANCIAL}"""
    rf"|\+?{_COMPOUND}-?(?:{_CODE}|[u']e*){_COMPOUND}|{_LONG_MARK}"
)


def _strongest(given: bool, cluster: int, address: int, date: int, uncut: int, apart: int) -> int:
    if cluster == INSIDE:
        return IN_CLUSTER
    if address == INSIDE:
        return IN_ADDRESS
    if given:
        return JOIN
    if address == EDGE:
        return CUT
    if INSIDE in (date, uncut):
        return JOIN
    return SOFT_CUT if EDGE in (date, apart) else FREE


def gap_constraints(letters: Letters, before_spacing: tf.Tensor, segmented: tf.Tensor) -> tf.Tensor:
    """Every rule but the sentence limit and the dictionary."""
    classes = rewrite(letters.classes, _IN_CONTEXT)
    marked = [
        mark(letters.classes, _CLUSTER),
        mark(letters.ascii, _ADDRESS),
        rewrite(letters.narrow, [(_DATE_OR_TIME, rf"{MARK}\1\3{MARK}\2"), (MARK * 2, "")]),
        mark(classes, _UNCUT),
        mark(classes, _SET_APART),
    ]
    # The patterns' verdicts on a gap are the digits of its place in a table of outcomes.
    verdicts = list(itertools.product(range(3), repeat=len(marked)))
    outcomes = [[_strongest(given, *each) for each in verdicts] for given in (False, True)]
    place_values = 3 ** np.arange(len(marked), dtype=np.int32)[::-1, None]
    places = tf.reduce_sum(marked_gaps(marked) * place_values, 0)
    gaps = tf.gather(tf.where(segmented, *np.array(outcomes[::-1], np.int32)), places)
    return tf.where(before_spacing, CUT, gaps)


def for_decoders(gaps: tf.Tensor) -> tf.Tensor:
    return tf.gather([FREE, CUT, JOIN, CUT, JOIN, JOIN], gaps)
