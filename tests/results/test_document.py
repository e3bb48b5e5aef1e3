import io
import sys
import unicodedata
from dataclasses import replace
from functools import cache

import nltk
import pytest
from hypothesis import assume, given
from udtools import Validator, udeval

from keras_zhparse.document import Document, Sentence, Word
from keras_zhparse.errors import ZhparseError
from tests.sample_documents import NAMED, chain, document_of, documents, sentence_of, without_arcs
from tests.treebank.support import seeded

FIRST = Sentence(
    "好。",
    1,
    3,
    (Word(1, "好", 1, 2, "ADJ", "JJ", 0, "root"), Word(2, "。", 2, 3, "PUNCT", ".", 1, "punct")),
    "(TOP (IP (VP (JJ 好)) (. 。)))",
)
SECOND = Sentence(
    "我用\tKeras 3",
    3,
    13,
    (
        Word(1, "我", 3, 4, "PRON", None, 2, "nsubj"),
        Word(2, "用", 4, 5, "VERB", None, 0, "root"),
        Word(3, "Keras", 6, 11, "X", None, 2, "obj"),
        Word(4, "3", 12, 13, "NUM", None, 3, "nummod"),
    ),
    "(TOP (IP (NP (PRON 我)) (VP (VERB 用) (NP (X Keras) (NUM 3)))))",
)
DOCUMENT = Document(" 好。我用\tKeras 3", (FIRST, SECOND))


@cache
def validator_at(level):
    """Making a validator is slow: it loads the data of every language."""
    report = io.StringIO()
    return Validator(lang="zh", level=level, output=report), report


def validator_report(conllu, level, folder):
    path = folder / "output.conllu"
    path.write_text(conllu, "utf-8")
    validator, report = validator_at(level)
    seen = report.tell()
    state = validator.validate_files([str(path)])
    return "" if state.passed() else report.getvalue()[seen:]


def test_conllu_keeps_text_spacing_and_offsets(tmp_path):
    assert DOCUMENT.to_conllu(first_id=7) == (
        "# sent_id = 7\n# text = 好。\n"
        "1\t好\t_\tADJ\tJJ\t_\t0\troot\t_\tSpaceAfter=No|TokenRange=1:2\n"
        "2\t。\t_\tPUNCT\t.\t_\t1\tpunct\t_\tSpaceAfter=No|TokenRange=2:3\n\n"
        "# sent_id = 8\n# text = 我用 Keras 3\n"
        "1\t我\t_\tPRON\t_\t_\t2\tnsubj\t_\tSpaceAfter=No|TokenRange=3:4\n"
        "2\t用\t_\tVERB\t_\t_\t0\troot\t_\tTokenRange=4:5\n"
        "3\tKeras\t_\tX\t_\t_\t2\tobj\t_\tTokenRange=6:11\n"
        "4\t3\t_\tNUM\t_\t_\t3\tnummod\t_\tTokenRange=12:13\n\n"
    )
    assert validator_report(DOCUMENT.to_conllu(), 2, tmp_path) == ""
    assert validator_report(DOCUMENT.to_conllu().replace("\t_", "\t"), 1, tmp_path) != ""
    assert " METADATA " in validator_report(DOCUMENT.to_conllu().replace("=No", "=0"), 2, tmp_path)


def test_conllu_carries_entities_and_confidences(tmp_path):
    conllu = document_of(NAMED).to_conllu()
    notes = [row.split("\t")[9].split("|")[-3:] for row in conllu.splitlines()[2:6]]
    assert [row[0] for row in notes] == ["NE=B-ORG", "NE=I-ORG", "NE=O", "NE=B-LOC"]
    assert notes[0][1:] == ["WordConfidence=0.9900", "TagConfidence=0.5000"]
    assert validator_report(conllu, 2, tmp_path) == ""


def test_no_entities_found_is_not_none_looked_for():
    assert [entity.text for entity in document_of(NAMED).entities] == ["华为公司", "深圳"]
    none_found = document_of(replace(NAMED, entities=()))
    assert (none_found.entities, none_found.to_conllu().count("NE=O")) == ((), 4)
    assert DOCUMENT.entities is None


def test_conllu_of_unknown_fields_and_of_blank_text():
    bare = document_of(Sentence("好", 0, 1, (Word(1, "好", 0, 1),)))
    assert bare.to_conllu().splitlines()[2] == "1\t好" + "\t_" * 7 + "\tTokenRange=0:1"
    assert Document(" ", ()).to_conllu() == ""


@seeded
@given(documents())
def test_ud_tools_accept_conllu_with_any_spacing(tmp_path_factory, document):
    assume(unicodedata.is_normalized("NFC", document.text) and "\ufffd" not in document.text)
    folder = tmp_path_factory.getbasetemp()
    conllu = document.to_conllu()
    assert validator_report(conllu, 1, folder) == ""
    assert len(conllu.splitlines()) == conllu.count("\n")
    treebank = udeval.load_conllu(io.StringIO(conllu), "output", {})
    assert [word.columns[1] for word in treebank.words] == [word.text for word in document.words]
    # Level 2 also checks tags, which are random here, so only its findings on the text count.
    assert " METADATA " not in validator_report(conllu, 2, folder)


