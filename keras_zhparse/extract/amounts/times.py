"""Clock times."""

import re

from keras_zhparse.extract.amounts.mentions import JOINER, Mention
from keras_zhparse.extract.amounts.numerals import read_integer

_N = r"[\d零〇一二两三四五六七八九十]"
_PERIOD = re.compile(
    "凌晨|清晨|早晨|[一清]早|[早晚]上|[上中下正]午|午[后间夜]|傍晚|黄昏|[深半]夜|[夜晚][里间]"
    f"|[今明昨前当每][早晚夜晨]|[早晚夜晨](?= ?{_N})|(?<![a-z])[ap]\\.?m(?![a-z])"
)
_CLOCK = re.compile(
    rf"(?:差(?P<short>{_N}+)(?P<unit>分|刻)钟?)?(?P<hour>{_N}+) ?"
    rf"(?:[点时:]钟?|(?=[ap]\.?m)|(?={JOINER}{_N}+[点时]))(?P<to>差)?过?"
    rf"(?:(?P<half>半)|(?P<quarters>{_N})刻|(?P<minute>{_N}+)分?钟?(?::?(?P<second>{_N}+)秒?)?)?"
)
_DATE = re.compile(
    rf".*(?:{_N}[日号]|(?:周|星期|礼拜)[一二三四五六日天]|\d{{4}}[-/.]\d\d?[-/.]\d\d?)"
)
_MERIDIEM = re.compile(r"^ ?[ap]\.?m(?![a-z])")
_JOINER = re.compile(JOINER)
_LONGEST = 50


def read_time(mention: Mention, previous: str | None, date: str) -> str | None:
    """The mention before gives `previous` if it is a time, and `date` if it is one, as 昨晚 is."""
    if len(mention.text) > _LONGEST:
        return None
    dated = _DATE.match(mention.text)
    text = mention.text[dated.end() if dated else 0 :]
    if ending := re.match(f"(?:{JOINER}{_N}+)?([点时])", mention.after):  # the 9 of 9至11点
        text += ending[1] * bool(re.fullmatch(f"[^点时:]*{_N}", text))
    # The part of the day may hold a numeral: 一早.
    found = _CLOCK.search(_PERIOD.sub(lambda period: period[0].replace("一", "清"), text))
    if not found or re.search(f"{_N}|[多几]|^[个小]", text[found.end() :]):
        return None
    rest = text[found.end() :] + mention.after
    hour, minute, second = (
        read_integer(found[name] or "0") for name in ("hour", "minute", "second")
    )
    if not found["minute"] and (found["half"] or rest.startswith("半")):
        minute = 30
    elif found["quarters"]:
        minute = 15 * (read_integer(found["quarters"]) or 4)
    if hour is None or minute is None or second is None or minute > 59 or second > 59:
        return None
    if hour > 24 or (hour == 24 and minute):
        return None
    so_far = date * mention.adjoins + mention.before + text[: found.end()]
    clause = re.split("[,。;!?\n]", so_far)[-1]
    periods = _MERIDIEM.findall(rest) or _PERIOD.findall(clause)
    if periods:
        hour = _hour_in(periods[-1].strip(), hour)
    elif previous and mention.adjoins and _JOINER.fullmatch(mention.before) and text[0] != "0":
        is_range = not re.search("[、和与或及]", mention.before)
        hour = _hour_after(previous, hour, minute, is_range)
    if found["short"]:
        minute = -(read_integer(found["short"]) or 0) * (15 if found["unit"] == "刻" else 1)
    elif found["to"]:
        minute = -minute
    if minute < 0:
        hour, minute = divmod((hour * 60 + minute) % (24 * 60), 60)
    return f"{hour:02}:{minute:02}" + (f":{second:02}" if found["second"] else "")


def _hour_in(period: str, hour: int) -> int:
    if hour > 12:
        return hour
    if period in ("凌晨", "午夜", "半夜") or period[0] == "a":
        return hour % 12 if hour < 9 or hour == 12 or period[0] in "a凌" else hour + 12
    if "晚" in period or "夜" in period:  # the night runs on past midnight
        return hour % 12 if hour < (4 if "晚" in period else 6) or hour == 12 else hour + 12
    if period in ("中午", "正午", "午间"):
        return hour + 12 if hour < 4 else hour
    return hour % 12 + 12 if period in ("下午", "午后", "黄昏") or period[0] == "p" else hour


def _hour_after(previous: str, hour: int, minute: int, is_range: bool) -> int:
    """下午3点到5点 ends at the first 5 o'clock after its start."""
    start = int(previous[:2]), int(previous[3:5])
    if hour > 12 or (hour, minute) > start:
        return hour
    if not is_range:
        return hour + 12 if start[0] > 12 > hour else hour
    return (hour + 12) % 24 if (hour + 12, minute) > start else hour
