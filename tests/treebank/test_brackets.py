import gzip

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.treebank import read_treebank
from keras_zhparse.treebank.sentences import MAX_DEPTH
from tests.treebank.support import CASES, read_text, seeded, trees

LABELS = st.sampled_from(
    ["NP", "VP‧的", "V_11", "-", "--", "''", "``", "(", ")", "=", "#", "<", "a("]
)
GOOD = "( (IP (NP (PN 我)) (VP (VV 来))) )\n"


@seeded
@given(trees(LABELS, st.text("我a1()\\<>#_-=*&😀", min_size=1, max_size=4)))
def test_written_trees_read_back(tmp_path, tree):
    [sentence] = read_text(tmp_path, str(tree))
    assert sentence.tree == tree
    assert len(nltk.Tree.fromstring(sentence.brackets).leaves()) == len(sentence.words)
    assert [sentence.text[word.start : word.end] for word in sentence.words] == [
        leaf.word for leaf in tree.leaves()
    ]
    assert [word.head for word in sentence.words].count(0) == 1


def test_text_has_a_space_only_between_latin_words(tmp_path):
    [sentence] = read_text(tmp_path, "(NP (NR New) (NR York) (CD ３) (M 号) (NN A) (PU .) (NN B))")
    assert sentence.text == "New York ３号A.B"
    assert sentence.words[1] == (2, "York", 4, 8, None, "NR", 7, None)


@pytest.mark.parametrize(
    ("tree", "heads"),
    [
        ("(IP (NP (PN 我)) (VP (VV 看) (NP (NN 书))) (PU 。))", [2, 0, 2, 2]),
        ("(VP (VV 去) (VV 看))", [0, 1]),
        ("(VP (VV 要) (VC 是))", [2, 0]),
        ("(NP (NN 山) (NN 路) (NR 甲))", [2, 0, 2]),
        ("(DP (DT 这) (M 个))", [2, 0]),
        ("(DP (OD 一) (DT 这) (DT 那))", [2, 0, 2]),
        ("(PP (X 甲) (X 乙))", [0, 1]),
        ("(UNLISTED (X 甲) (X 乙))", [2, 0]),
    ],
)
def test_head_rules(tmp_path, tree, heads):
    assert [word.head for word in read_text(tmp_path, tree)[0].words] == heads


def test_trees_may_share_a_line_with_markup_and_each_other(tmp_path):
    text = f"# made up\n<P><S ID=1>{GOOD.strip()} {GOOD.strip()}</S>\n<DOCID>(draft)</DOCID>"
    assert [sentence.text for sentence in read_text(tmp_path, text)] == ["我来", "我来"]


@pytest.mark.parametrize(
    "line",
    [
        "<S ID=2> 2 ( (IP (VV 去)) )",
        "<S ID=2>\n2 ( (IP (VV 去)) )",
        "<S ID=2> (draft) <B> 标题 (IP\n(VV 去))</S>",
        "<S ID=2 ( (IP (VV 去)) )",
        "<S> (VV 去) </S>\n<CREDIT>(AP Photo)</CREDIT>",
    ],
)
def test_no_text_beside_markup_hides_a_tree(tmp_path, line):
    assert [sentence.text for sentence in read_text(tmp_path, f"{GOOD}{line}")] == ["我来", "去"]


def test_a_tree_in_a_comment_is_skipped_with_a_warning(tmp_path):
    with pytest.warns(ZhparseWarning, match="sample, line 2: this tree is skipped"):
        assert len(read_text(tmp_path, f"{GOOD}#2 {GOOD}")) == 1


def test_gzip(tmp_path):
    packed = tmp_path / "trees.gz"
    packed.write_bytes(gzip.compress((CASES / "ctb9-style.df").read_bytes()))
    assert read_treebank(packed) == read_treebank(CASES / "brackets.expected")


def test_depth_limit(tmp_path):
    def nested(depth):
        return "(NP (NN 山) " * (depth - 1) + "(NN 水)" + ")" * (depth - 1)

    assert len(read_text(tmp_path, nested(MAX_DEPTH))[0].words) == MAX_DEPTH
    with pytest.raises(ZhparseError, match=f"line 1: .*limit of {MAX_DEPTH}"):
        read_text(tmp_path, nested(MAX_DEPTH + 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: no sentences"),
        ("<DOC>\n</DOC>", "line 1: no sentences"),
        ("\n今天下雨。", "line 2: .*not cut into words"),
        (GOOD + "( (IP (VV 来)\n", "line 2: unbalanced"),
        (GOOD + "( (IP (VV 来))\n" + GOOD + GOOD.strip() + ")", "line 2: unbalanced"),
        ("<S>\n( (IP (VV 来))\n</S>\n" + GOOD, "line 2: unbalanced"),
        (GOOD + "(IP (VV 来 (PU 。)))", "line 2: .*after the word '来'"),
        (GOOD + "(IP (VV 来) 了)", "line 2: '了' has no tag"),
        (GOOD + "(IP (VV 来 了))", "line 2: '了' has no tag"),
        (GOOD + "(IP (PU ()))", "line 2: .*-LRB-"),
        (GOOD + "IP (VV 来)", "line 2: 'IP' is outside"),
        ("<S>\nIP (VV 来))\n" + GOOD, "line 2: 'IP' is outside"),
    ],
)
def test_malformed(tmp_path, text, message):
    with pytest.raises(ZhparseError, match=f"sample, {message}"):
        read_text(tmp_path, text)
