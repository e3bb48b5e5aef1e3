import pytest

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.treebank.word_structures import read_word_structures

ENTRIES = """\
( NN y ( NN y ( NN b 茶 )  ( NN i 艺 )  )  ( NN i 馆 )  )
( VV y ( VV b 茶 )  ( VV y ( VV i 艺 )  ( VV i 馆 )  )  )
( NN x ( NN b A ) ( NN x ( NN i b ) ( NN i ) ) ) )
( NN x ( NN b 山 ) ( NN i 水 ) )
( NN x ( NN b 未 ) ( NN i 完 )
( NN x ( NN b 多 ) ( NN i 余 ) ) ( NN i 字 )
noise
"""


def test_inner_spans_by_folded_word(tmp_path):
    path = tmp_path / "structures.txt"
    path.write_text(ENTRIES, encoding="utf-8")
    with pytest.warns(ZhparseWarning, match="line 5.*skipped 3"):
        structures = read_word_structures(path, str.lower)
    assert structures == {
        "茶艺馆": ((0, 2),),
        "ab)": ((1, 3),),
        "山水": (),
    }


def test_another_kind_of_file_is_refused(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text("(TOP (NN 山))", encoding="utf-8")
    with pytest.raises(ZhparseError, match=r"trees\.mrg.*no word structures"):
        read_word_structures(path, str)
