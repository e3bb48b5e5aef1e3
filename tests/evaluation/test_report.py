import json
from html.parser import HTMLParser

import pytest

from keras_zhparse.cli import main

HOSTILE = "<script>"
GOLD = f"""\
1 绿茶 _ NOUN _ _ 3 nsubj
2 很 _ ADV _ _ 3 advmod
3 香 _ ADJ _ _ 0 root

1 {HOSTILE} _ <i> _ _ 2 obj
2 来 _ VERB _ _ 0 root

1 对 _ ADJ _ _ 0 root
"""
PREDICTED = f"""\
1 绿 _ ADJ _ _ 2 amod
2 茶 _ NOUN _ _ 3 nsubj
3 很香 _ ADJ _ _ 0 root

1 {HOSTILE} _ X _ _ 2 nsubj
2 来 _ VERB _ _ 0 root

1 对 _ ADJ _ _ 0 root
"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.rows, self.headings = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        if data.strip() and self.tags[-1] == "td":
            self.rows[-1].append(data)
        elif data.strip() and self.tags[-1] == "h3":
            self.headings.append(data)


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options, gold=GOLD, predicted=PREDICTED):
        (tmp_path / "gold").write_text(gold, encoding="utf-8")
        (tmp_path / "predicted").write_text(predicted, encoding="utf-8")
        main(["evaluate", "--gold", "gold", "--predicted", "predicted", *options])

    return run


def test_the_report_finds_each_kind_of_error(evaluate, tmp_path, capsys):
    evaluate("--report", "page.html", "--json")
    assert json.loads(capsys.readouterr().out)["words"] == 50
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    for row in (
        ["绿茶", "绿 | 茶", "1"],
        ["很 | 香", "很香", "1"],
        ["<i>", "X", "1"],
        ["obj", "nsubj", "1"],
        ["ADJ", "2", "33.3", "50.0", "40.0"],
        ["1–10", "3", "50.0", "33.3", "33.3"],
        ["las", f"{HOSTILE}/obj←来", f"{HOSTILE}/nsubj←来"],
    ):
        assert row in page.rows
    assert page.headings == ["Sentence 1: F1 0.0", "Sentence 2: F1 66.7"]
    assert page.tags.count("svg") == 4
    assert {"script", "i"}.isdisjoint(page.tags)


def test_a_report_on_entities_alone(evaluate, tmp_path):
    evaluate("--report", "page.html", gold="华 B-ORG\n为 B-PER\n", predicted="华 B-PER\n为 O\n")
    assert ["ORG", "PER", "1"] in Page((tmp_path / "page.html").read_text("utf-8")).rows


@pytest.mark.parametrize(
    ("options", "gold", "message"),
    [
        (["--report", "./gold"], GOLD, "same file as an input"),
        (["--report", "no/page.html"], GOLD, "folder no does not exist"),
        (["--words", "common"], GOLD, "--words is for a model"),
        ([], "".join(f"{each} O\n" for each in f"绿茶很香{HOSTILE}来对"), "nothing to score"),
    ],
)
def test_refusals(evaluate, tmp_path, capsys, options, gold, message):
    with pytest.raises(SystemExit, match="2"):
        evaluate(*options, gold=gold)
    assert message in capsys.readouterr().err
    assert (tmp_path / "gold").read_text("utf-8") == gold
