import pytest

from keras_zhparse.errors import ZhparseError
from keras_zhparse.treebank import read_treebank
from tests.treebank.support import read_text, real_data

TREE = (
    "S(topic[+theme]:NP[+theme](possessor:N‧的(head:Nhaa:她|Head:DE:的)|Head:Head:Nab:茶)"
    "|Head:VH11[+NEG]:不苦)"
)


def test_tree_heads_and_roles(tmp_path):
    [sentence] = read_text(tmp_path, f"#1:1.[7] {TREE}#\u3000。(PERIODCATEGORY)\r\n")
    assert sentence.text == "她的茶不苦。"
    assert sentence.brackets == (
        "(TOP (S (NP (N‧的 (Nhaa 她) (DE 的)) (Nab 茶)) (VH11 不苦) (PU 。)))"
    )
    assert [(word.head, word.deprel) for word in sentence.words] == [
        (2, "head"),
        (3, "possessor"),
        (4, "topic"),
        (0, "root"),
        (4, "punct"),
    ]


@pytest.mark.parametrize("line", [f"#1:.[7] {TREE}#", TREE])
def test_number_and_closing_mark_are_optional(tmp_path, line):
    assert read_text(tmp_path, line)[0].text == "她的茶不苦"


@pytest.mark.parametrize(
    ("roles", "root"),
    [("Head head x", 1), ("x head x", 2), ("Head Head x", 2), ("x x x", 3)],
)
def test_choice_of_head(tmp_path, roles, root):
    children = "|".join(f"{role}:Na:山" for role in roles.split())
    [sentence] = read_text(tmp_path, f"NP({children})")
    assert [word.id for word in sentence.words if word.head == 0] == [root]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("#2:2.[8] S(a:NP(Head:Na:山)#。(PERIODCATEGORY)", "unbalanced"),
        ("#2:2.[8] NP(Head:Na:山))#。(PERIODCATEGORY)", "unbalanced"),
        ("#2:2.[8] NP(Head:Na:山)#。(PERIODCAT", "no closing mark"),
        ("#2:2.[8] NP(Head:山)#", "role:tag:word"),
        ("#2:2.[8] NP()#", "empty"),
        ("#2:2.[8] (Head:Na:山)#", "no label"),
        ("#2:2.[8]NP(Head:Na:山)#", "a space"),
        ("山水", "outside"),
    ],
)
def test_malformed(tmp_path, line, cause):
    with pytest.raises(ZhparseError, match=f"sample, line 2: .*{cause}"):
        read_text(tmp_path, f"{TREE}\n{line}")


def test_real_trees_read_back_from_brackets(tmp_path):
    trees = [sentence.brackets for sentence in read_treebank(real_data("sinica"))]
    assert len(trees) == 10_000
    assert [sentence.brackets for sentence in read_text(tmp_path, "\n".join(trees))] == trees
