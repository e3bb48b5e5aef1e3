"""Dates, times and amounts, invented in the ways that people write them."""

from collections.abc import Callable
from random import Random

_DIGITS = "零一二三四五六七八九"
_FINANCIAL = str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟")
_CURRENCIES = (
    "美元 美元 美元 美金 欧元 英镑 日元 日圆 港元 港币 韩元 澳元 加元 新元 卢布 卢比 泰铢 "
    "瑞士法郎 新台币 台币 人民币"
)
_UNITS = (
    "米 米 公里 公里 千米 厘米 毫米 微米 纳米 公分 公尺 英里 英尺 英寸 寸 海里 平方米 平方米 "
    "平米 平方公里 平方公尺 坪 亩 公顷 立方米 升 公升 毫升 加仑 克 千克 公斤 公斤 斤 斤 毫克 "
    "微克 公克 吨 吨 公吨 磅 盎司 克拉 摄氏度 度 瓦 千瓦 兆瓦 千瓦时 伏 千伏 毫安时 赫兹 分贝 "
    "千卡 大卡 马力 公里每小时 米每秒 毫米汞柱"
)
_SYMBOLS = (
    "kg kg g mg t km km m cm cm mm nm ml mL L ℃ ℃ °C ㎡ W kW MW kWh V mAh Hz GHz dB GB MB TB G "
    "km/h m/s mmHg mmol/L mg/L Mbps MPa kcal"
)


