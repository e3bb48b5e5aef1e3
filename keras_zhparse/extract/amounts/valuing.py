"""A value for each date, time and amount of a document."""

import re
from bisect import bisect
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.extract.amounts.dates import Calendar
from keras_zhparse.extract.amounts.measures import (
    Measure,
    declared_units,
    read_money,
    read_percent,
    read_quantity,
)
from keras_zhparse.extract.amounts.mentions import Mention, fold_numerals, mentions
from keras_zhparse.extract.amounts.times import read_time
from keras_zhparse.extract.reading import fold, require

_SHORT_AMOUNT, _MONEY_REACH = re.compile(r"[-~到至\d.kw]*\d ?[kw]"), 20
_MONEY_WORDS = re.compile(
    r"(薪|薪[资水酬]|工资|收入|待遇|预算|[存贷]款|首付|奖金?|价格?|费用?|租金?|[花赚亏欠挣]了?)"
    r"[-~ :到至从是有为在才约只要大概\d.kw]*$"
)


class Value(NamedTuple):
    """An entity and what it says. What does not apply, or can't be known, is None."""

    label: str
    text: str
    start: int
    end: int
    number: Decimal | None
    unit: str | None
    iso: str | None


def values(document: Document, today: date | str | None = None) -> list[Value]:
    """Relative dates count from `today`, a date or a string such as "2026-03-18"."""
    require(document, "values", "ner")
    calendar, folded = Calendar(read_today(today)), fold_numerals(document.text)
    declared = [(-1, "CNY"), *declared_units(folded)]
    found: list[Value] = []
    measure = Measure()
    for mention in mentions(document, folded):
        entity = mention.entity
        if entity.label == "QUANTITY" and _is_short_money(mention, folded):
            entity = entity._replace(label="MONEY")
        is_alike = bool(found) and found[-1].label == entity.label
        previous, measure, iso = measure if is_alike else None, Measure(), None
        if entity.label == "DATE":
            iso = calendar.read(mention, folded)
        elif entity.label == "TIME":
            day = fold(found[-1].text) if found and found[-1].label == "DATE" else ""
            iso = read_time(mention, found[-1].iso if is_alike else None, day)
        elif entity.label == "MONEY":
            _, currency = declared[bisect(declared, entity.start, key=lambda each: each[0]) - 1]
            measure = read_money(mention, previous, currency)
        elif entity.label == "PERCENT":
            measure = read_percent(mention, previous)
        else:
            measure = read_quantity(mention, previous)
            if measure.unit == "k":  # a thousand of something, or kilometres
                measure = Measure()
        span = entity.text, entity.start, entity.end
        found.append(Value(entity.label, *span, _tidy(measure.number), measure.unit, iso))
    return found


def _is_short_money(mention: Mention, folded: str) -> bool:
    """The 30w of 年薪30w is no power, whatever the model called it."""
    clause = folded[max(0, mention.start - _MONEY_REACH) : mention.start]
    return bool(_SHORT_AMOUNT.fullmatch(mention.text) and _MONEY_WORDS.search(clause))


def read_today(today: date | str | None) -> date | None:
    if today is None or isinstance(today, date):
        return today
    try:
        return date.fromisoformat(today)
    except (TypeError, ValueError):
        raise ZhparseError(f"today must be a date such as 2026-03-18, not {today!r}") from None


def _tidy(number: Decimal | None) -> Decimal | None:
    """4860000000, neither 4860000000.0 nor 4.86E+9."""
    if number is None:
        return None
    return Decimal(int(number)) if number == int(number) else number.normalize()
