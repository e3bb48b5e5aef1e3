import json
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_zhparse import Document, ZhparseError
from keras_zhparse.results.records import to_json
from tests.sample_documents import NAMED, document_of, documents
from tests.treebank.support import seeded

RECORD = document_of(NAMED).to_dict()


def test_entities_and_confidences_are_written_where_there_are_any():
    sentence = RECORD["sentences"][0]
    assert sentence["entities"] == [
        {"label": "ORG", "text": "华为公司", "start": 0, "end": 4, "confidence": 0.75},
        {"label": "LOC", "text": "深圳", "start": 5, "end": 7, "confidence": 1.0},
    ]
    assert sentence["words"][0]["confidence"] == {"word": 0.99, "tag": 0.5, "head": None}


@seeded
@given(documents())
def test_from_dict_undoes_to_dict(document):
    assert Document.from_dict(json.loads(to_json(document.to_dict()))) == document


def test_the_first_releases_output_is_read_and_other_keys_are_ignored():
    word = {"text": "来", "start": 1, "end": 2, "upos": "VERB", "xpos": "VV"}
    sentence = {"start": 1, "end": 2, "tree": None, "words": [word | {"head": 0, "deprel": "root"}]}
    document = Document.from_dict({"id": 7, "text": " 来", "sentences": [sentence]})
    assert document.words == ((1, "来", 1, 2, "VERB", "VV", 0, "root"),)
    assert document.entities is document.sentences[0].confidences is None
    assert document.to_dict()["sentences"] == [sentence | {"entities": None}]


def test_entities_that_were_changed_by_hand_have_no_confidences():
    edited = json.loads(to_json(RECORD).replace(', "confidence": 0.75', ""))
    [sentence] = Document.from_dict(edited).sentences
    assert (sentence.entities, sentence.entity_confidences) == (NAMED.entities, None)
    [record] = document_of(replace(NAMED, entities=NAMED.entities[1:])).to_dict()["sentences"]
    assert record["entities"] == [{"label": "LOC", "text": "深圳", "start": 5, "end": 7}]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"sentences"', '"lines"', '"sentences" is missing'),
        ('"sentences": [', '"sentences": [3, ', "sentence 1: expected an object"),
        ('"head": 0', '"head": "0"', "\"head\" cannot be '0'"),
        ('"head": 0', '"head": 9', "out of range"),
        ('"text": "在"', '"text": "再"', "'再' is not the document's text from 4 to 5"),
        ('"end": 7, "tree"', '"end": 6, "tree"', "between its start and its end"),
        ('"tree": null', '"tree": "(TOP (X 华为))"', "one leaf for each word"),
        ('"tree": null', '"tree": "(TOP"', "one leaf for each word"),
        ('"word": 0.99', '"word": null', '"word" cannot be None'),
        ('"confidence": 0.75', '"confidence": "high"', "cannot be 'high'"),
    ],
)
def test_a_damaged_record_is_refused(old, new, message):
    with pytest.raises(ZhparseError, match=message):
        Document.from_dict(json.loads(to_json(RECORD).replace(old, new)))


@seeded
@given(st.text(st.characters(categories=["Cc", "Cf", "Zl", "Zp", "Lo"])))
def test_json_loses_nothing_and_holds_no_control_or_line_break(text):
    line = to_json({"text": text, text: "\ud800"}).encode().decode()
    assert json.loads(line) == {"text": text, text: "\ud800"}
    assert not {"Cc", "Zl", "Zp"} & set(map(unicodedata.category, line))
