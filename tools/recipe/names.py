"""Real and invented names by kind, with `|` between their words, and the encoder's word lists."""

import re
from functools import cache
from pathlib import Path
from random import Random

from keras_zhparse.files import read_lines
from keras_zhparse.text.folding import fold_strings

FOLDER = Path(__file__).parents[1] / "entities"
_CEDICT_ENTRY = re.compile(r"(\S+) (\S+) \[(.)")
_SHORT_WORD = re.compile("[一-鿿]{2,4}")
_BODIES = (
    "人民|法院 中级|人民|法院 人民|检察院 公安局 教育局 税务局 统计局 交通|运输局 "
    "市场|监督|管理局 人民|政府 人民|医院 中医院 妇幼|保健院 中心|医院 第一|中学 实验|小学 "
    "职业|技术|学院 师范|大学 消费者|协会 气象台"
)
_FORMS = "有限|公司 有限|公司 有限|公司 股份|有限|公司 股份|有限|公司 有限|责任|公司 集团|有限|公司"
_MODELS = ("", "", "", " Pro", " Max", " Plus", " Ultra", " mini", "s", "L")


@cache
def listed(kind: str) -> list[str]:
    """A whole name of one character, or of mere digits, would only mislead."""
    lines = filter(None, read_lines(FOLDER / f"names-{kind}.txt"))
    return [each for each in lines if kind.startswith("part-") or (each[1:] and not each.isdigit())]


def _divisions(lexicons: Path) -> dict[str, list[str]]:
    levels: dict[str, list[str]] = {}
    for line in read_lines(lexicons / "places.tsv.gz"):
        level, _, name = line.split("\t")
        if re.fullmatch("[一-鿿]{2,4}[省市区县镇乡]", name) and "辖" not in name:
            levels.setdefault(level, []).append(name)
    return levels


def _shops(lexicons: Path) -> list[str]:
    rows = (line.split("\t") for line in read_lines(lexicons / "brands.tsv"))
    return [name for name, kind in rows if kind.startswith("brands/")]


class Inventor:
    """Each kind of name mixes real ones with ones that only the context can give away."""

    def __init__(self, lexicons: Path, random: Random) -> None:
        self._random, self._pick = random, random.choice
        self._divisions = _divisions(lexicons)
        self._cities = self._divisions["provinces"] * 4 + self._divisions["cities"]
        self._shops = [name for name in _shops(lexicons) if _SHORT_WORD.fullmatch(name)]
        self.writers = {
            "PER": self._person,
            "PER-surname": self._surname,
            "PER-foreign": self._foreigner,
            "LOC": self._place,
            "ORG": self._company,
            "ORG-registered": self._registered,
            "ORG-institution": self._institution,
            "ORG-team": lambda: self._from("team"),
            "PRODUCT": self._product,
            "WORK": lambda: self._from("work"),
        }

    def _from(self, kind: str) -> str:
        return self._pick(listed(kind))

    def _surname(self) -> str:
        surnames = listed("part-surname")
        return surnames[int(len(surnames) * self._random.random() ** 2)]

    def _person(self) -> str:
        surname, first, second = self._surname(), *(self._from("part-given") for _ in range(2))
        familiar = (self._pick("小老") + surname, self._pick("小阿") + first, first * 2)
        return self._pick(
            (
                *[surname + first + second] * 8,
                *[surname + first] * 4,
                *[self._from("person")] * 4,
                self._pick((*familiar, first + second)),
                self._pick((*familiar, surname + self._pick(("某", "某某", "某" + first)))),
                self._pick((self._from("part-japanese"), self._foreigner())),
                self._foreigner(),
            )
        )

    def _foreigner(self) -> str:
        return "|·|".join(self._from("part-foreign") for _ in range(self._pick((1, 1, 2))))

    def _city(self) -> str:
        return self._pick(self._cities)[: self._pick((-1, -1, None))]

    def _place(self) -> str:
        area, street = (self._pick(self._divisions[level]) for level in ("areas", "streets"))
        invented = self._core() + self._pick(("路", "街", "村", "镇", "湖", "山", "|公园", "|广场"))
        real = [self._from("place"), self._city()] * 4
        return self._pick((*real, area, area[:-1], street, invented))

    def _core(self) -> str:
        core = self._from("part-brand")
        while len(core) < 2:
            core += self._from("part-brand")[0]
        return core

    def _company(self) -> str:
        traded = f"{self._core()}|{self._pick((self._from('part-trade'),) * 5 + ('集团', '股份'))}"
        real = self._from("company")
        return self._pick((*[real] * 12, *[traded] * 5, self._pick(self._shops), self._core()))

    def _registered(self) -> str:
        city, trade, form = self._city(), self._from("part-trade"), self._pick(_FORMS.split())
        core = self._pick((self._core(), self._core(), self._from("company").partition("|")[0]))
        bracketed = f"（|{city.removesuffix('市')}|）"
        return self._pick(
            (
                *[f"{city}|{core}|{trade}|{form}", f"{core}|{trade}|{form}"] * 3,
                *[f"{core}|{trade}|{bracketed}|{form}", f"{core}|{bracketed}|{trade}|{form}"],
                *[f"{core}|{trade}|{form}|{city}|分公司", f"{city}|{core}|{trade}|公司"],
                *[f"{core}|公司", f"{core}|集团"],
            )
        )

    def _institution(self) -> str:
        seat = self._pick(self._divisions[self._pick(("cities", "areas"))])
        real = self._from("institution")
        return self._pick((real, real, f"{seat}|{self._pick(_BODIES.split())}"))

    def _product(self) -> str:
        real = self._from("product")
        if not (numbered := re.fullmatch(r"(.{2,}?)\d+[ A-Za-z]*", real)):
            return real
        return self._pick(
            (real, f"{numbered[1]}{self._random.randint(1, 99)}{self._pick(_MODELS)}")
        )


def word_lists(lexicons: Path) -> list[list[str]]:
    """Folded, and with no word in two. Names that are also plain words have lists of their own."""

    def thuocl(*topics: str) -> list[str]:
        paths = (path for topic in topics for path in lexicons.glob(f"thuocl/THUOCL_{topic}.txt"))
        return [
            fields[0] for path in paths for line in read_lines(path) if (fields := line.split())
        ]

    def short(*groups: list[str]) -> set[str]:
        words = fold_strings([word.replace("|", "") for group in groups for word in group])
        return set(filter(_SHORT_WORD.fullmatch, words))

    entries: list[list[str]] = [[], []]  # CC-CEDICT gives a name's pinyin a capital
    for line in read_lines(lexicons / "cc-cedict.txt.gz"):
        if entry := _CEDICT_ENTRY.match(line):
            entries[entry[3].isupper()] += entry[1], entry[2]
    plain, proper = map(short, entries)
    levels = _divisions(lexicons)
    divisions = [name for level in ("provinces", "cities", "areas") for name in levels[level]]
    places = short(listed("place"), divisions, [name[:-1] for name in divisions])
    companies = short(listed("company"), _shops(lexicons))
    bodies = short(listed("institution"), listed("team"))
    products, works, people = (short(listed(kind)) for kind in ("product", "work", "person"))
    ordered = [
        *(plain & (companies | bodies), plain & (products | works), plain & (places | people)),
        *(plain, places, companies, bodies, people, products, works, proper),
        *(short(thuocl("lishimingren")), short(thuocl("diming")), short(thuocl("*"))),
    ]
    lists = [sorted(words.difference(*ordered[:at])) for at, words in enumerate(ordered)]
    return list(filter(None, lists))
