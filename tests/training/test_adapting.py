"""What a continued run makes of a user's files, and its guard, with no step taken."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse import ZhparseError
from keras_zhparse.models.config import GraphConfig
from keras_zhparse.models.joint.entities import EntityTagger
from keras_zhparse.models.joint.taggers import overlaid, own_tags
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.tasks import DEPENDENCIES, WORDS
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.tasks.lesson import Lesson
from keras_zhparse.training.annotation import annotate, annotate_forms
from keras_zhparse.training.corpus import Corpus, prepare
from keras_zhparse.training.drift import drift
from keras_zhparse.training.examples import make_examples
from keras_zhparse.training.inventory import collect_labels, collect_strings, without_replaced
from keras_zhparse.training.names import with_other_names
from keras_zhparse.training.new_labels import advice, label_scores
from keras_zhparse.training.replay import packaged_texts
from keras_zhparse.training.vetting import (
    in_known_schemes,
    sorted_by_standard,
    with_new_tags_paired,
)
from keras_zhparse.treebank import read_treebank

JOINT = PRESETS["joint"]
KNOWN = Labels(
    (("PRON", "PRP"), ("VERB", "VV"), ("NOUN", "NN")), ("nsubj", "obj"), ((),), ("LOC", "ORG")
)


def tree(*rows):
    return "".join(
        f"{n}\t{word}\t_\t{upos}\t{xpos}\t_\t{head}\t{relation}\t_\t_\n"
        for n, (word, upos, xpos, head, relation) in enumerate(map(str.split, rows), 1)
    )


GOOD = tree("我 PRON PRP 2 nsubj", "去 VERB VV 0 root", "图书馆 NOUN NN 2 obj")


@pytest.fixture
def read(tmp_path):
    def sentences(content):
        path = tmp_path / str(len(list(tmp_path.iterdir())))
        path.write_text(content, encoding="utf-8")
        return read_treebank(path)

    return sentences


@pytest.fixture
def first(read):
    parses = {"common": read(GOOD), "treebank": read("我 去 图书 馆")}
    return SimpleNamespace(
        labels=KNOWN,
        standards=("common", "treebank"),
        network=SimpleNamespace(settings=JOINT),
        parse=lambda texts, standard: parses[standard] * len(texts),
    )


def test_each_file_goes_to_the_standard_that_it_follows(read, first):
    whole, cut = read("我 去 图书馆"), read("我 去 图书 馆")
    corpus = sorted_by_standard(Corpus(cut + whole, dev=whole), first)
    assert (corpus.train, corpus.common.train, corpus.common.dev) == (cut, whole, whole)


def test_another_scheme_is_left_out_and_the_rest_of_its_file_is_kept(read, first):
    jieba = read("我/r 去/v 图书馆/n")
    mixed = read(tree("我 PRON PN 2 SBV", "去 VERB VE 0 HED", "图 NOUN NR 2 VOB", "馆 _ _ 3 ATT"))
    tagless, untreed, good = in_known_schemes(Corpus(jieba + mixed + read(GOOD)), first).train
    assert [word[1:] for word in tagless.words] == [w[1:] for w in read("我 去 图书馆")[0].words]
    assert untreed.words[0][4:] == ("PRON", None, None, None)
    assert [good] == read(GOOD)
    first.network.settings = PRESETS["kmcnn"]
    with pytest.raises(ZhparseError, match="--replace-labels"):
        in_known_schemes(Corpus(jieba), first)


def test_labels_are_only_added_to_unless_they_are_replaced(read, first):
    corpus = Corpus(read(tree("我 _ _ _ _", "去 _ _ _ _", "图书馆 _ PLACE 2 obl:goal")))
    corpus = with_new_tags_paired(in_known_schemes(corpus, first), first)
    taught = annotate(corpus.train, JOINT, {})
    labels = collect_labels(taught, KNOWN, partial=True)
    assert labels.tags == (*KNOWN.tags, ("NOUN", "PLACE"))
    assert labels.relations == (*KNOWN.relations, "obl:goal")
    assert Lesson.of(taught, KNOWN).new_labels == (("dep", "obl:goal"), ("tags", "PLACE"))
    replaced = collect_labels(taught, without_replaced(KNOWN, taught), partial=True)
    assert (replaced.relations, replaced.entities) == (("obl:goal",), KNOWN.entities)


def test_a_file_speaks_only_for_its_labels_and_not_where_it_is_unsure(read):
    sentences = read("去 O\n北 B-LOC\n京 I-LOC\n吧 _\n") + read("去 O\n吧 O\n")
    corpus, _ = prepare(Corpus(sentences), JOINT, continued=True)
    marked, empty = make_examples(annotate_forms(corpus.train, (), JOINT, {}), KNOWN, JOINT)
    assert marked[0]["entities"].tolist() == [0, 1, 2, -1]
    assert marked[0]["silent"].tolist() == empty[0]["silent"].tolist() == [False, True]


def test_an_unmarked_word_may_be_an_entity_of_a_silent_label():
    vectors = np.random.default_rng(0).normal(size=(1, 1, 2)).astype("float32").repeat(3, 0)
    mask, silent = tf.ones((3, 1), bool), np.array([[0, 0], [0, 1], [1, 1]], bool)
    tagger = EntityTagger(4, 2, GraphConfig(entity_weight=1))
    places, labels, spans = (np.exp(each[0, 0]) for each in tagger.logits(vectors, vectors, mask))
    marked = 1 - silent @ labels / labels.sum()
    expected = (1 - places[1:].sum() / places.sum() * marked) * (1 - spans / (1 + spans) * marked)
    losses = tagger.loss(vectors, vectors, tf.zeros((3, 1), tf.int32), mask, silent)
    np.testing.assert_allclose(losses, -np.log(expected), atol=1e-5)


def test_a_later_label_takes_the_place_of_each_entity_that_it_touches():
    earlier, later = tf.constant([[1, 2, 0, 3, 3, 4]]), tf.constant([[0, 1, 2, 0, 0, 0]])
    tags = overlaid(earlier, later, first=2)
    assert tags.numpy().tolist() == [[0, 5, 6, 3, 3, 4]]
    assert own_tags(tags, 0, 2).numpy().tolist() == [[0, -1, -1, 3, 3, 4]]
    assert own_tags(tags, 2, 1).numpy().tolist() == later.numpy().tolist()


def test_copies_keep_the_wording_around_other_names(read):
    lines = [
        f'{{"text": "在北京吃{n}吧", "entities": [["{n}", "X"], ["北京", "LOC"]]}}'
        for n in ("甲乙", "A1")
    ]
    taught = annotate(read("\n".join(lines)), JOINT, {})
    copies = with_other_names(taught, Lesson.of(taught, KNOWN), [], np.random.default_rng(0))
    assert len({each.text for each in copies}) > 4
    for each in copies:
        [(start, end, label)] = each.entities
        assert (each.text[:start], each.text[end:], label) == ("在北京吃", "吧", "X")
        assert not each.speaks_for("LOC")


def test_the_order_of_strings_tells_nothing_of_the_text(read):
    taught = annotate(read("他 昨天 住院 了\n住院 的 是 他 昨天"), JOINT, {})
    strings = collect_strings(taught, JOINT.embedding)
    assert strings == collect_strings(taught[::-1], JOINT.embedding)
    assert {string for string in strings if len(string) > 1} == {"昨天", "住院"}


def test_drift_counts_only_against_what_was_not_taught(read):
    before = read(GOOD) * 20
    after = before[:10] + read(GOOD.replace("2\tobj", "1\tobj")) * 10
    words = Lesson(frozenset({WORDS}), frozenset(), (), 1)
    moved = drift(before, after, words)
    assert moved.changes == pytest.approx({"words": 0, "tags": 0, "arcs": 100 / 6})
    assert moved.too_far == ["arcs"]
    assert not drift(before, after, dataclasses.replace(words, tasks={DEPENDENCIES})).too_far
    assert not set(packaged_texts(held_out=True)) & set(packaged_texts(held_out=False))


def test_a_label_that_was_not_learnt_is_named(read):
    gold = read(tree("我 _ ME _ _", "去 _ _ _ _", "图书馆 _ _ 2 obj:goal"))
    found = read(GOOD.replace("PRP", "ME").replace("VV", "ME"))
    scores = label_scores(gold, found, [("tags", "ME"), ("dep", "obj:goal")])
    assert scores == {"tag ME": 100, "relation obj:goal": 0}
    assert "obj:goal" in advice(scores)
    assert "ME" not in advice(scores)
