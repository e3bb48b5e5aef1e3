import gzip
import sys

import pytest

import keras_zhparse
from keras_zhparse.evaluation import score
from keras_zhparse.treebank import read_treebank
from tests import tiny

sys.path.insert(0, str(tiny.ROOT / "tools"))

import own_trees
from tree_notation import NotationError, read_tree


def test_the_notation_gives_heads_tags_entities_and_punctuation():
    tokens = read_tree(
        "{ORG 南开/nz>大学 大学/n.s>大 } 也/d>大 大/a ， “ 好/a.par>大 ” 吗/sp>好 ？"
    )
    assert [each.head for each in tokens] == [2, 4, 4, 0, 7, 7, 4, 7, 7, 4]
    assert [each.entity for each in tokens[:3]] == ["B-ORG", "I-ORG", "O"]
    assert (tokens[2].tags, tokens[2].relation) == (("SCONJ", "RB"), "mark")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("好/a 好/a.par>好 很/d>好", "more than once"),
        ("好/a 走/v", "exactly one"),
        ("好/a 我/r>你 你/r>我", "own ancestor"),
        ("好/a 走/v>好", "relation"),
    ],
)
def test_a_wrong_tree_is_refused(line, message):
    with pytest.raises(NotationError, match=message):
        read_tree(line)


@pytest.fixture
def borrowed(tmp_path, monkeypatch):
    """Two trees, with their rows in place of the project's."""
    (tmp_path / "chat.txt.gz").write_bytes(
        gzip.compress("嗯\n对。 小王 来了！𠮷田也走了吧".encode())
    )
    trees = [
        read_tree("小王/nr.s>来 来/v 了/sp>来 ！"),
        read_tree("𠮷田/nr.s>走 也/d>走 走/v 了/sp>走 吧/sp>走"),
    ]
    rows = "".join(own_trees.borrowed_row(each, tmp_path) + "\n" for each in trees)
    (tmp_path / "borrowed.tsv").write_text(rows, encoding="ascii")
    monkeypatch.setattr(own_trees, "FOLDER", tmp_path)
    (tmp_path / "other").mkdir()
    return trees


def test_borrowed_trees_are_found_wherever_their_sentences_lie(borrowed, tmp_path, caplog):
    (tmp_path / "other/a.txt").write_text("𠮷田　也走了吧", encoding="utf-8-sig")
    (tmp_path / "other/b.txt").write_text("好\r\n" * 6000 + "听说小王来了！", encoding="utf-8")
    (tmp_path / "other/c.txt").write_text("好", encoding="utf-8")
    assert list(own_trees.borrowed_trees(tmp_path)) == borrowed
    assert list(own_trees.borrowed_trees(tmp_path / "other")) == borrowed
    assert not caplog.text


@pytest.mark.parametrize("changed", ["𠮷田也走了吗", "𠮷田也走了\n吧", ""])
def test_a_missing_sentence_is_counted_and_left_out(borrowed, tmp_path, caplog, changed):
    (tmp_path / "other/chat.txt").write_text(f"小王来了！{changed}", encoding="utf-8")
    assert list(own_trees.borrowed_trees(tmp_path / "other")) == borrowed[:1]
    assert "1 of 2 borrowed trees" in caplog.text
    assert "1 from chat" in caplog.text


@pytest.fixture(scope="module")
def held_out(tmp_path_factory):
    path = tmp_path_factory.mktemp("trees") / "dev.conllu"
    files = own_trees.FOLDER.glob("written-*.txt")
    trees = filter(
        own_trees.is_dev, (t for each in sorted(files) for t in own_trees.trees_in(each))
    )
    path.write_text("".join(map(own_trees.to_conllu, trees)), encoding="utf-8")
    return read_treebank(path)


def test_replay_holds_no_held_out_sentence(held_out):
    replayed = (tiny.ROOT / "keras_zhparse/training/replay.txt").read_text("utf-8").splitlines()
    assert len(replayed) > 1000
    assert {each.text.replace(" ", "") for each in held_out}.isdisjoint(replayed)


def test_the_bundled_model_parses_the_held_out_trees(held_out):
    """The floors lie a little under its scores."""
    parser = keras_zhparse.load(words="common")
    documents = parser.parse_many((each.text for each in held_out), one_sentence=True)
    scores = score(held_out, [sentence for each in documents for sentence in each.sentences])
    floors = {"words": 95.5, "upos": 91.5, "las": 84, "entities": 80}
    assert {name: scores[name] for name, floor in floors.items() if scores[name] < floor} == {}
