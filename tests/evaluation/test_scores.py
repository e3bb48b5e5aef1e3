from dataclasses import replace

import pytest

from keras_zhparse.document import Confidence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.evaluation import score
from keras_zhparse.evaluation.calibration import calibration_errors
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


def conll(*rows):
    """Each row is a word, its tag and its head."""
    cells = (row.split() for row in rows)
    return "".join(
        f"{number} {form} _ {tag} _ _ {head} _\n"
        for number, (form, tag, head) in enumerate(cells, 1)
    )


def test_unknown_tags_and_heads_are_not_counted(scores):
    gold = conll("我 PRON 2", "喝 _ _", "绿茶 NOUN _") + "\n" + conll("好 _ _")
    predicted = conll("我 PRON 2", "喝 VERB 0", "绿 ADJ 4", "茶 NOUN 2") + "\n" + conll("好 ADJ 0")
    assert scores(gold, predicted) == pytest.approx(
        {"words": 100 * 2 * 3 / (4 + 5), "upos": 100 * 2 * 1 / (2 + 3), "uas": 100, "dep": 100}
    )


def test_a_missing_predicted_head_is_no_root(scores):
    assert scores(conll("我 _ 2", "来 _ 0"), conll("我 _ 2", "来 _ _"))["uas"] == 50


def test_brackets_count_only_where_gold_has_a_tree(tmp_path):
    gold = read_text(tmp_path, GOLD) + read_text(tmp_path, "渡船 靠岸 了 。")
    assert score(gold, read_text(tmp_path, GOLD + GOLD))["brackets"] == 100


def test_entities_need_their_span_and_label_and_characters_are_no_words(scores):
    gold = "王 B-PER\n五 I-PER\n去 O\n华 B-ORG\n为 I-ORG\n和 O\n上 B-LOC\n海 I-LOC\n"
    predicted = "王五 B-PER\n去 B-LOC\n华为 B-LOC\n和 O\n上 B-LOC\n海 O\n"
    assert scores(gold, predicted) == {"entities": pytest.approx(100 * 2 * 1 / (3 + 4))}


def test_a_label_that_gold_never_uses_is_not_scored(scores):
    assert scores("今 O\n天 O\n沪 B-LOC\n", "今天 B-DATE\n沪 B-LOC\n") == {"entities": 100}


def test_entities_count_only_where_gold_has_them(tmp_path):
    predicted = read_text(tmp_path, "去 O\n上海 B-LOC\n\n去 O\n北京 B-LOC\n")
    assert score([predicted[0], replace(predicted[1], entities=None)], predicted)["entities"] == 100


def test_calibration(tmp_path):
    gold = read_text(tmp_path, conll("我 PRON 2", "喝 VERB 0", "绿茶 NOUN 2"))
    [parsed] = read_text(tmp_path, conll("我 NOUN 2", "喝 VERB 0", "绿 ADJ 4", "茶 NOUN 2"))
    chances = (1.0, 0.85, 0.7), (0.9, 0.85, 0.5), (0.95, 0.1, 0.1), (0.2, 0.1, 0.1)
    parsed = replace(parsed, confidences=tuple(Confidence(*each) for each in chances))
    assert calibration_errors(gold, [parsed]) == pytest.approx(
        {
            "calibration_word": 3 / 4 * (0.95 - 2 / 3) + 1 / 4 * 0.2,
            "calibration_tag": 0.85 - 1 / 2,
            "calibration_head": (0.3 + 0.5) / 2,
        }
    )


def test_an_entitys_confidence_is_judged_only_where_the_entity_is_scored(tmp_path):
    gold = read_text(tmp_path, "今 O\n天 O\n沪 B-LOC\n和 O\n京 B-LOC\n郊 I-LOC\n")
    [parsed] = read_text(tmp_path, "今天 B-DATE\n沪 B-LOC\n和 O\n京 B-LOC\n郊 O\n")
    errors = calibration_errors(gold, [replace(parsed, entity_confidences=(0.99, 0.8, 0.3))])
    assert errors == pytest.approx({"calibration_entity": (0.2 + 0.3) / 2})
