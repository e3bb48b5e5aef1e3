"""Money, percentages and quantities."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from keras_zhparse.extract.amounts.currencies import CURRENCIES, HUNDREDTHS, ONLY_AFTER
from keras_zhparse.extract.amounts.mentions import JOINER, Mention
from keras_zhparse.extract.amounts.numerals import (
    DIGITS,
    MULTIPLIERS,
    NUMBER,
    POWERS,
    digit_string,
    plain,
    read_number,
)


class Measure(NamedTuple):
    number: Decimal | None = None
    unit: str | None = None
    scale: Decimal | None = None  # what a range's second end shares: 10 for 三成


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_DIGIT = rf"[\d{DIGITS}]"
_NUMBER = re.compile(NUMBER)
_JOINER = re.compile(JOINER)
_NAMED = _any_of(CURRENCIES.keys() - set(ONLY_AFTER))
_CURRENCY_BEFORE = re.compile(
    rf"(?<![a-z])({_NAMED})\)?(?:\(下同\)|\(大写\)|[ :约为共计-]){{0,3}}$"
)
_MONEY_TAIL = re.compile(
    rf" ?\(?(?P<letter>[kw](?![a-z]))? ?(?:(?P<cents>{_any_of(HUNDREDTHS)})|(?P<small>[角毛分])"
    rf"|(?P<yuan>[元圆块蚊])?[钱整]? ?(?P<name>(?:{_any_of(CURRENCIES)})(?![a-z洲]))?)"
)
_CHANGE = re.compile(
    rf"[零又]?(?:(?P<half>半)|(?P<digits>\d\d)(?![\d角毛分])|(?P<cents>{_DIGIT}+)美分"
    rf"|(?:(?P<tenths>{_DIGIT})(?:[角毛]|(?![分{DIGITS}])))?零?(?:(?P<last>{_DIGIT})分?)?)"
)
_DECLARED = re.compile(rf"({_NAMED}) ?[(,] ?(?:以)?下同|(单位 ?: ?\S{{0,3}}?[千万亿]\S?元)")
_PERCENT_BEFORE = re.compile("([百千万])分之 ?(负?)$")
_PERCENT_SIGN = re.compile(" ?(%|‰|‱|成|趴|percent)")
_SCALES = {"百": "1", "千": "0.1", "万": "0.01", "‰": "0.1", "‱": "0.01", "成": "10"}
_UNIT = re.compile(
    r" ?((?:平方|立方)?(?:[公英海毫厘分微纳千]?[里尺寸米克升斤吨磅亩顷]"
    r"|公分|毫安时?|千?瓦时?|[摄华]氏度|度|两)"
    r"|平米|平方|°?[a-zμ℃℉°㎡㎏㎞]+[23^]?(?:/[a-z]+)?)"
)
# What may follow a unit as its fraction: 一米七五.
_SMALLER = {"米": f"({_DIGIT}{{1,2}}|半)", "度": f"({_DIGIT}|半)", "斤": f"({_DIGIT}|半)两?"}
_PREFIXED_UNIT = re.compile("千[克瓦焦卡帕伏赫牛字]|百帕|兆.?")


def declared_units(text: str) -> list[tuple[int, str | None]]:
    """Where 新台币（下同） names the currency of what follows, or 单位：万元 (None) its scale."""
    return [(each.start(), CURRENCIES.get(each[1])) for each in _DECLARED.finditer(text)]


class _Parts(NamedTuple):
    lead: str  # all the text before the number
    numeral: str
    tail: str  # the rest of the span
    after: str


def _parts(mention: Mention) -> _Parts | None:
    text = mention.text
    skipped = re.match(r"(?:.*?[百千万]分之|.*?零下|一共|每\D{1,3}?(?=\d))?", text)
    found = _NUMBER.search(text, skipped.end() if skipped else 0)
    if not found:
        return None
    lead = mention.before + text[: found.start()]
    return _Parts(lead, found[0], text[found.end() :], mention.after)


def _signed(number: Decimal | None, parts: _Parts, mention: Mention) -> Decimal | None:
    lead = _CURRENCY_BEFORE.sub(lambda sign: "-" * sign[0].endswith("-"), parts.lead)
    lead = _PERCENT_BEFORE.sub(r"\2", lead).rstrip()
    is_outside = len(lead) <= len(mention.before)
    if number is None or (lead.endswith(("上", "成")) and parts.numeral[0] in MULTIPLIERS):
        return None  # 上百万
    if lead.endswith(("-", "−", "–")):
        is_range = re.search(r"[\d%)万亿元-]$", lead[:-1].rstrip()) or (
            mention.adjoins and not lead[:-1].strip()
        )
        is_dash = (
            is_outside and mention.entity.label == "MONEY" and lead[-2:-1] not in "为是至到:( "
        )
        return number if is_range or is_dash else -number
    if lead.endswith("负"):
        is_verb = re.search("[担肩背胜自正]负$", lead) or re.match("的?.{0,4}责", parts.after)
        return number if is_verb else -number
    return -number if re.search("零下(?:摄氏)?$", lead) else number


def _second_end(parts: _Parts) -> _Parts | None:
    """The 5万元 of 3至5万元, when the span holds only the first end."""
    joiner = _JOINER.match(parts.after)
    found = joiner and _NUMBER.match(parts.after, joiner.end())
    return _Parts("", found[0], "", parts.after[found.end() :]) if found else None


def _first_end(numeral: str, second: str) -> Decimal | None:
    """It shares as many of the second end's last multipliers as leave it the smaller."""
    first, last = read_number(numeral), read_number(re.sub("[多余]", "", second))
    if first is None or last is None:
        return None
    number = first
    for mark in plain(second)[::-1]:
        if mark not in POWERS or number * 10 ** POWERS[mark] >= last:
            break
        if mark == "十":
            return None  # 三到五十
        number *= 10 ** POWERS[mark]
    is_doubtful = second[-1] in MULTIPLIERS and numeral[-1] not in "万亿" and number * 100 < last
    return None if is_doubtful else number


