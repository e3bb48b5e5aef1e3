import sys
from random import Random

import numpy as np
import pytest

from tests import tiny

sys.path.insert(0, str(tiny.ROOT / "tools"))

from recipe import amounts, corpora, rows
from recipe.encoding import TreeEncoder, marked_rows, name_rows
from recipe.raw_text import HeldOut
from recipe.varying import swapped, without_marks

from keras_zhparse.treebank import read_treebank

TREE = """\
1	小王	_	PROPN	NNP	_	2	nsubj	_	NE=B-PER
2	来	_	VERB	VV	_	0	root	_	NE=O
3	，	_	PUNCT	,	_	5	punct	_	NE=O
4	我	_	PRON	PRP	_	5	nsubj	_	NE=O
5	走	_	VERB	VV	_	2	parataxis	_	NE=O
6	。	_	PUNCT	.	_	2	punct	_	NE=O

"""


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree.conllu").write_text(TREE, encoding="utf-8")
    return TreeEncoder().rows(read_treebank(tmp_path / "tree.conllu"), rows.COMMON)[0]


def words_and_heads(row):
    ends = np.flatnonzero(row.cells[:, rows.COMMON_CUT] == 1) + 1
    return [(rows.text_of(each), each[-1, rows.HEAD]) for each in np.split(row.cells, ends[:-1])]


def entities(row):
    found = rows.entities_of(row.cells[:, rows.ENTITY])
    return [(rows.text_of(row.cells[start:end]), label) for start, end, label in found]


def test_a_swapped_name_keeps_the_tree(tree):
    pools = {"PER": rows.Rows.of(name_rows(["欧阳明月"], "PER"))}
    row = swapped(tree, pools, 1.0, Random(0))
    assert words_and_heads(row)[:2] == [("欧阳明月", 2), ("来", 0)]
    assert entities(row) == [("欧阳明月", "PER")]
    pools = {"PER": rows.Rows.of(name_rows(["约翰|·|李"], "PER"))}
    assert entities(swapped(tree, pools, 1.0, Random(0))) == [("小王", "PER")]


def test_a_tree_without_its_marks_is_renumbered(tree):
    row = without_marks(tree, commas=True)
    assert words_and_heads(row) == [("小王", 2), ("来", 0), ("我", 4), ("走", 2)]


def test_marks_survive_spacing_and_a_plain_date_is_drafted_only_where_dates_go_unmarked():
    marked = [corpora.read_marked("在 2020年买了{PRODUCT iPad Air}的{PER 阿芳}")]
    [partial], [whole] = marked_rows(marked, ["PER"]), marked_rows(marked, rows.ENTITY_LABELS)
    assert entities(whole) == [("ipadair", "PRODUCT"), ("阿芳", "PER")]
    assert entities(partial) == [("2020年", "DATE"), *entities(whole)]


def test_every_marked_sentence_is_well_formed():
    assert len(corpora.own_marked(dev=False)) > 5000
    with pytest.raises(ValueError, match="expected marks"):
        corpora.read_marked("{PERSON 阿芳}来了")


@pytest.mark.parametrize(
    ("number", "text"),
    [(10, "一十"), (105, "一百零五"), (3050, "三千零五十"), (100_200_000, "一亿零二十万")],
)
def test_numbers_are_spelled(number, text):
    assert amounts.spelled(number) == text


def test_a_long_part_of_a_held_out_sentence_is_held_out_in_either_script():
    held_out = HeldOut(["这座图书馆去年从城东搬到了新建的园区。", "好的。"])
    assert "聽說這座圖書館去年從城東搬到了別處" in held_out
    assert "好的" in held_out
    assert "这座图书馆很大。" not in held_out
