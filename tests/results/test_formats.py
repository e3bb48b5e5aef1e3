from dataclasses import replace

import pytest

from keras_zhparse.document import Document, Word
from keras_zhparse.results.formats import render
from keras_zhparse.treebank import read_treebank
from keras_zhparse.treebank.phrases import with_phrases
from tests.sample_documents import NAMED, document_of, sentence_of, without_arcs

SENTENCE = sentence_of("我/PRON/2/nsubj 来/VERB/0/root")
BARE = replace(SENTENCE, words=tuple(Word(*word[:4]) for word in SENTENCE.words))


def rendered(sentence, form, terminal=False):
    documents = [Document("", ()), document_of(sentence)]
    return "".join(render(documents, form, terminal))


def test_words_and_tagged_text_are_what_training_reads(tmp_path):
    assert rendered(NAMED, "words") == "华为 公司 在 深圳\n"
    (tmp_path / "tagged").write_text(rendered(NAMED, "tagged"), "utf-8")
    [sentence] = read_treebank(tmp_path / "tagged")
    assert sentence.words == without_arcs(NAMED).words


def test_words_alone_leave_the_other_fields_empty_in_every_format():
    assert rendered(BARE, "tagged") == "我/_ 来/_\n"
    assert "2\t来" + "\t_" * 7 + "\tTokenRange=1:2\n" in rendered(BARE, "conllu")
    assert '"upos": null, "xpos": null, "head": null, "deprel": null' in rendered(BARE, "json")
    assert rendered(BARE, "tree") == "我来\n我\n来\n\n"
    assert rendered(BARE, "html").count("<text ") == 2


@pytest.mark.parametrize(
    ("sentence", "piped", "on_a_terminal"),
    [
        (with_phrases(SENTENCE), "conllu", "tree"),
        (SENTENCE, "conllu", "tree"),
        (without_arcs(with_phrases(SENTENCE)), "brackets", "tree"),
        (without_arcs(SENTENCE), "conllu", "conllu"),
    ],
)
def test_default_format(sentence, piped, on_a_terminal):
    assert rendered(sentence, None) == rendered(sentence, piped)
    assert rendered(sentence, None, terminal=True) == rendered(sentence, on_a_terminal)
