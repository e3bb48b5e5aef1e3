"""Partial annotation, punctuation and labels, before any step is taken."""

import dataclasses

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse import ZhparseError
from keras_zhparse.models.config import TrainingConfig, override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.tasks.annotated import Annotated
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.training.annotation import annotate, annotate_forms
from keras_zhparse.training.batching import pad, unpack
from keras_zhparse.training.corpus import Corpus, prepare
from keras_zhparse.training.examples import make_examples
from keras_zhparse.training.initialisation import new_network
from keras_zhparse.training.inventory import collect_labels
from keras_zhparse.training.punctuation import vary_punctuation
from keras_zhparse.treebank import read_treebank
from tests import tiny

ROWS = [
    ("图书", "NOUN", "NN", 2, "compound"),
    ("馆", "PART", "SFN", 4, "nsubj"),
    ("很", "ADV", "RB", 4, "advmod"),
    ("大", "ADJ", "JJ", 0, "root"),
]
TREE = "".join(
    f"{n}\t{w}\t_\t{u}\t{x}\t_\t{h}\t{r}\t_\t_\n" for n, (w, u, x, h, r) in enumerate(ROWS, 1)
)
WORD_ENTITIES = "图书\tB-LOC\n馆\tI-LOC\n很\tO\n大\tO\n"
# Each kind of file, and the losses that it may cause.
FILES = {
    TREE: {"words", "tags", "arcs", "relations", "spans", "phrase_labels"},
    "图书 馆 很 大\n": {"words"},
    "图书/NOUN 馆/PART 很/ADV 大/ADJ\n": {"words", "tags"},
    WORD_ENTITIES: {"words", "entities"},
    "图\tB-LOC\n书\tI-LOC\n馆\tI-LOC\n很\tO\n大\tO\n": {"words", "entities"},
}


@pytest.fixture
def read(tmp_path):
    def sentences(content):
        (tmp_path / "file").write_text(content, encoding="utf-8")
        return read_treebank(tmp_path / "file")

    return sentences


def test_what_a_sentence_lacks_costs_no_loss(read):
    config = tiny.config("joint")
    sentences = [prepare(Corpus(read(content)), config)[0].train[0] for content in FILES]
    forms = annotate_forms(sentences, (), config, {})
    labels = collect_labels([each for (each,) in forms], partial=True)
    assert len(labels.tags) == len(ROWS)  # a lone UPOS made no pair of its own
    network = new_network(config, labels, list("图书馆很大"), {})
    batch, gold = unpack(pad([each for (each,) in make_examples(forms, labels, config)]))
    losses = network.sentence_losses(batch, gold, training=False)
    for row, expected in enumerate(FILES.values()):
        assert {name for name, loss in losses.items() if loss[row] > 0} == expected
    assert gold.cuts[-1, :, 0].numpy().tolist() == [-1, -1, 1, -1, 1]


def test_half_a_tag_costs_the_chance_of_all_pairs_that_hold_it():
    labels = Labels((("N", "a"), ("N", "b"), ("V", "c")), (), ((),))
    head = new_network(tiny.config("joint"), labels, ["书"], {}).heads[0]
    logits = np.array([[[0.5, -1.0, 2.0]]] * 3, np.float32)
    chances = np.exp(logits[0, 0]) / np.exp(logits[0, 0]).sum()
    losses = head._tag_loss(logits, tf.constant([[1], [3 + labels.tag_names.index("N")], [-1]]))
    np.testing.assert_allclose(losses, -np.log([chances[1], chances[:2].sum(), 1]), atol=1e-6)


def test_a_tree_teaches_both_standards_and_takes_its_entities_from_another_file(read):
    config = override(tiny.config("joint"), {"training": {"derive_common": True}})
    corpus, _ = prepare(Corpus(read(TREE) + read(WORD_ENTITIES)), config)
    (forms,) = annotate_forms(corpus.train, (), config, {})
    assert [each.words() for each in forms] == [["图书", "馆", "很", "大"], ["图书馆", "很", "大"]]
    assert [each.entities for each in forms] == [[(0, 3, "LOC")]] * 2
    (examples,) = make_examples([forms], collect_labels(forms), config)
    assert examples[0]["cuts"].T.tolist() == [[0, 1, 1, 1, 1], [0, 0, 1, 1, 1]]


@pytest.mark.parametrize("preset", ["kmcnn", "stack-tree-lstm"])
def test_the_papers_parsers_refuse_partial_annotation(preset, read):
    with pytest.raises(ZhparseError, match="partial annotation"):
        prepare(Corpus(read("图书 馆 很 大\n")), PRESETS[preset])


def test_dropped_marks_leave_a_whole_tree():
    phrases = [(0, 5, ("IP",)), (2, 4, ("VP",)), (4, 5, ())]
    tags, heads = [("X", "X")] * 5, [3, 1, 0, 3, 3]
    sentence = Annotated(
        "王,走吧!", [1, 2, 3, 4, 5], tags, heads, [None] * 5, phrases, [(2, 3, "E")]
    )
    random, endings = np.random.default_rng(0), TrainingConfig(vary_endings=0.9)
    (varied,) = vary_punctuation((sentence,), endings, random)
    assert (varied.text, varied.heads) == ("王,走吧", [3, 1, 0, 3])
    (varied,) = vary_punctuation((sentence,), dataclasses.replace(endings, drop_commas=1), random)
    assert (varied.text, varied.heads, varied.entities) == ("王走吧", [2, 0, 2], [(1, 2, "E")])
    assert varied.phrases == [(0, 3, ("IP",)), (1, 3, ("VP",))]


def test_phrases_over_words_are_those_of_the_character_tree():
    structures = {"unused": [(0, 2)]}  # with any, the tree is taken down to its characters
    over_words, over_characters = (
        [each.phrases for each in annotate(tiny.sentences(), PRESETS[name], structures)]
        for name in ("joint", "kmcnn")
    )
    assert over_words == over_characters
