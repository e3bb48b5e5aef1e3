"""Entities in two dialogue corpora, found by looking in each turn for the values that annotate it.

The tables from their slots and attributes to labels are model-written.
"""

import io
import json
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from sources.converters import Files, Lines, Span, record


def _label_of(groups: dict[str, str]) -> dict[str, str]:
    return {key: label for label, keys in groups.items() for key in keys.split()}


# A slot called 名称 takes its domain's label.
_CROSSWOZ_SLOTS = _label_of(
    {
        "ATTRACTION": "景点 周边景点",
        "HOTEL": "酒店 周边酒店",
        "RESTAURANT": "餐馆 周边餐馆",
        "STATION": "出发地附近地铁站 目的地附近地铁站",
        "PLACE": "出发地 目的地",
        "ADDRESS": "地址",
        "DISH": "推荐菜",
        "DURATION": "游玩时间",
        "HOURS": "营业时间",
        "MONEY": "门票 价格 人均消费",
        "PHONE": "电话",
        "RATING": "评分",
    }
)
_KDCONV_VALUES = _label_of(
    {
        "PER": "主演 导演 编剧 制片人 制作人 专辑歌手 歌手 歌曲原唱 谱曲 填词 编曲 作词 作曲 "
        "配偶 妻子 丈夫 儿子",
        "ORG": "毕业院校 出品公司 唱片公司 经纪公司 发行公司",
        "LOC": "出生地 国籍 制片地区 拍摄地点",
        "WORK": "代表作品 所属专辑",
        "ATTRACTION": "周边景点",
        "ADDRESS": "地址",
        "DATE": "出生日期 逝世日期 发行时间 上映时间",
        "DURATION": "建议游玩时间 片长 歌曲时长",
        "MONEY": "制片成本 票房 全球票房",
        "PHONE": "电话",
        "QUANTITY": "身高 体重",
    }
)
# What has one of these attributes is of this kind.
_KDCONV_SUBJECTS = _label_of(
    {
        "PER": "职业 国籍 出生地 出生日期 毕业院校 星座 身高 代表作品",
        "ORG": "公司名称 经营范围 总部地点",
        "WORK": "主演 导演 上映时间 片长 发行时间 专辑歌手 曲目数量 歌曲原唱 所属专辑 谱曲 填词",
        "ATTRACTION": "周边景点 门票 开放时间 建议游玩时间 地址",
    }
)
_NUMERIC = {"DATE", "DURATION", "HOURS", "MONEY", "PHONE", "QUANTITY", "RATING"}
_NAMES = {"LOC", "ORG", "PER", "WORK"}
_LISTED = re.compile("[^、，,；;/《》]+")
_GLOSS = re.compile("（.*）$")  # tells apart entries of one name


def crosswoz(files: Files) -> Lines:
    """Turns about taxis hold the placeholders #CX and #CP, and are left out."""
    for path, content in files.items():
        seen = set()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            dialogues = json.loads(archive.read(PurePosixPath(path).stem))
        for identifier, dialogue in dialogues.items():
            for turn in dialogue["messages"]:
                labels = {
                    value: label
                    for _, domain, slot, value in turn["dialog_act"]
                    if (label := _CROSSWOZ_SLOTS.get(domain if slot == "名称" else slot))
                }
                if (text := turn["content"].strip()) not in seen and "#" not in text:
                    seen.add(text)
                    yield record(identifier, text, _mentions(text, labels), partial=True)


def kdconv(files: Files) -> Lines:
    """A turn may mention what any turn of its dialogue cites."""
    dialogues = {path: json.loads(content) for path, content in files.items()}
    kinds = _kinds(fact for some in dialogues.values() for each in some for fact in _facts(each))
    for path, some in dialogues.items():
        seen = set()
        for number, dialogue in enumerate(some):
            identifier = f"{PurePosixPath(path).parent.name}-{number}"
            labels: dict[str, str] = {}
            for fact in _facts(dialogue):
                if label := _KDCONV_VALUES.get(fact["attrname"]):
                    value = _GLOSS.sub("", fact["attrvalue"])
                    values = _LISTED.findall(value) if label in _NAMES else [value]
                    labels |= dict.fromkeys(map(str.strip, values), label)
                if fact["name"] in kinds:
                    labels[_GLOSS.sub("", fact["name"])] = kinds[fact["name"]]
            for turn in dialogue["messages"]:
                if (text := turn["message"].strip()) not in seen:
                    seen.add(text)
                    yield record(identifier, text, _mentions(text, labels), partial=True)


def _facts(dialogue: dict[str, Any]) -> list[dict[str, str]]:
    return [fact for turn in dialogue["messages"] for fact in turn.get("attrs", ())]


def _kinds(facts: Iterable[dict[str, str]]) -> dict[str, str]:
    """The knowledge base gives its entries no types, so their attributes vote."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for fact in facts:
        if fact["attrname"] in _KDCONV_SUBJECTS:
            votes[fact["name"]][_KDCONV_SUBJECTS[fact["attrname"]]] += 1
    return {name: each.most_common(1)[0][0] for name, each in votes.items()}


def _mentions(text: str, labels: dict[str, str]) -> list[Span]:
    """The longest values first, and none inside another. 免费 is a price but no amount."""
    spans: list[Span] = []
    for value in sorted(labels, key=len, reverse=True):
        if len(value) < 2 or (labels[value] in _NUMERIC and not re.search(r"\d", value)):
            continue
        for start, end in (match.span() for match in re.finditer(re.escape(value), text)):
            if all(end <= taken[0] or taken[1] <= start for taken in spans):
                spans.append((start, end, labels[value]))
    return sorted(spans)
