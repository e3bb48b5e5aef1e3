import json
from dataclasses import replace

import pytest

from keras_zhparse.cli import main
from keras_zhparse.evaluation.standards import followed_standard
from tests.treebank.support import read_text


def test_the_closer_standard_wins_and_else_the_first(tmp_path):
    whole, cut = (read_text(tmp_path, f"我 去 {word}\n") for word in ("图书馆", "图书 馆"))
    assert followed_standard(cut, {"common": whole, "treebank": cut}) == "treebank"
    assert followed_standard(whole, {"common": whole, "treebank": cut}) == "common"
    assert followed_standard(cut, {"common": cut, "treebank": cut}) == "common"
    wordless = [replace(each, segmented=False) for each in cut]
    assert followed_standard(wordless, {"common": whole, "treebank": cut}) == "common"


@pytest.mark.parametrize(
    ("standard", "words"), [("treebank", "图书 馆 的 服务 员"), ("common", "图书馆 的 服务员")]
)
def test_evaluate_follows_its_gold_and_says_so(standard, words, tmp_path, capsys):
    (tmp_path / "gold.txt").write_text(f"{words} 。\n" * 2, "utf-8")
    main(["evaluate", f"--gold={tmp_path / 'gold.txt'}", "--json"])
    output, errors = capsys.readouterr()
    assert (json.loads(output), f"in {standard} words" in errors) == ({"words": 100}, True)