def _holds_another_number(rest: str) -> bool:
    return bool(re.search(rf"[\d{DIGITS}{MULTIPLIERS}多几余^]", re.split("[/每]", rest)[0]))


def _follows(mention: Mention, previous: Measure | None) -> bool:
    return bool(previous and mention.adjoins and _JOINER.fullmatch(mention.before))


def read_money(mention: Mention, previous: Measure | None, declared: str | None) -> Measure:
    """`declared` is the currency of a bare 元; None where a bare number's scale is in doubt."""
    if not (parts := _parts(mention)):
        return Measure()
    if re.search(f"[{MULTIPLIERS}]两$", parts.numeral):  # taels of silver
        return Measure(read_number(parts.numeral[:-1]))
    number, source = read_number(parts.numeral), parts
    second = _second_end(parts)
    if second and not parts.tail:
        number, source = _first_end(parts.numeral, second.numeral), second
    tail = _MONEY_TAIL.match(source.tail + source.after)
    assert tail is not None  # all its parts are optional
    rest = parts.tail[tail.end() :]
    if number is not None:
        if tail["letter"] and (source is parts or number < (read_number(source.numeral) or 0)):
            number *= 1000 if tail["letter"] == "k" else 10_000
        if tail["cents"] or tail["small"]:
            number /= 10 if tail["small"] in ("角", "毛") else 100
        if source is parts:
            change, rest = _change(tail, rest, parts.after)
            number += change
    if _holds_another_number(rest) or re.match(
        "[a-z]", rest or (parts.after if not tail[0] else "")
    ):
        number = None
    before = _CURRENCY_BEFORE.search(parts.lead)
    is_bare = not (before or tail[0].strip(" ("))
    if is_bare and declared is None:
        number = None
    later = _MONEY_TAIL.match(second.after) if second else None
    named = tail["name"] or (before and before[1]) or (later and later["name"])
    named = named or next(iter(re.findall(_NAMED, rest)), None)
    unit = (declared or "CNY") if tail["yuan"] or tail["small"] or "元" in rest else None
    if tail["cents"] or named:
        unit = HUNDREDTHS[tail["cents"]] if tail["cents"] else CURRENCIES[named or ""]
    elif previous and _follows(mention, previous) and not re.search("[、和与或及]", mention.before):
        unit = previous.unit or unit
    return Measure(_signed(number, parts, mention), unit)


def _change(tail: re.Match[str], rest: str, after: str) -> tuple[Decimal, str]:
    """The 五 of 三块五 or the 柒角捌分 after 元, and what is left of the span."""
    if not rest and (more := re.match(rf"零?(?:{_DIGIT}[角毛分](?![钟之]))+", after)):
        rest = more[0]
    is_tenths = tail["small"] in ("角", "毛")
    found = _CHANGE.match(rest)
    if not found or not (tail["yuan"] or tail["name"] or is_tenths):
        return Decimal(0), rest
    left = rest[found.end() :]
    if re.match("[个斤件份只张本瓶杯次天位人碗包盒条]", left):  # 十块三个
        return Decimal(0), ""
    if found["half"]:
        return Decimal("0.5"), left
    if found["digits"] or found["cents"]:
        return (read_number(found["digits"] or found["cents"]) or Decimal(0)) / 100, left
    tenths, last = (int(digit_string(found[name] or "0")) for name in ("tenths", "last"))
    if is_tenths or (rest.startswith("零") and not re.search("[角毛]", found[0])):
        tenths, last = 0, tenths or last
    return Decimal(10 * tenths + last) / 100, left


