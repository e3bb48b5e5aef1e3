from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import assume, given

from keras_zhparse import ZhparseError
from keras_zhparse.treebank.brackets import read_brackets
from keras_zhparse.treebank.phrases import with_phrases
from tests.sample_documents import chain, documents, sentence_of, without_arcs
from tests.treebank.support import seeded


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (
            "我/PRON/5/nsubj 在/ADP/3/case 书店/NOUN/5/obl 里/ADP/3/acl 买/VERB/0/root "
            "一/NUM/7/nummod 本/NOUN/11/clf 很/ADV/9/advmod 有趣/ADJ/11/amod 的/SCONJ/9/mark:rel "
            "小说/NOUN/5/obj",
            "我 书店 一本很有趣的小说",
        ),
        (
            "他/PRON/2/nsubj 写/VERB/5/acl:relcl 的/SCONJ/2/mark:rel 新/ADJ/5/amod 书/NOUN/0/root",
            "他 新书",
        ),
        (
            "老师/NOUN/4/nmod 的/PART/1/case 图书/NOUN/4/compound 馆/PART/5/nsubj 大/ADJ/0/root",
            "老师 图书馆",
        ),
        (
            "买/VERB/0/root 茶/NOUN/1/obj 、/PUNCT/4/punct 米/NOUN/2/conj 和/CCONJ/6/cc "
            "盐/NOUN/2/conj 等/NOUN/2/acl",
            "茶 米 盐",
        ),
        (
            "约翰/PROPN/5/nsubj ·/PUNCT/3/punct 李/PROPN/1/flat:name 是/AUX/5/cop 医生/NOUN/0/root",
            "约翰·李 医生",
        ),
        ("读/VERB/0/root 《/PUNCT/3/punct 春/PROPN/1/obj 》/PUNCT/3/punct", "春"),
        ("快/ADV/2/advmod 走/VERB/0/root 吧/PART/2/discourse", ""),
    ],
)
def test_either_tree_gives_the_base_noun_phrases(spec, expected):
    only_arcs = sentence_of(spec)
    for sentence in (only_arcs, without_arcs(with_phrases(only_arcs))):
        assert [chunk.text for chunk in sentence.noun_chunks] == expected.split()


def test_penn_trees_join_noun_compounds_and_part_conjuncts():
    tree = (
        "(IP (NP (DP (DT 这) (CLP (M 家))) (NP (NR 上海)) (NP (NN 公司))) "
        "(VP (VV 卖) (NP (NN 茶) (CC 与) (NN 米) (ETC 等))))"
    )
    [sentence] = read_brackets([tree])
    assert [chunk.text for chunk in sentence.noun_chunks] == ["这家上海公司", "茶", "米"]


@seeded
@given(documents())
def test_chunks_are_in_order_and_never_overlap(document):
    assume(all(any(w.upos and w.deprel for w in each.words) for each in document.sentences))
    only_arcs = tuple(replace(sentence, brackets=None) for sentence in document.sentences)
    for chunks in (document.noun_chunks, replace(document, sentences=only_arcs).noun_chunks):
        assert all(document.text[chunk.start : chunk.end] == chunk.text != "" for chunk in chunks)
        assert all(first.end <= second.start for first, second in pairwise(chunks))


def test_chunks_need_a_tree():
    with pytest.raises(ZhparseError, match="no phrase tree"):
        _ = without_arcs(chain(2)).noun_chunks
