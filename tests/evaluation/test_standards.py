from dataclasses import replace

from keras_zhparse.evaluation.standards import followed_standard
from tests.treebank.support import read_text


def test_the_closer_standard_wins_and_else_the_first(tmp_path):
    whole, cut = (read_text(tmp_path, f"我 去 {word}\n") for word in ("图书馆", "图书 馆"))
    assert followed_standard(cut, {"common": whole, "treebank": cut}) == "treebank"
    assert followed_standard(whole, {"common": whole, "treebank": cut}) == "common"
    assert followed_standard(cut, {"common": cut, "treebank": cut}) == "common"
    wordless = [replace(each, segmented=False) for each in cut]
    assert followed_standard(wordless, {"common": whole, "treebank": cut}) == "common"
