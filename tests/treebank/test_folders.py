import shutil

import pytest

from keras_zhparse.errors import ZhparseError
from keras_zhparse.treebank import read_treebank
from tests.treebank.support import CASES, LDC

TRAIN = ["喆堃湖书店周一开业", "邀请读者借书。", "水位<2米", "山路两旁有竹林", "Pine Hill&伙伴"]
TEXTS = {
    "train": [*TRAIN, "雨停了", "孩子们回家！"],
    "dev": ["她种茶。", "茶园很安静"],
    "test": ["渡船靠岸了。", "完", "……"],
}


@pytest.mark.parametrize("level", [".", "data", "data/bracketed"])
@pytest.mark.parametrize("part", TEXTS)
def test_joint_split(level, part):
    sentences = read_treebank(LDC / level, "gb18030", "ctb5", part)
    assert [sentence.text for sentence in sentences] == TEXTS[part]


def test_other_splits():
    assert read_treebank(LDC, "gb18030", "ctb5-constituency", "train")[3].text == TRAIN[4]
    dev = read_treebank(LDC, "gb18030", "ctb5-dependency", "dev")
    assert [sentence.text for sentence in dev] == [TRAIN[4], "孩子们回家！"]


def test_no_split_reads_every_file_with_its_oddities():
    trees = [sentence.brackets for sentence in read_treebank(LDC, "gb18030")]
    assert len(trees) == 13
    assert {
        "(TOP (IP (VP (VV 邀请) (NP (NN 读者)) (IP (VP (VV 借书)))) (PU 。)))",
        "(TOP (VV 完))",
        "(TOP (IP (NP (PN 她)) (VP (VV 种) (NP (NN 茶)))) (PU 。))",
        "(TOP (IP (NP (NN 茶园)) (VP (ADVP (AD 很)) (VP (VA 安静)))))",
        "(TOP (IP (NN (NP 山路) (NN 两旁)) (VP (VE 有) (NP (NN 竹林)))))",
    } <= set(trees)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_release_in_two_encodings_is_read_once(tmp_path, encoding):
    for name in ("utf8", "gbk"):
        folder = tmp_path / name / "bracketed"
        folder.mkdir(parents=True)
        (folder / "chtb_0001.fid").write_text("( (NN 山) )", encoding=name)
    assert [sentence.text for sentence in read_treebank(tmp_path, encoding)] == ["山"]


def test_two_copies_are_refused(tmp_path):
    for name in ("one", "two"):
        shutil.copytree(LDC, tmp_path / name)
    with pytest.raises(ZhparseError, match="same number"):
        read_treebank(tmp_path, "gb18030")


def test_any_other_folder(tmp_path):
    for name in ("clean.conllu", "ctb9-style.df"):
        shutil.copy(CASES / name, tmp_path)
    for name in ("LICENSE.txt", ".DS_Store"):
        (tmp_path / name).write_text("no treebank")
    assert len(read_treebank(tmp_path)) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((LDC,), r"chtb_001\.fid, line 2: .*--encoding gb18030"),
        ((LDC, "gb18030", "ctb4", "dev"), "unknown split"),
        ((LDC, "gb18030", "ctb5"), "needs a part"),
        ((CASES, "utf-8", "ctb5", "dev"), "301–325"),
        ((CASES / "clean.conllu", "utf-8", "ctb5", "dev"), "is a file"),
        ((LDC / "absent", "utf-8", "ctb5", "dev"), "cannot read"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(ZhparseError, match=message):
        read_treebank(*arguments)