def read_percent(mention: Mention, previous: Measure | None) -> Measure:
    if re.fullmatch("百分之?百", mention.text):
        return Measure(Decimal(100))
    if mention.text == "半成":
        return Measure(Decimal(5))
    if not (parts := _parts(mention)):
        return Measure()
    second = None if parts.tail else _second_end(parts)
    before, rest = _PERCENT_BEFORE.search(parts.lead), parts.tail
    sign = _PERCENT_SIGN.match(rest + parts.after) or (second and _PERCENT_SIGN.match(second.after))
    if before or sign:
        scale = Decimal(_SCALES.get(before[1] if before else sign[1] if sign else "", "1"))
    elif previous and previous.scale and _follows(mention, previous):
        scale = previous.scale
    else:
        return Measure()
    number = read_number(parts.numeral)
    if sign and not before:
        rest = rest[sign.end() :]
        if number is not None and sign[1] == "成" and re.fullmatch(f"{_DIGIT}{{1,2}}|半", rest):
            number, rest = number + _fraction(rest), ""
    if number is None or _holds_another_number(rest):
        return Measure(scale=scale)
    return Measure(_signed(number * scale, parts, mention), scale=scale)


def _fraction(digits: str) -> Decimal:
    return Decimal("0." + ("5" if digits == "半" else digit_string(digits)))


def read_quantity(mention: Mention, previous: Measure | None) -> Measure:
    parts = _parts(mention)
    if half := re.match("[约近]?半(?=.)", mention.text):
        return Measure(Decimal("0.5"), mention.written[half.end() : len(mention.text)])
    if not parts:
        return Measure()
    parts = _with_unit_whole(parts)
    number, rest = read_number(parts.numeral), ""
    at = len(mention.text) - len(parts.tail)  # where the unit starts in `written`
    if parts.tail:
        found = re.match(
            rf"[ 个]?((?:[mk][23^](?!\d)|/\d+|[^\d{DIGITS}半多几^~至到×*-])*)(.*)", parts.tail
        )
        assert found is not None
        unit = "两" if parts.tail[0] == "两" else re.sub("左右$|以[上下内]$", "", found[1])
        at, rest = at + found.start(1), parts.tail[found.end(1) + (unit == "两") :]
    else:
        second = _second_end(parts)
        if second:
            second = _with_unit_whole(second)
            second = second._replace(after=second.tail + second.after)
            number = _first_end(parts.numeral, second.numeral)
        following = (second or parts).after
        found = _UNIT.match(following)
        unit = found[1] if found else ""
        at += len(mention.after) - len(following) + (found.start(1) if found else 0)
    if number is not None and rest:
        smaller = re.fullmatch(_SMALLER.get(unit, "(半)"), rest)
        number = number + _fraction(smaller[1]) if smaller else None
    number = _signed(number, parts, mention)
    if previous and _follows(mention, previous) and previous.scale and (number or 0) > 0:
        number = None  # 零下5到10度 may end on either side of zero
    is_open_frost = "零下" in parts.lead[-2:] and not parts.tail
    unit = mention.written[at : at + len(unit)].strip()
    return Measure(number, unit or None, Decimal(-1) if is_open_frost else None)


def _with_unit_whole(parts: _Parts) -> _Parts:
    """Gives back what the numeral took of the unit: the 千 of 千克, or 两."""
    numeral, last = parts.numeral[:-1], parts.numeral[-1]
    following = last + (parts.tail or parts.after)
    if last == "两":
        is_unit = not _UNIT.match(following[1:])
    elif following.startswith("千米"):  # 八千米 is 8,000 米
        is_unit = bool(re.search(r"[\d十百万多点] ?$|[十百点].$", numeral))
    else:
        is_unit = bool(_PREFIXED_UNIT.match(following)) and not re.search("万[^亿]$", numeral)
    if not numeral or not is_unit:
        return parts
    if parts.tail or (last in "两兆" and not _UNIT.match(parts.after)):
        return parts._replace(numeral=numeral, tail=last + parts.tail)
    return parts._replace(numeral=numeral, after=following)
