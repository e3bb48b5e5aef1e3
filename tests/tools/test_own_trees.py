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


def test_a_borrowed_row_holds_no_text_and_gives_the_tree_back(tmp_path, monkeypatch):
    import gzip

    (tmp_path / "chat.txt.gz").write_bytes(gzip.compress("嗯\n对。 小王 来了！\n".encode()))
    tokens = read_tree("小王/nr.s>来 来/v 了/sp>来 ！")
    row = own_trees.borrowed_row(tokens, tmp_path)
    assert row.isascii()
    (tmp_path / "borrowed.tsv").write_text(row)
    monkeypatch.setattr(own_trees, "FOLDER", tmp_path)
    assert list(own_trees.borrowed_trees(tmp_path)) == [tokens]


@pytest.fixture(scope="module")
def held_out(tmp_path_factory):
    path = tmp_path_factory.mktemp("trees") / "dev.conllu"
    trees = filter(own_trees.is_dev, own_trees.written_trees())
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
