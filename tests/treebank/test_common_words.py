import re
from dataclasses import replace
from importlib import resources

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_zhparse.document import Confidence, Document, Word
from keras_zhparse.results.sentence import phrase_over
from keras_zhparse.treebank.common_words import lists, to_common_words
from keras_zhparse.treebank.sentences import sentence_from_words
from tests.treebank.support import random_heads, read_text, seeded


def sentence_of(tokens, text=None):
    """Each token is word/UPOS/XPOS/head/deprel."""
    rows = [token.split("/") for token in tokens.split()]
    words = [
        Word(number, form, 0, 0, upos, xpos, int(head), deprel)
        for number, (form, upos, xpos, head, deprel) in enumerate(rows, 1)
    ]
    return sentence_from_words(text or "".join(word.text for word in words), words)


REWRITES = [
    ("图书/NOUN/NN/2/compound 馆/PART/SFN/0/root", "图书馆/NOUN/NN/0/root"),
    ("北京/PROPN/NNP/2/compound 市/PART/SFN/0/root", "北京市/PROPN/NNP/0/root"),
    ("美國/PROPN/NNP/2/compound 人/PART/SFN/0/root", "美國人/NOUN/NN/0/root"),
    ("现代/NOUN/NN/2/compound 化/PART/SFV/0/root", "现代化/VERB/VV/0/root"),
    ("美/PROPN/NNP/2/nmod 元/NOUN/NNB/0/root", "美元/NOUN/NNB/0/root"),
    ("副/PART/PFA/3/case 秘书/NOUN/NN/3/compound 长/PART/SFN/0/root", "副秘书长/NOUN/NN/0/root"),
    ("新/PART/PFA/2/case 技术/NOUN/NN/0/root", "新/ADJ/JJ/2/amod 技术/NOUN/NN/0/root"),
    ("位/VERB/VV/0/root 於/VERB/VV/1/mark", "位於/VERB/VV/0/root"),
    (
        "王/PROPN/NNP/3/nsubj 小明/PROPN/NNP/1/flat:name 去过/VERB/VV/0/root",
        "王小明/PROPN/NNP/2/nsubj 去/VERB/VV/0/root 过/AUX/AS/2/aux",
    ),
    (
        "环境/NOUN/NN/2/nsubj 保护/VERB/VV/3/compound 局/PART/SFN/0/root",
        "环境/NOUN/NN/2/nmod 保护局/NOUN/NN/0/root",
    ),
    (
        "犹太/PROPN/NNP/4/compound 和/CCONJ/CC/3/cc 埃及/PROPN/NNP/1/conj 人/PART/SFN/0/root",
        "犹太/PROPN/NNP/0/root 和/CCONJ/CC/3/cc 埃及人/NOUN/NN/1/conj",
    ),
    (
        "不是/AUX/VC/2/cop 学生/NOUN/NN/0/root",
        "不/ADV/RB/3/advmod 是/AUX/VC/3/cop 学生/NOUN/NN/0/root",
    ),
    (
        "服务/NOUN/NN/2/nsubj 很差/ADJ/JJ/0/root",
        "服务/NOUN/NN/3/nsubj 很/ADV/RB/3/advmod 差/ADJ/JJ/0/root",
    ),
    ("還有/VERB/VV/0/root", "還/SCONJ/RB/2/mark 有/VERB/VV/0/root"),
    (
        "每个/DET/DT/2/det 人/NOUN/NN/0/root",
        "每/DET/DT/3/det 个/NOUN/NNB/1/clf 人/NOUN/NN/0/root",
    ),
    (
        "除/VERB/VV/4/advcl 了/AUX/AS/1/aux 他/PRON/PRP/1/obj 走/VERB/VV/0/root",
        "除了/ADP/IN/2/case 他/PRON/PRP/3/obl 走/VERB/VV/0/root",
    ),
    (
        "总/ADV/RB/2/advmod 是/VERB/VC/0/root 下雨/VERB/VV/2/xcomp",
        "总是/ADV/RB/2/advmod 下雨/VERB/VV/0/root",
    ),
]


@pytest.mark.parametrize(("gsd", "common"), REWRITES)
def test_rewrite(gsd, common):
    assert to_common_words(sentence_of(gsd)) == sentence_of(common)
    assert to_common_words(sentence_of(common)) == sentence_of(common)


def test_set_words_spaced_words_and_untagged_words_stay():
    for word in ("不错/ADJ/JJ", "沒有/VERB/VV", "最後/ADJ/JJ", "通過/VERB/VV", "就是/SCONJ/RB"):
        sentence = sentence_of(f"{word}/0/root")
        assert to_common_words(sentence) is sentence
    spaced = sentence_of("Java/X/FW/2/compound 版/PART/SFN/0/root", "Java 版")
    assert [word.text for word in to_common_words(spaced).words] == ["Java", "版"]
    bare = sentence_from_words("不是", [Word(1, "不是", 0, 0)])
    assert to_common_words(bare) is bare


@pytest.mark.parametrize(
    ("stem", "suffix", "label", "expected"),
    [
        ("北京", "市", "LOC", ["北京市"]),
        ("台北", "縣", "LOC", ["台北縣"]),
        ("美国", "人", "LOC", []),
        ("英", "语", "LOC", []),
        ("诺贝尔", "奖", "PER", []),
    ],
)
def test_an_entity_grows_only_into_a_name_of_its_kind(stem, suffix, label, expected):
    sentence = sentence_of(f"{stem}/PROPN/NNP/2/compound {suffix}/PART/SFN/0/root")
    sentence = replace(
        sentence,
        entities=(phrase_over(sentence, label, sentence.words[:1]),),
        brackets=f"(TOP (NP (NNP {stem}) (SFN {suffix})))",
        confidences=(Confidence(1.0),) * 2,
    )
    common = to_common_words(sentence)
    assert [entity.text for entity in common.entities] == expected
    assert all(entity.words == common.words for entity in common.entities)
    assert (common.brackets, common.confidences) == (None, None)


@seeded
@given(st.lists(st.sampled_from([gsd for gsd, _ in REWRITES]), min_size=1), st.randoms())
def test_any_tree_stays_a_tree(tmp_path, pieces, random):
    sentence = sentence_of(" ".join(pieces))
    heads = random_heads(random, len(sentence.words))
    words = [
        word._replace(head=head, deprel=word.deprel.replace("root", "obj") if head else "root")
        for word, head in zip(sentence.words, heads, strict=True)
    ]
    common = to_common_words(replace(sentence, words=tuple(words)))
    assert [word.head == 0 for word in common.words] == [w.deprel == "root" for w in common.words]
    # The reader refuses cycles, several roots and heads out of range.
    [read] = read_text(tmp_path, Document(common.text, (common,)).to_conllu())
    assert read.words == common.words


def test_the_lists_know_the_traditional_form_of_each_character():
    table = resources.files("keras_zhparse.text").joinpath("script_variants.txt")
    listed = {
        c for value in vars(lists).values() if type(value) is frozenset for c in "".join(value)
    }
    for variant, folded in re.findall(r"(?m)^([^#])(.)$", table.read_text("utf-8")):
        if folded in listed and variant not in listed and variant.encode("cp950", "ignore"):
            assert lists.simplified(variant) == folded
