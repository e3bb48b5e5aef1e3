"""What holds for any text, in every preset, with untrained weights."""

import re

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keras_zhparse
from keras_zhparse import ZhparseWarning
from keras_zhparse.document import SPACING, escape_brackets
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.text.limits import SENTENCE_LIMIT
from tests import tiny
from tests.treebank.support import seeded

pytestmark = pytest.mark.filterwarnings("ignore::keras_zhparse.ZhparseWarning")
PIECES = [
    "。",
    "”",
    "(",
    ")",
    "\\",
    " ",
    "\n",
    "\0",
    "a",
    "1.5",
    "云杉岭",
    "我们",
    "\u200d",
    "a@b.c",
]
NEEDS_TRAINING = re.compile(
    "space-merges|default-|preferred|name-with|address-as"
    "|user-dict-(cuts-across|entity|name-tag|frequency-zero)"
)
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=["Cs"])).map("".join)


@pytest.fixture(params=PRESETS)
def parser(request, parsers):
    return parsers(request.param)


def check(document):
    text = document.text
    covered = [at for word in document.words for at in range(word.start, word.end)]
    assert covered == [at for at, character in enumerate(text) if character not in SPACING]
    for sentence in document.sentences:
        words = sentence.words
        assert all(word.text == text[word.start : word.end] != "" for word in words)
        assert sum(len(word.text) for word in words) <= SENTENCE_LIMIT
        if words[0].head is not None:
            assert [word.deprel for word in words if word.head == 0] == ["root"]
            reached = {0}
            for _ in words:
                reached |= {word.id for word in words if word.head in reached}
            assert len(reached) == len(words) + 1
        if sentence.brackets is not None:
            leaves = nltk.Tree.fromstring(sentence.brackets).pos()
            assert leaves == [(escape_brackets(w.text), escape_brackets(w.xpos)) for w in words]
            assert str(sentence.tree) == sentence.brackets


def test_any_text_alone_or_in_a_batch(parser):
    @settings(seeded, max_examples=25)
    @given(st.lists(TEXTS, max_size=4))
    def holds(texts):
        documents = list(parser.parse_many(texts))
        assert documents == [parser.parse(text) for text in texts]
        for document in documents:
            check(document)

    holds()


def test_reported_faults(parser):
    check_cases(parser, [case for case in tiny.CASES if not NEEDS_TRAINING.match(case["kind"])])


MISREAD = "这个商场有点心和奶茶卖。"


def test_reported_faults_in_the_bundled_model():
    with pytest.warns(ZhparseWarning, match="lacks"):
        parser = keras_zhparse.load(user_dict=tiny.USER_DICT)
    assert all(case.get("options") in (None, {"dict_mode": "prefer"}) for case in tiny.CASES)
    check_cases(parser, [case for case in tiny.CASES if case["text"] != MISREAD])


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="the model cuts 点 心 unaided")
def test_the_reported_fault_that_the_bundled_model_still_has():
    check_cases(keras_zhparse.load(), [case for case in tiny.CASES if case["text"] == MISREAD])
    words = parser.parse("我在书店买了一本小说。").words
    arcs = {(word.text, word.deprel, words[word.head - 1].text) for word in words}
    assert {("我", "nsubj", "买"), ("小说", "obj", "买")} <= arcs


def check_cases(plain, cases):
    for case in cases:
        parser = plain.with_user_dict(case.get("user_dict"))
        text, document = case["text"], parser.parse(case["text"])
        check(document)
        ends = [word.end for word in document.words]
        assert len(document.sentences) == case.get("sentences", len(document.sentences)), case
        assert set(case.get("words", [])) <= {word.text for word in document.words}, case
        for key, cuts in (("whole", ends), ("one_sentence", [s.end for s in document.sentences])):
            for part in case.get(key, []):
                assert not any(0 < cut - text.index(part) < len(part) for cut in cuts), case
        entities = document.entities or ()
        assert all(e in [[x.text, x.label] for x in entities] for e in case.get("entities", [])), (
            case
        )
        for part in case.get("no_entity", []):
            start = text.index(part)
            assert not any(x.start < start + len(part) and start < x.end for x in entities), case
        if "same_cuts_as" in case:
            assert ends == [word.end for word in parser.parse(case["same_cuts_as"]).words], case


def test_given_words_and_dictionary_tags_are_kept(parser):
    words = ["我们在", "云杉岭", "car", "toon", "。", "1", ".5"]
    document = parser.parse_words(words)
    check(document)
    assert [word.text for word in document.words] == words
    assert (len(document.sentences), document.words[1].xpos) == (1, "NR")


def test_a_tree_of_many_words_stays_readable(parser):
    with pytest.warns(ZhparseWarning, match="cut"):
        document = parser.parse_words(["我"] * (SENTENCE_LIMIT + 1))
    check(document)
    assert [len(each.words) for each in document.sentences] == [SENTENCE_LIMIT, 1]
