"""Currencies' names and signs, and their codes in ISO 4217."""

from keras_zhparse.extract.reading import fold

_NAMES = {
    "CNY": "人民币 rmb ¥ cn¥",
    "USD": "美元 美金 美圆 美刀 刀 $ us$",
    "EUR": "欧元 欧 €",
    "GBP": "英镑 镑 £",
    "JPY": "日元 日圆 日币 円 jp¥",
    "HKD": "港元 港币 港圆 港纸 hk$",
    "TWD": "新台币 台币 新台币元 nt$ ntd nt",
    "MOP": "澳门元 澳门币 葡币 mop$",
    "KRW": "韩元 韩圆 韩圜 韩币 ₩",
    "AUD": "澳元 澳币 澳大利亚元 澳洲元 a$ au$",
    "CAD": "加元 加币 加拿大元 c$ ca$",
    "SGD": "新加坡元 新加坡币 新元 新币 坡币 星币 s$",
    "NZD": "新西兰元 纽元 纽币 纽西兰元 nz$",
    "CHF": "瑞士法郎 瑞郎",
    "RUB": "卢布 俄罗斯卢布 ₽",
    "THB": "泰铢 泰币 铢 ฿",
    "INR": "印度卢比 ₹",
    "IDR": "印尼盾 印尼卢比 印度尼西亚盾",
    "VND": "越南盾 越盾 ₫",
    "MYR": "林吉特 令吉 马币 马来西亚林吉特",
    "PHP": "菲律宾比索 菲律宾披索",
    "MXN": "墨西哥比索",
    "ARS": "阿根廷比索",
    "BRL": "雷亚尔 巴西雷亚尔 r$",
    "ZAR": "兰特 南非兰特",
    "TRY": "土耳其里拉",
    "AED": "阿联酋迪拉姆",
    "SAR": "沙特里亚尔",
    "SEK": "瑞典克朗",
    "NOK": "挪威克朗",
    "DKK": "丹麦克朗",
    "PLN": "兹罗提 波兰兹罗提",
}
# Several countries use each of the last.
CURRENCIES: dict[str, str | None] = {
    name: code for code, names in _NAMES.items() for name in [code.lower(), *fold(names).split()]
} | dict.fromkeys(
    ("比索", "披索", "克朗", "卢比", "法郎", "里拉", "迪拉姆", "里亚尔", "第纳尔", "马克")
)
HUNDREDTHS = {"美分": "USD", "欧分": "EUR", "便士": "GBP", "港仙": "HKD"}
# These name a currency only after a number.
ONLY_AFTER = ("刀", "欧", "镑", "铢", "円", "新元", "加元")
