"""The shipped `accurate` model over the real BERT, on what any good model gets right."""

import pytest

import keras_zhparse
from keras_zhparse.models.config import AdapterConfig
from keras_zhparse.models.joint.bert_files import download


@pytest.fixture(scope="module")
def parser():
    try:
        download(AdapterConfig().source)
    except keras_zhparse.ZhparseError as error:
        pytest.skip(str(error))
    return keras_zhparse.load("accurate")


@pytest.mark.parametrize(
    ("words", "tags", "heads", "relations"),
    [
        ("我 喜欢 音乐 。", "PRON VERB NOUN PUNCT", [2, 0, 2, 2], "nsubj root obj punct"),
        ("我 喜歡 音樂 。", "PRON VERB NOUN PUNCT", [2, 0, 2, 2], "nsubj root obj punct"),
        (
            "他们 已经 完成 了 任务 。",
            "PRON ADV VERB AUX NOUN PUNCT",
            [3, 3, 0, 3, 3, 3],
            "nsubj advmod root aux obj punct",
        ),
    ],
)
def test_words_tags_and_arcs(parser, words, tags, heads, relations):
    found = parser.parse(words.replace(" ", "")).words
    expected = zip(words.split(), tags.split(), heads, relations.split(), strict=True)
    assert [(each.text, each.upos, each.head, each.deprel) for each in found] == list(expected)


def test_entities_and_phrases(parser):
    document = parser.parse("王小明访问了上海。")
    assert [(each.text, each.label) for each in document.entities] == [
        ("王小明", "PER"),
        ("上海", "LOC"),
    ]
    assert ("VP", "访问了上海") in [(each.label, each.text) for each in document.phrases()]
