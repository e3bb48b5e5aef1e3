import pytest

from keras_zhparse.errors import ZhparseError
from keras_zhparse.evaluation import score
from keras_zhparse.treebank import read_treebank
from tests.treebank.support import CASES, read_text

GOLD = "(IP (NP (NN 渡船)) (VP (VV 靠岸) (AS 了)) (PU 。))"


@pytest.fixture
def scores(tmp_path):
    return lambda gold, predicted: score(read_text(tmp_path, gold), read_text(tmp_path, predicted))


def test_only_what_both_sides_have_is_scored(tmp_path):
    conll = read_treebank(CASES / "clean.conllu")[:1]
    brackets = read_text(tmp_path, "(IP (NN 车站) (NT 明天) (VP (VV 开放)) (PU 。))")
    assert list(score(conll, conll)) == ["words", "upos", "xpos", "uas", "las", "dep"]
    assert score(conll, brackets) == dict.fromkeys(["words", "xpos", "uas", "dep"], 100)
    assert set(score(brackets, brackets)) - set(score(conll, conll)) == {
        "brackets",
        "brackets_no_punct",
    }


def test_a_segmentation_error_spares_the_brackets(scores):
    result = scores(GOLD, "(IP (NP (NN 渡) (NN 船)) (VP (VV 靠岸) (AS 了)) (PU 。))")
    assert result["brackets"] == 100
    assert result["words"] == pytest.approx(100 * 2 * 3 / (4 + 5))
    assert result["dep"] == pytest.approx(100 * 2 * 2 / (3 + 4))


def test_an_arc_needs_its_heads_span_too(scores):
    result = scores(GOLD, "(IP (NP (NN 渡船)) (VP (VV 靠岸了)) (PU 。))")
    assert (result["uas"], result["dep"]) == (0, 0)


@pytest.mark.parametrize("gold", [GOLD, GOLD.replace("PU", ".")])
def test_gold_decides_what_is_punctuation(scores, gold):
    result = scores(gold, "(IP (NP (NN 渡船)) (VP (VV 靠岸) (VP (PU 了) (NP (NN 。)))))")
    # Of five brackets IP and NP match. Without the stop VP does too, and the inner NP is gone.
    assert result["brackets"] == pytest.approx(100 * 2 * 2 / (3 + 5))
    assert result["brackets_no_punct"] == pytest.approx(100 * 2 * 3 / (3 + 4))
    assert result["dep"] == 100


def test_tags_outrank_characters_as_evidence_of_punctuation(scores):
    result = scores("(IP (QP (CD 3) (M %)) (PU 。))", "(IP (QP (CD 3)) (M %) (PU 。))")
    assert result["brackets_no_punct"] == 50


def test_a_repeated_bracket_matches_once(scores):
    assert scores("(NP (NN 山))", "(NP (NP (NP (NN 山))))")["brackets"] == 50


def test_sentences_may_be_split_differently(scores):
    result = scores(GOLD, "(NP (NN 渡船))\n(IP (VP (VV 靠岸) (AS 了)) (PU 。))")
    assert (result["words"], result["uas"]) == (100, 75)
    assert result["brackets"] == pytest.approx(100 * 2 / 3)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (GOLD + GOLD.replace("岸", "边"), "gold sentence 2 has '岸' as character 4.*渡船靠边"),
        (GOLD, "gold sentence 2 has '渡'.*predicted text ends after sentence 1"),
    ],
)
def test_different_text_is_located(scores, predicted, message):
    with pytest.raises(ZhparseError, match=message):
        scores(GOLD + GOLD, predicted)
