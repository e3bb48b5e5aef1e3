"""The papers' shipped parsers, on what any good model gets right."""

import pytest

import keras_zhparse
from keras_zhparse.models.storage import model_folder
from tests.test_invariants import check

SENTENCES = ["我 喜欢 图书馆 。", "我 喜歡 圖書館 。", "他们 已经 完成 了 任务 。"]


def parsed(name):
    texts = [each.replace(" ", "") for each in SENTENCES]
    documents = list(keras_zhparse.load(name).parse_many(texts))
    for document, words in zip(documents, SENTENCES, strict=True):
        check(document)
        assert [word.text for word in document.words] == words.split()
    assert [word.upos for word in documents[1].words] == ["PRON", "VERB", "NOUN", "PUNCT"]
    return documents


def test_the_stack_tree_lstm_gives_common_words_and_arcs():
    heads = [[word.head for word in each.words] for each in parsed("stack-tree-lstm")]
    assert heads == [[2, 0, 2, 2], [2, 0, 2, 2], [3, 3, 0, 3, 3, 3]]


def test_kmcnn_gives_common_words_and_phrases():
    phrases = [(each.label, each.text) for each in parsed("kmcnn")[1].phrases()]
    assert ("VP", "喜歡圖書館") in phrases


@pytest.mark.parametrize(
    ("name", "most"), [("bundled", 30), ("kmcnn", 10), ("stack-tree-lstm", 10)]
)
def test_megabytes(name, most):
    assert (model_folder(name) / "model.keras").stat().st_size <= most * 10**6