def spelled(number: int) -> str:
    """In Chinese numerals, with the 一 of 一十."""
    for size, unit in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= size:
            high, low = divmod(number, size)
            rest = "零" * (low < size // 10) + spelled(low) if low else ""
            return spelled(high) + unit + rest
    return _DIGITS[number]


def _spoken(number: int) -> str:
    text = spelled(number)
    if text[0] == "二" and text[1:2] in tuple("百千万亿") and number % 3:
        return "两" + text[1:]
    return text[1:] if text.startswith("一十") else text


def _digit_by_digit(number: int, zero: str = "零") -> str:
    return "".join(_DIGITS[int(digit)] for digit in str(number)).replace("零", zero)


def _whole(random: Random, digits: float) -> int:
    number = int(10 ** random.uniform(0.1, digits))
    return int(float(f"{number:.{random.choice((1, 2, 2, 3, 9))}g}"))


def _arabic(random: Random, digits: float) -> str:
    number = _whole(random, digits)
    text = f"{number:,}" if random.random() < 0.25 else str(number)
    return text + random.choice(
        ("", "", "", f".{random.randrange(10)}", f".{random.randrange(100)}")
    )


def _chinese(random: Random, digits: float) -> str:
    number = _whole(random, digits)
    if number < 1000 and random.random() < 0.2:
        return f"{_spoken(number)}点{_digit_by_digit(random.randrange(1, 30))}"
    return "两" if number == 2 else _spoken(number)


def _number(random: Random, large: float) -> str:
    write = _arabic if random.random() < 0.65 else _chinese
    if random.random() < large:
        return write(random, 3) + random.choice(
            ("万", "万", "万", "亿", "亿", "万亿", "多万", "余万")
        )
    number = write(random, 4)
    return number + random.choice(("", "", "多", "余")) * (number[-1] in "0十百千")


def date(random: Random) -> str:
    pick = random.choice
    year = pick(
        (random.randint(1990, 2035), random.randint(1990, 2035), random.randint(1600, 2000))
    )
    month, day = random.randint(1, 12), random.randint(1, 31)
    write: Callable[[int], str] = str if random.random() < 0.7 else _spoken
    m, d = f"{write(month)}月", write(day) + pick("日日号")
    y = f"{year if write is str else _digit_by_digit(year, pick('零〇'))}年"
    if random.random() < 0.1:
        y = f"民国{write(random.randint(60, 120))}年"
    mark = pick("--/.")
    relative_year = pick(("今年", "去年", "明年", "前年", "后年", "次年", "同年"))
    relative_month = pick(("本月", "上月", "下月", "上个月", "下个月", "这个月"))
    weekday = pick(("周", "周", "星期", "礼拜")) + pick("一二三四五六日天")
    return pick(
        (
            *[y + m + d, m + d] * 3,
            *[y, y + m, weekday, pick(("上", "下", "这", "上个", "下个", "下下")) + weekday] * 2,
            *[pick(("今天", "明天", "昨天", "前天", "后天", "今日", "昨日", "明日"))] * 3,
            pick(("大前天", "大后天", "本" + weekday)),
            *[f"{year}{mark}{month:02}{mark}{day:02}", f"{year}{mark}{month}{mark}{day}"],
            *[m + pick(("", "份")), relative_year, relative_year + m + pick(("", d))],
            *[relative_month, relative_month + d, f"{year}年{month:02}月{day:02}日"],
        )
    )


def time(random: Random) -> str:
    pick = random.choice
    hour, minute = random.randint(1, 12), pick((5 * random.randint(1, 11), random.randint(1, 59)))
    write: Callable[[int], str] = pick((str, _spoken))
    parts = (
        "凌晨 清晨 早上 早上 上午 上午 中午 下午 下午 傍晚 晚上 晚上 晚 夜里 半夜 今晚 明早 昨晚"
    )
    part = pick(parts.split()) * (random.random() < 0.7)
    clock = ("两" if hour == 2 and write is not str else write(hour)) + "点"
    if not part and clock == "一点":  # far more often "a little"
        part = "下午"
    minutes = "零" * (minute < 10 and write is not str) + write(minute)
    return pick(
        (
            *[part + clock, part + clock + "半", f"{random.randint(0, 23):02}:{minute:02}"] * 2,
            part + clock + pick(("钟", "一刻", "三刻", minutes, minutes + "分", minutes + "分")),
            part + clock + minutes + pick(("", "分")),
            f"{part}{hour}:{pick((0, 30, minute)):02}",
            f"{random.randint(0, 23)}:{minute:02}" + pick(("", f":{random.randint(0, 59):02}")),
            f"{part or '上午'}{write(hour)}时" + pick(("", minutes + "分")),
            f"{random.randint(0, 23)}时{minute}分",
        )
    )


def money(random: Random) -> str:
    pick, currency = random.choice, random.choice(_CURRENCIES.split())
    one, other = (pick(_DIGITS[1:]) for _ in range(2))
    cents = pick(("", "", "", f"{one}角", f"{one}角{other}分"))
    formal = (spelled(_whole(random, 8)) + pick("元元元圆") + cents).translate(_FINANCIAL)
    named = pick(("人民币", "人民币", "新台币", "港币", "美金"))
    return pick(
        (
            *[_number(random, 0.5) + "元"] * 6,
            *[_number(random, 0.6) + currency, pick(("", named)) + formal] * 3,
            *[_number(random, 0.05) + pick(("块", "块", "块钱"))] * 2,
            named + _number(random, 0.5) + "元",
            _number(random, 0.5) + "元" + pick(("人民币", "新台币")),
            pick(("¥", "¥", "$", "€", "£", "US$", "HK$", "NT$", "RMB", "USD")) + _arabic(random, 5),
            pick(
                (_chinese(random, 1.5) + "块" + one, f"{_whole(random, 2)}块{_whole(random, 0.9)}")
            ),
            f"{_chinese(random, 1)[0]}毛" + pick(("", "钱", other)),
            _mixed(random) + pick(("元", "元", currency)),
        )
    )


def _mixed(random: Random) -> str:
    high, digit = _whole(random, 2), random.randint(1, 9)
    return random.choice(
        (f"{high}亿{digit}千万", f"{high}万{digit}千", f"{high}万{_whole(random, 3.9)}")
    )


def bare_money(random: Random) -> str:
    """With no unit, for a sentence that makes the meaning plain."""
    pick = random.choice
    clipped = pick("一两三四五六七八九") + pick("百千万") + pick(_DIGITS[1:])
    return pick((_number(random, 1), _number(random, 1), _number(random, 0), clipped))


def percent(random: Random) -> str:
    pick = random.choice
    return pick(
        (
            *[pick(("", "", "", "", "", "", "", "-", "+")) + _arabic(random, 2.2) + "%"] * 6,
            *[pick(("", "", "", "", "负")) + "百分之" + _chinese(random, 2).replace("两", "二")]
            * 3,
            pick(("千分之", "万分之")) + pick(_DIGITS[1:]),
            *[pick("一两三四五六七八九3578") + "成" + pick(("", "", "", "五", "二"))] * 2,
        )
    )


def quantity(random: Random) -> str:
    pick = random.choice
    return pick(
        (
            *[_number(random, 0.08) + pick(_UNITS.split())] * 12,
            *[_arabic(random, 3.5) + pick(("", "", "", " ")) + pick(_SYMBOLS.split())] * 7,
            pick(("-", "零下")) + _arabic(random, 1.5) + pick(("℃", "度", "摄氏度")),
            pick(("半", "两", "三")) + pick(("斤", "公斤", "米", "吨")),
            pick(("一米" + pick("五六七八") + pick(("", "五", "二")), pick("一两三五") + "斤半")),
        )
    )


WRITERS = {
    "DATE": date,
    "TIME": time,
    "MONEY": money,
    "MONEY-bare": bare_money,
    "PERCENT": percent,
    "QUANTITY": quantity,
}
