"""What follows from the table of tasks."""

import pytest
import tensorflow as tf

from keras_zhparse.models.joint.spans import SpanHead
from keras_zhparse.models.request import Request
from keras_zhparse.parsing.local import Parser
from keras_zhparse.tasks import COLUMNS, TASKS, WORDS, with_needs
from keras_zhparse.tasks.task import Column
from keras_zhparse.training.judging import _merit
from tests import tiny


def test_a_task_comes_after_all_that_it_needs():
    for task in TASKS.values():
        *needed, last = with_needs([task.name])
        assert last is task
        assert with_needs(task.needs) == needed


def test_each_column_is_documented():
    manual = (tiny.ROOT / "docs/serving.md").read_text("utf-8")
    assert not [each.name for each in COLUMNS if f"`{each.name}`" not in manual]


def test_a_new_column_needs_only_its_declaration_and_a_head(networks, monkeypatch):
    """Even a later head, with no phrases asked for."""

    def decode(self, features, batch, found, request):
        return found._replace(arrays={"odd": (found.words.ends - found.words.starts) % 2})

    column = Column("parity", b"", source="odd", names=lambda _: ["even", "odd"])
    monkeypatch.setattr(WORDS, "columns", (*WORDS.columns, column))
    monkeypatch.setattr(SpanHead, "decode", decode)
    parser = Parser(networks("joint"), tasks="words")
    columns = parser._run(parser._graphs.whole, ["书店 里", "小说 很 有趣 的确"], "segmented")
    assert columns["parity"] == [b"even", b"odd", b"even", b"odd", b"even", b"even"]


@pytest.mark.parametrize("preset", ["joint", "kmcnn-pipeline"])
def test_a_later_head_leaves_out_what_was_not_asked_for(preset, networks):
    network = networks(preset)
    batch, _ = tiny.batch_and_gold(network, tiny.sentences()[:1])
    batch = batch._replace(gaps=tf.ones_like(batch.gaps))
    assert network.decode(batch, Request(("tags",))).phrases is None
    assert network.decode(batch, Request(("con",))).phrases is not None


def test_tags_count_towards_the_best_epoch_only_where_no_tree_does():
    scores = {"words": 90.0, "upos": 80.0, "xpos": 70.0, "entities": 40.0}
    assert _merit(scores) == 90 + 80 + 10
    assert _merit(scores | {"uas": 60.0, "las": 50.0, "brackets": 30.0}) == 90 + 100 + 30 + 10
