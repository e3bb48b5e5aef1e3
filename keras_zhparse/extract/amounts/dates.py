"""Calendar days, months and years, written out or counted from today."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from keras_zhparse.extract.amounts.mentions import JOINER, Mention
from keras_zhparse.extract.amounts.numerals import digit_string, read_integer
from keras_zhparse.extract.reading import fold


class Day(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None

    def as_date(self) -> date | None:
        return (
            date(self.year, self.month, self.day) if self.year and self.month and self.day else None
        )

    def iso(self) -> str | None:
        if not (self.year or self.month):
            return None
        parts = [f"{part:02}" for part in (self.month, self.day) if part]
        return "-".join([f"{self.year:04}" if self.year else "-", *parts])


class _Unknown(ValueError):
    """The text names a date that cannot be worked out."""


_N = r"[\d零〇○o一二两三四五六七八九十廿卅百千壹贰叁肆伍陆柒捌玖拾]"
_YEAR = (
    rf"(?P<era>民国|[公西]元)? ?(?P<year>{_N}+|元) ?年度?"
    "|(?P<years>大*[前后]|[今本去明上下同当该次翌来隔])一?年度?"
)
_MONTH = rf"(?P<month>{_N}+|元) ?月份?|(?P<months>上+|下+|[本这今同当该次翌])一?个?月份?"
_WRITTEN = re.compile(
    rf"(?:(?:{_YEAR})的? ?)?(?:(?:{_MONTH})的? ?)?(?:(?P<day>{_N}+) ?(?P<unit>[日号])?)?"
)
_LEADING = re.compile(rf"(?:民国|[公西]元|(?:(?:{_YEAR})的? ?)?(?:(?:{_MONTH})的? ?)?)$")
_FIGURES = re.compile(
    r"(民国)? ?(\d{2,4}) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d\d?)"
    r"|(民国)?(\d{4})[-/.]?(\d\d?)(?:(\d\d))?(?![\d年])"
)
_MONTH_AND_DAY = re.compile(r"(\d\d?)[-/.·](\d\d?)(?:[-/.](\d{4}))?[日号]?")
_NEAR_DAY = re.compile(
    "(大*[前后]|[今本明昨当同该次翌隔]|第二)(?:[天日晚早晨夜]|儿个?)|(?:今|昨|明)(?=$|\\()"
)
_WEEKDAY = re.compile(
    "(上+|下+|[本这])?一?个?(?:周|星期|礼拜)的?(?:周|星期)?([一二三四五六日天1-7])"
)
_COUNTED = re.compile(rf"({_N}{{1,3}})(天|周|个?星期|个?礼拜|个月|年)[之以]?([前后])")
_LUNAR = re.compile(
    "[农阴旧]历|[正腊冬闰]月|闰.月|月初[一二三四五六七八九十\\d]|月廿[一二三四五六七八九](?![日号])|[公西]元前|民国前"
)
_NO_DAY = re.compile(
    rf"第|季|[至到].*[年月日号天]|年代|世纪|节|最后|[前后].+[天月]|^[日号]?{JOINER}.|^\d(?!\d?[:点时])|^[多几余代]"
)
_OFFSETS = {"今": 0, "本": 0, "这": 0, "明": 1, "来": 1, "昨": -1, "去": -1, "后": 2, "前": -2}
_FROM_LAST = {"同": 0, "当": 0, "该": 0, "次": 1, "翌": 1, "隔": 1, "第二": 1}
_CONTINUES = re.compile(rf"(?:\(.{{2,3}}\))?.{{0,10}}?{JOINER}")
_ROC_START = 1911


class Calendar:
    """Reads a document's dates in order, since one may lean on the last."""

    def __init__(self, today: date | None) -> None:
        self._today = Day(today.year, today.month, today.day) if today else Day()
        self._last = Day()
        self._last_end = -100
        self._counts_roc_years = False

    def read(self, mention: Mention, text: str) -> str | None:
        """`text` is the folded document."""
        is_near = 0 <= mention.start - self._last_end < 20
        gap = text[self._last_end : mention.start] if is_near else None
        try:
            day = self._day(mention, gap)
            date(day.year or 2000, day.month or 1, day.day or 1)  # refuses 2月30日
        except (ValueError, OverflowError):
            day = Day()
        self._last, self._last_end = day, mention.start + len(mention.text)
        return day.iso()

    def _day(self, mention: Mention, gap: str | None) -> Day:
        text = re.sub("^(?:截至|中华|[自从于在到至约])", "", mention.text)
        is_recurring = mention.before.endswith("每")
        if is_recurring or _LUNAR.search(mention.before[-3:] + text + mention.after[:2]):
            raise _Unknown
        if found := _NEAR_DAY.match(text):
            if not _NO_DAY.search(text[found.end() :]):
                return self._shifted(found[1] or found[0], "天")
        elif found := _WEEKDAY.match(text):
            return self._weekday(found, mention.before, gap)
        elif found := _COUNTED.fullmatch(text):
            count = _integer(found[1]) * (1 if found[3] == "后" else -1)
            return _moved(self._today, count, found[2].removeprefix("个"))
        is_traditional = _has_traditional(mention)
        if found := _MONTH_AND_DAY.fullmatch(text.split(" ")[0]):
            first, second = _integer(found[1]), _integer(found[2])
            if not found[3]:
                return self._completed(Day(None, first, second), gap)
            if first != second and max(first, second) <= 12:
                raise _Unknown  # 03/04/2025
            return Day(int(found[3]), *sorted((first, second)))
        if found := _FIGURES.match(text):
            era, year, month, day = found.groups()[:4] if found[2] else found.groups()[4:]
            _check_rest(re.sub(r"^[ t-]?\d\d?:.*", "", text[found.end() :]))
            era = era or ("民国" if mention.before.endswith("民国") else None)
            month_and_day = map(_integer, filter(None, (month, day)))
            return Day(self._year(year, era, is_traditional), *month_and_day)
        return self._completed(self._written(text, mention, is_traditional), gap)

    def _written(self, text: str, mention: Mention, is_traditional: bool) -> Day:
        if re.fullmatch(f"(?:.*年|民国)?{_N}+", text):  # the 3 of 3至5月
            unit = re.match(rf"(?:{JOINER}{_N}+)?([年月日号])", mention.after)
            text += unit[1] if unit else "年" if re.fullmatch(r"\d{4}", text) else ""
        leading = _LEADING.search(mention.before)
        found = _WRITTEN.match((leading[0] if leading else "") + text)
        if not found or found.end() <= len(found.string) - len(text):
            found = _WRITTEN.match(text)
        assert found is not None  # all its parts are optional
        rest = found.string[found.end() :]
        has_month = found["month"] or found["months"]
        has_day = found["day"] and (
            found["unit"] or (has_month and rest[:1] not in tuple("点时:个"))
        )
        _check_rest(rest)
        day = Day()
        if found["year"]:
            day = Day(self._year(found["year"], found["era"], is_traditional))
        elif found["years"]:
            day = self._shifted(found["years"], "年")
        if found["month"]:
            day = day._replace(month=_integer(found["month"]))
        elif found["months"]:
            day = self._shifted(found["months"], "月")
        if has_day and day.year and not day.month:
            raise _Unknown
        return day._replace(day=_integer(found["day"])) if has_day else day

    def _year(self, numeral: str, era: str | None, is_traditional: bool) -> int:
        digits = digit_string(numeral.replace("o", "0"))
        year = int(digits) if digits.isdecimal() else _integer(numeral)
        self._counts_roc_years |= era == "民国"
        if era == "民国" or (not era and year < 200 and self._counts_roc_years):
            return year + _ROC_START
        if not era and 100 <= year <= 130 and is_traditional:
            return year + _ROC_START
        if len(digits) == 2 and digits[0] == "0":
            return 2000 + year
        if not year or (not era and year <= 130):
            raise _Unknown  # 98年 may be 1998, or 2009 in Taiwan; 康熙三年 is neither
        return year

    def _shifted(self, word: str, unit: str) -> Day:
        if word in _FROM_LAST:
            return _moved(self._last, _FROM_LAST[word], unit)
        if word[0] in "上下":
            return _moved(self._today, len(word) * (1 if word[0] == "下" else -1), unit)
        offset = _OFFSETS[word[-1]]
        return _moved(self._today, offset + (len(word) - 1) * (offset // 2), unit)

    def _weekday(self, found: re.Match[str], before: str, gap: str | None) -> Day:
        _check_rest(found.string[found.end() :])
        weekday = "一二三四五六日".find(found[2].replace("天", "日"))
        weekday = int(found[2]) - 1 if weekday < 0 else weekday
        leading = re.search(
            "(?:上+|下+)(?=个|周的?$)|(?<![早晚以加线网一])(?:上+|下+)$", before[-4:]
        )
        which = found[1] or (leading[0] if leading and not before.endswith("上") else "")
        if not which and gap is not None and re.fullmatch("[ (,]*", gap):  # 3月20日（周五）
            return self._last
        leans = not which and gap is not None and _CONTINUES.fullmatch(gap)
        base = (self._last if leans else self._today).as_date()
        if not base:
            raise _Unknown
        days = weekday - base.weekday() + 7 * (which.count("下") - which.count("上"))
        if leans and days < 0 and re.search("[至到~—-]", gap or ""):
            days += 7
        return _moved(Day(base.year, base.month, base.day), days, "天")

    def _completed(self, day: Day, gap: str | None) -> Day:
        """The 5日 of 2024年5月1日至5日 takes what it lacks from the date before it."""
        last = self._last
        if day.year or gap is None or not (day.month or day.day):
            return day
        whole = Day(last.year, day.month or last.month, day.day)
        if whole.month and gap in ("", "的", " ", "("):
            return whole
        if not whole.month or not _CONTINUES.fullmatch(gap) or re.search("[,。;]", gap):
            return day
        if (whole.month or 0, whole.day or 99) >= (last.month or 0, last.day or 0):
            return whole
        if not re.search("[至到~〜—–-]", gap):
            return day
        if day.month:
            return whole._replace(year=last.year and last.year + 1)
        return _moved(last, 1, "月")._replace(day=day.day)


def _has_traditional(mention: Mention) -> bool:
    return any(
        "一" <= each <= "鿿" and each not in "着乾" and fold(each) != each
        for each in mention.nearby
    )


def _check_rest(rest: str) -> None:
    if _NO_DAY.search(rest):
        raise _Unknown


def _integer(numeral: str) -> int:
    number = 1 if numeral == "元" else read_integer(numeral)
    if not number:
        raise _Unknown
    return number


def _moved(base: Day, count: int, unit: str) -> Day:
    if unit == "年" and base.year:
        return Day(base.year + count)
    if unit == "月" and base.year and base.month:
        year, month = divmod(base.year * 12 + base.month - 1 + count, 12)
        return Day(year, month + 1)
    if unit not in ("年", "月") and (start := base.as_date()):
        moved = start + timedelta(count * (1 if unit == "天" else 7))
        return Day(moved.year, moved.month, moved.day)
    if not count and unit == "天" and base.day:  # 当天, after a date with no year
        return base
    raise _Unknown