def test_heads_children_and_subtrees():
    me, use, keras, three = SECOND.words
    assert [SECOND.head_of(word) for word in SECOND.words] == [use, None, use, keras]
    assert [SECOND.children_of(word) for word in SECOND.words] == [[], [me, keras], [three], []]
    assert [SECOND.subtree_text(word) for word in (me, use, keras)] == [
        "我",
        "我用\tKeras 3",
        "Keras 3",
    ]


def test_subtree_text_leaves_out_words_that_interrupt_it():
    sentence = sentence_of("书/NOUN/2/obj 买/VERB/0/root 三本/NUM/1/nummod")
    assert sentence.subtree_text(sentence.words[0]) == "书三本"


def test_phrases_have_text_and_document_offsets():
    assert [phrase[:4] for phrase in DOCUMENT.phrases("NP")] == [
        ("NP", "我", 3, 4),
        ("NP", "Keras 3", 6, 13),
    ]
    assert [phrase.label for phrase in DOCUMENT.phrases()] == ["IP", "VP", "IP", "NP", "VP", "NP"]
    assert SECOND.phrases("VP")[0].words == SECOND.words[1:]
    assert DOCUMENT.words == FIRST.words + SECOND.words


def test_asking_for_what_a_sentence_lacks_says_so():
    with pytest.raises(ZhparseError, match="not in this sentence"):
        SECOND.head_of(FIRST.words[0])
    no_arcs = without_arcs(FIRST)
    with pytest.raises(ZhparseError, match="no dependency tree"):
        no_arcs.children_of(no_arcs.words[0])
    for method in (Document.phrases, Document.to_nltk):
        with pytest.raises(ZhparseError, match="no phrase tree"):
            method(document_of(chain(2)))


@seeded
@given(documents())
def test_nltk_trees_hold_the_unescaped_words(document):
    for tree, sentence in zip(document.to_nltk(), document.sentences, strict=True):
        assert tree.leaves() == [word.text for word in sentence.words]
        assert tree.treepositions() == nltk.Tree.fromstring(sentence.brackets).treepositions()


def test_tree_deeper_than_the_recursion_limit():
    depth = sys.getrecursionlimit() + 1
    brackets = "(TOP " + "(VP " * depth + "(VERB 想)" + ")" * (depth + 1)
    document = document_of(replace(chain(1), brackets=brackets))
    assert len(document.phrases()) == depth
    assert document.to_nltk()[0].label() == "TOP"


@pytest.mark.parametrize("library", ["nltk", "spacy"])
def test_missing_library_is_named(monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=f"pip install {library}"):
        getattr(DOCUMENT, f"to_{library}")()


class TestSpacy:
    @seeded
    @given(documents())
    def test_text_offsets_arcs_and_phrases_are_kept(self, document):
        doc = document.to_spacy()
        assert doc.text == document.text
        tokens = {token.idx: token for token in doc}
        for sentence in document.sentences:
            for word in sentence.words:
                token = tokens[word.start]
                assert (token.text, token.pos_) == (word.text, word.upos or token.pos_)
                assert token.head.idx == (sentence.head_of(word) or word).start
        assert [span.root.idx for span in doc.sents] == [
            word.start for word in document.words if word.head == 0
        ]
        assert [(span.label_, span.text, span.start_char) for span in doc.spans["phrases"]] == [
            phrase[:3] for phrase in document.phrases()
        ]

    @seeded
    @given(documents())
    def test_entities_are_kept(self, document):
        doc = document.to_spacy()
        assert doc.has_annotation("ENT_IOB") == (document.entities is not None)
        assert [(span.label_, span.text, span.start_char) for span in doc.ents] == [
            entity[:3] for entity in document.entities or ()
        ]

    def test_matchers_work_on_the_users_vocab(self):
        import spacy

        vocab = spacy.blank("zh").vocab
        doc = document_of(NAMED).to_spacy(vocab)
        assert doc.vocab is vocab
        matcher, arcs = spacy.matcher.Matcher(vocab), spacy.matcher.DependencyMatcher(vocab)
        matcher.add("in", [[{"POS": "VERB"}, {"ENT_TYPE": "LOC"}]])
        assert [span.text for span in matcher(doc, as_spans=True)] == ["在深圳"]
        verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
        who = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "who", "RIGHT_ATTRS": {"DEP": "nsubj"}}
        arcs.add("subject", [[verb, who]])
        assert [tokens for _, tokens in arcs(doc)] == [[2, 1]]

    def test_its_converter_reads_the_entities_of_conllu(self):
        from spacy.training.converters import conllu_to_docs

        [doc] = conllu_to_docs(document_of(NAMED).to_conllu(), no_print=True)
        assert [(span.text, span.label_) for span in doc.ents] == [
            ("华为公司", "ORG"),
            ("深圳", "LOC"),
        ]

    def test_sentences_without_arcs(self):
        doc = replace(DOCUMENT, sentences=(without_arcs(FIRST), without_arcs(SECOND))).to_spacy()
        assert [span.text for span in doc.sents] == [" 好。", SECOND.text]

    @pytest.mark.parametrize("text", ["", " ", "\0\n"])
    def test_blank_text(self, text):
        assert Document(text, ()).to_spacy().text == text
