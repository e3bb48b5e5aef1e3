import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measure_extract import read_records, values_f1

from keras_zhparse import ZhparseError
from keras_zhparse.extract import values
from tests.extract.support import with_entities

LABELS = {label[0]: label for label in ("MONEY", "PERCENT", "QUANTITY", "DATE", "TIME")}
LINES = Path(__file__).with_name("values.txt").read_text("utf-8").splitlines()
QUICK = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def shown(value):
    parts = {"M": (value.number, value.unit), "Q": (value.number, value.unit), "P": (value.number,)}
    return " ".join("?" if x is None else str(x) for x in parts.get(value.label[0], [value.iso]))


def only(label, text, today=None):
    return values(with_entities(text, [(label, 0, len(text))]), today)[0]


@pytest.mark.parametrize("line", [line for line in LINES if line[0] != "#"], ids=lambda _: "")
def test_written_forms(line):
    text, spans, expected = "", [], []
    for plain, label, name, value in re.findall(r"([^{]+)|\{(.) (.+?)=(.+?)\}", line):
        if label:
            spans.append((LABELS[label], len(text), len(text) + len(name)))
            expected.append((name, value))
        text += plain + name
    found = values(with_entities(text, spans), date(2026, 3, 18))
    assert [(each.text, shown(each)) for each in found] == expected


@QUICK
@given(
    st.integers(1, 9999), st.integers(0, 8), st.integers(0, 9999), st.sampled_from(["low", "up"])
)
def test_spelt_numbers_read_back(leading, zeros, small, style):
    number = leading * 10**zeros + small * (zeros > 4)
    assert only("MONEY", cn2an.an2cn(number, style) + "元").number in (number, None)
    if number < 10**8:
        assert only("MONEY", cn2an.an2cn(number, style) + "元").number == number


@QUICK
@given(
    st.text(
        "0123459一二两十百千万亿零点.,-至元块毛分成%半多年月日时:差周上下米斤k民国 ",
        min_size=1,
        max_size=12,
    ),
    st.lists(st.sampled_from(sorted(LABELS.values())), min_size=2, max_size=2),
    st.data(),
)
def test_any_spans_give_values(text, labels, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=4, max_size=4)))
    spans = [(label, *cuts[at : at + 2]) for label, at in zip(labels, (0, 2), strict=True)]
    spans = [span for span in spans if span[1] < span[2]]
    found = values(with_entities(text, spans), "2026-03-18")
    assert [(each.label, each.start, each.end) for each in found] == spans


def test_the_cases_with_their_own_spans():
    cases = read_records(Path(__file__).with_name("amounts.jsonl"))
    documents = []
    for case in cases:
        starts = [(each, case["text"].index(each["text"])) for each in case["values"]]
        spans = [(each["label"], at, at + len(each["text"])) for each, at in starts]
        documents.append(with_entities(case["text"], spans))
    assert values_f1(cases, documents) == 100


def test_a_number_is_an_exact_decimal():
    assert repr(only("MONEY", "48.6亿元").number) == repr(Decimal("4860000000"))


@pytest.mark.parametrize("text", ["明天", "下周三", "去年12月", "下个月5号", "三天后"])
def test_a_relative_date_needs_today(text):
    assert only("DATE", text).iso is None


@pytest.mark.parametrize("today", ["2025-12-31", date(2025, 12, 31), datetime(2025, 12, 31, 23)])
def test_forms_of_today(today):
    assert only("DATE", "明天", today).iso == "2026-01-01"


@pytest.mark.parametrize("today", ["31/12/2025", 20251231])
def test_a_bad_today_is_refused(today):
    with pytest.raises(ZhparseError, match="today must be a date"):
        only("DATE", "明天", today)


def test_names_give_no_values():
    assert values(with_entities("三星", [("ORG", 0, 2)])) == []


@pytest.mark.parametrize(
    ("before", "text", "expected"),
    [
        ("月薪", "15k", ("MONEY", 15_000)),
        ("月薪15k到", "20K", ("MONEY", 20_000)),
        ("預算大概", "30w", ("MONEY", 300_000)),
        ("价格不高的", "65W", ("QUANTITY", 65)),
        ("今天跑了", "5k", ("QUANTITY", None)),
    ],
)
def test_a_letter_for_a_multiplier_is_never_read_as_a_unit(before, text, expected):
    span = ("QUANTITY", len(before), len(before + text))
    [value] = values(with_entities(before + text, [span]))
    assert (value.label, value.number) == expected
