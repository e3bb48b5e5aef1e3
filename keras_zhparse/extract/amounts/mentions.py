"""An entity, with the text on either side that may complete it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from keras_zhparse.document import Document, Phrase
from keras_zhparse.extract.amounts.numerals import DIGITS, MULTIPLIERS
from keras_zhparse.extract.reading import AMOUNT_LABELS, fold

# Between the ends of a range, or the members of a list.
JOINER = r" ?(?:\(不?含\))? ?(?:[增降涨跌升减]?[至到]|[-~〜—–−]+|[、和与或及]) ?"
_REACH = 40
_FALSE_DIGITS = re.compile("[²³¹⁰-₉①-⓿]")  # folding would make 10² 102
_NUMERAL = rf"[\d{DIGITS}{MULTIPLIERS}]"
# A span that stops inside a number is made whole: (text before it, its start).
_CUT_STARTS = [
    (re.compile(before + "$"), re.compile(start))
    for before, start in (
        (r"\d[\d,.]*", r"[.,]?\d"),
        (rf"(?:[\d.]|{_NUMERAL})+[多余几]? ?", f"[{MULTIPLIERS}]"),
        (rf"(?:[\d.]|{_NUMERAL})+[{MULTIPLIERS}零点]", _NUMERAL),
    )
]
_CUT_END = re.compile(
    rf"(?:(?<=\d)[.,]?\d+|(?<=\d[.,])\d+|(?<={_NUMERAL})[多余个 ]?[{MULTIPLIERS}](?![分一别不])"
    rf"|(?<=[多余个])[{MULTIPLIERS}]|(?<=[{MULTIPLIERS}])零?[\d{DIGITS}]+(?=[{MULTIPLIERS}元圆块])"
    rf"|(?<={_NUMERAL})点[\d{DIGITS}]+(?=[万亿]))*"
)


class Mention(NamedTuple):
    """Only `written` and `nearby` are not folded. `before` stops at the last mention."""

    entity: Phrase
    start: int
    text: str
    written: str  # `text` and `after`
    nearby: str  # as written, on both sides
    before: str
    after: str
    adjoins: bool  # `before` reaches the last mention


def mentions(document: Document, folded: str) -> Iterator[Mention]:
    entities = [each for each in document.entities or () if each.label in AMOUNT_LABELS]
    reached = 0
    for at, entity in enumerate(entities):
        start, end = entity.start, entity.end
        limit = entities[at + 1].start if at + 1 < len(entities) else len(folded)
        if at and entities[at - 1].label == entity.label not in ("DATE", "TIME"):
            reached = entities[at - 1].start if entities[at - 1].end == start else reached
        for cut_before, cut_start in _CUT_STARTS:
            if cut_start.match(folded, start):
                found = cut_before.search(folded, max(reached, start - _REACH), start)
                start = found.start() if found and not _is_listed(found[0], entity) else start
        if entity.label not in ("DATE", "TIME"):
            is_one = (
                limit == end and at + 1 < len(entities) and entities[at + 1].label == entity.label
            )
            rest = _CUT_END.match(folded, end, end + _REACH if is_one else limit)
            end = rest.end() if rest else end
        first = min(start, max(reached, start - _REACH))
        yield Mention(
            entity,
            start,
            folded[start:end],
            document.text[start : end + _REACH],
            document.text[max(0, start - _REACH) : end + _REACH],
            folded[first:start],
            folded[end : end + _REACH],
            at > 0 and first == reached,
        )
        reached = end


def _is_listed(before: str, entity: Phrase) -> bool:
    """In 型号300,50元 the comma parts two numbers."""
    return before.endswith(",") and not re.match(r"\d{3}(?!\d)", entity.text)


def fold_numerals(text: str) -> str:
    return fold(_FALSE_DIGITS.sub("^", text))
