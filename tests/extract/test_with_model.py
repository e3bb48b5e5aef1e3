"""The functions over the bundled model's parses. Any good model passes these."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from measure_extract import facts_hold, read_records, values_f1
from recipe.frequencies import write_frequencies

import keras_zhparse
from keras_zhparse import Document, ZhparseError, extract
from keras_zhparse.cli import main, parse
from keras_zhparse.extract import frequencies
from tests import tiny
from tests.extract.support import with_tree

FOLDER = Path(__file__).parent
FUNCTIONS = (extract.values, extract.facts, extract.keyphrases, extract.search_tokens)
FILTERS = (
    "布隆过滤器是一种概率数据结构。布隆过滤器用多个哈希函数判断元素是否在集合中。"
    "数据库常用布隆过滤器减少磁盘读取。"
)
FIBRE = "光纖網路的速度很快。政府計畫在山區鋪設光纖網路，居民也歡迎光纖網路。"


def written_cases():
    for line in (FOLDER / "more-facts.txt").read_text("utf-8").splitlines():
        if line[0] != "#":
            text, *facts = line.split()
            yield {"text": text, "facts": list(map(written_fact, facts))}


def written_fact(fact):
    predicate, subject, patient, *rest = fact.lstrip("!").split(",")
    roles = {"subject": subject, "object": patient} | dict(each.split("=") for each in rest)
    checked = {role: None if text == "-" else text for role, text in roles.items() if text != "?"}
    return checked | {"predicate": predicate, "negated": fact[0] == "!"}


def test_most_facts_hold(bundled):
    cases = [*read_records(*FOLDER.glob("*facts.jsonl")), *written_cases()]
    pairs = zip(cases, bundled.parse_many(case["text"] for case in cases), strict=True)
    failed = [case["text"] for case, document in pairs if not facts_hold(case, document)]
    assert len(failed) < 0.08 * len(cases), failed


def test_most_values_are_right(bundled):
    cases = read_records(*FOLDER.glob("*amounts.jsonl"))
    assert values_f1(cases, list(bundled.parse_many(case["text"] for case in cases))) > 90


@pytest.mark.parametrize(
    ("text", "best"),
    [(FILTERS, "布隆过滤器"), (FIBRE, "光纖網路")],
)
def test_a_keyphrase_stays_whole(bundled, text, best):
    found = extract.keyphrases(bundled.parse(text), count=3)
    assert found[0].text == best
    assert not [each for each in found[1:] if each.text in best]
    assert len(found) == 3
    assert found == sorted(found, key=lambda each: -each.score)


def test_search_tokens():
    words = ["圖書館", "的", "iPhone15", "，", "人工", "智能"]
    document = with_tree(" ".join(f"{word}/X/0/root" for word in words))
    tokens = extract.search_tokens(document)
    assert all(document.text[each.start : each.end] == each.text for each in tokens)
    assert len(set(tokens)) == len(tokens)
    texts = {each.text for each in tokens}
    assert {"圖書館", "圖書", "館", "的", "iPhone15", "iPhone", "15", "人工智能", "人工"} <= texts
    assert not {"，", "i", "館的"} & texts


@pytest.mark.parametrize("function", FUNCTIONS)
def test_empty_documents_and_other_things(bundled, function):
    assert function(bundled.parse("")) == function(bundled.parse(" \n")) == []
    with pytest.raises(ZhparseError, match="takes a Document"):
        function("他来了。")


@pytest.mark.parametrize(
    ("function", "task"), list(zip(FUNCTIONS, ("ner", "dep", "tags"), strict=False))
)
def test_a_missing_task_is_named(function, task):
    words = [{"text": "来", "start": 0, "end": 1}]
    record = {"text": "来", "sentences": [{"start": 0, "end": 1, "words": words}]}
    with pytest.raises(ZhparseError, match=f"tasks that include '{task}'"):
        function(Document.from_dict(record))


@pytest.mark.parametrize("count", [-1, 2.5, None])
def test_a_bad_count_is_refused(bundled, count):
    with pytest.raises(ZhparseError, match="count must be"):
        extract.keyphrases(bundled.parse(FILTERS), count)


def test_saved_json_needs_no_tensorflow(bundled):
    document = bundled.parse(FILTERS)
    program = """import json, sys
from keras_zhparse import Document, extract as x
document = Document.from_dict(json.load(sys.stdin))
print(ascii([f(document) for f in (x.values, x.facts, x.keyphrases, x.search_tokens)]))
assert "tensorflow" not in sys.modules"""
    saved = json.dumps(document.to_dict())
    printed = subprocess.check_output([sys.executable, "-c", program], input=saved, text=True)
    assert printed.strip() == ascii([function(document) for function in FUNCTIONS])


def test_the_command_adds_keys(bundled, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(parse, "_parser", lambda *_: bundled)
    path = tmp_path / "in.jsonl"
    path.write_text('{"id": 1, "text": "我买了茶。"}\n{"id": 2, "text": ""}\n', "utf-8")
    names = ["values", "facts", "keyphrases", "search_tokens"]
    main(["parse", str(path), "--jsonl", "--extract", *names, "--today", "2026-03-18"])
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert first["facts"][0]["object"] == {"text": "茶", "start": 3, "end": 4}
    assert first["search_tokens"][0] == {"text": "我", "start": 0, "end": 1}
    assert [second[name] for name in ("id", *names)] == [2, [], [], [], []]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--extract triples", "not 'triples'"),
        ("--extract facts --format conllu", "writes json"),
        ("--extract values --today 18/3", "today must be a date"),
        ("--today 2026-03-18", "needs --extract values"),
    ],
)
def test_the_command_refuses(flags, message, capsys):
    with pytest.raises(SystemExit):
        main(["parse", "--text", "好", *flags.split()])
    assert message in capsys.readouterr().err


def test_frequencies_are_read_as_written(bundled, tmp_path, monkeypatch):
    assert frequencies.FREQUENCIES.stat().st_size < 2_000_000
    write_frequencies(bundled, ["我喜欢音乐。"] * 3 + ["他来"], ["圖書館"], tmp_path / "counts.gz")
    monkeypatch.setattr(frequencies, "FREQUENCIES", tmp_path / "counts.gz")
    assert frequencies.word_counts.__wrapped__() == {"我": 3, "喜欢": 3, "音乐": 3, "图书馆": 0}


@pytest.fixture(scope="module")
def recipes(bundled):
    names = {}
    page = (tiny.ROOT / "docs/recipes.md").read_text("utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keras_zhparse, "load", lambda: bundled)
        for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
            exec(block, names)
    return names | {"page": page}


def test_the_recipe_for_deals_gives_the_pages_table(recipes):
    rows = ["| " + " | ".join(map(str, row)) + " |" for row in recipes["deals"].to_numpy()]
    assert rows == re.findall(r"^\| [^b].*", recipes["page"], re.MULTILINE)


def test_the_other_recipes(recipes):
    opinions = ", ".join(map(" ".join, recipes["opinions"]))
    assert opinions == "房间 干净, 早餐 不新鲜, 位置 不方便, 前台 热情"
    assert recipes["search"]("洗衣")[0] == "这台洗衣机的噪音很小。"
    assert list(recipes["deals"]["buyer"]) == ["远川科技", "青禾集团"]
