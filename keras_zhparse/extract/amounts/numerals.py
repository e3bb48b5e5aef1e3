"""Arabic, Chinese, financial and mixed numerals, as exact decimals.

cn2an reads the groups below 万. It rounds or refuses decimals before 万, and reads 七八 as 78.
"""

import re
from decimal import Decimal
from functools import lru_cache

DIGITS = "零〇○一二两三四五六七八九壹贰叁参肆伍陆柒捌玖"
MULTIPLIERS = "十百千万亿兆拾佰仟"
VAGUE = "几数多余来"
# All that a written number can be, known or not.
NUMBER = (
    rf"(?:[\d{DIGITS}{MULTIPLIERS}廿卅几]|数(?=[{MULTIPLIERS}])|\.(?=\d))"
    rf"(?:[\d{DIGITS}{MULTIPLIERS}{VAGUE}廿卅]|\.(?=\d)|,(?=\d{{3}})|点(?=[\d{DIGITS}几])"
    rf"|[个 ](?=多?[{MULTIPLIERS}])|(?<=\d) (?=\d{{3}}(?!\d))|(?<=[万亿]) (?=\d+ ?[万千]))*"
)
_PLAIN = str.maketrans("〇○两壹贰叁参肆伍陆柒捌玖拾佰仟", "零零二一二三三四五六七八九十百千", "个")
_ARABIC = str.maketrans("零一二三四五六七八九点", "0123456789.")
POWERS = {"十": 1, "百": 2, "千": 3, "万": 4, "亿": 8, "兆": 12}
_DECIMAL = re.compile(r"(\d{1,3}(?:[, ]\d{3})+|\d*)(\.\d+)? ?([十百千]?)")
_GROUP = re.compile(r"(D千)?(零?D百)?(零?D?十)?(零?D)?".replace("D", "[一二三四五六七八九]"))
_LONGEST = 28  # characters; Decimal rounds beyond as many digits


def plain(numeral: str) -> str:
    return numeral.translate(_PLAIN).replace("廿", "二十").replace("卅", "三十")


def digit_string(numeral: str) -> str:
    """二〇二四 is "2024"."""
    return plain(numeral).translate(_ARABIC)


@lru_cache(maxsize=10_000)
def read_number(numeral: str) -> Decimal | None:
    """None for what is vague (十几, 三五百, 300多) or malformed."""
    return _number(plain(numeral)) if len(numeral) <= _LONGEST else None


def read_integer(numeral: str) -> int | None:
    number = read_number(numeral)
    return int(number) if number is not None and number == int(number) else None


def _number(text: str) -> Decimal | None:
    text = text.strip()
    for mark in "兆亿万":
        head, found, tail = text.rpartition(mark)
        if found:
            times, rest = _number(head), _after(mark, tail.strip())
            return None if times is None or rest is None else times * 10 ** POWERS[mark] + rest
    return _group(text)


def _after(mark: str, tail: str) -> Decimal | None:
    size = 10 ** POWERS[mark]
    rest = _number(tail.removeprefix("零")) if tail else Decimal(0)
    if rest is None or rest >= size:
        return None
    if len(tail) == 1 and rest < 10:  # 两万五
        return rest * (size // 10)
    next_mark = {"亿": "万", "兆": "亿"}.get(mark)
    if tail and next_mark and next_mark not in tail and tail[0] != "零":
        return None  # speakers drop the 万 of 一亿五千万
    return rest


def _group(text: str) -> Decimal | None:
    if (arabic := _DECIMAL.fullmatch(text)) and (arabic[1] or arabic[2]):
        digits = re.sub("[, ]", "", arabic[1]) + (arabic[2] or "")
        return Decimal(digits) * 10 ** POWERS.get(arabic[3], 0)
    whole, point, fraction = text.partition("点")
    if point:
        found = re.fullmatch(r"(\d+)([十百千]?)", fraction.translate(_ARABIC))
        units = _group(whole)
        if units is None or not found:
            return None
        return (units + Decimal(f"0.{found[1]}")) * 10 ** POWERS.get(found[2], 0)
    digits = text.translate(_ARABIC)
    if digits.isdecimal():
        is_vague = len(digits) > 1 and (digits in "123456789" or digits == "35")  # 七八
        return None if is_vague or (len(digits) == 2 and "0" not in digits) else Decimal(digits)
    if mixed := re.fullmatch(r"(\d)千(\d{2,3})", text):  # 3千500
        return Decimal(mixed[1]) * 1000 + Decimal(mixed[2])
    spelt = re.sub(r"\d", lambda digit: "零一二三四五六七八九"[int(digit[0])], text)
    spelt = re.sub("^(?=[百千])|(?<=[百千零])(?=十)", "一", spelt)
    if spelt[:1] in ("", "零") or not _GROUP.fullmatch(spelt):
        return None
    import cn2an  # which takes a quarter of a second

    try:
        return Decimal(int(cn2an.cn2an(spelt, "smart")))
    except ValueError:
        return None
