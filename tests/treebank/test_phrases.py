import re
from importlib.resources import files

import nltk
import pytest
from hypothesis import given

from keras_zhparse.document import escape_brackets
from keras_zhparse.errors import ZhparseError
from keras_zhparse.treebank.phrases import with_phrases
from tests.sample_documents import chain, documents, sentence_of, without_arcs
from tests.treebank.support import seeded

LABELS = {"IP", "NP", "VP", "PP", "LCP", "DNP", "CP", "QP", "ADJP", "ADVP", "INTJ"}

CONSTRUCTIONS = {
    "subject, aspect, classifier and object": (
        "我/PRON/2/nsubj 买/VERB/0/root 了/AUX/2/aux 一/NUM/6/nummod 本/NOUN/4/clf 书/NOUN/2/obj "
        "。/PUNCT/2/punct",
        "(IP (NP 我) (VP 买 了 (NP (QP 一 本) (NP 书))) 。)",
    ),
    "adverb, preposition and localiser": (
        "猫/NOUN/6/nsubj 常/ADV/6/advmod 在/ADP/4/case 床/NOUN/6/obl 上/ADP/4/case 睡/VERB/0/root",
        "(IP (NP 猫) (VP (ADVP 常) (PP 在 (LCP (NP 床) 上)) (VP 睡)))",
    ),
    "coverb": (
        "他/PRON/4/nsubj 用/VERB/4/advcl 笔/NOUN/2/obj 写/VERB/0/root",
        "(IP (NP 他) (VP (PP 用 (NP 笔)) (VP 写)))",
    ),
    "copula, possessive and compound": (
        "她/PRON/6/nsubj 是/AUX/6/cop 我/PRON/6/nmod 的/PART/3/case 中文/NOUN/6/nmod "
        "老师/NOUN/0/root",
        "(IP (NP 她) (VP 是 (NP (DNP (NP 我) 的) (NP 中文 老师))))",
    ),
    "relative clause and adjectival predicate": (
        "你/PRON/2/nsubj 做/VERB/4/acl:relcl 的/SCONJ/2/mark:rel 菜/NOUN/6/nsubj 很/ADV/6/advmod "
        "香/ADJ/0/root",
        "(IP (NP (CP (IP (NP 你) (VP 做)) 的) (NP 菜)) (VP (ADVP 很) (VP 香)))",
    ),
    "adjective with 的": (
        "很/ADV/2/advmod 甜/ADJ/4/amod 的/SCONJ/2/mark:rel 瓜/NOUN/0/root",
        "(NP (DNP (ADJP (ADVP 很) (ADJP 甜)) 的) (NP 瓜))",
    ),
    "clauses with their own subjects": (
        "天/NOUN/2/nsubj 黑/ADJ/5/advcl ，/PUNCT/2/punct 我/PRON/5/nsubj 走/VERB/0/root "
        "，/PUNCT/8/punct 他/PRON/8/nsubj 留/VERB/5/parataxis",
        "(IP (IP (NP 天) (VP 黑)) ， (IP (NP 我) (VP 走)) ， (IP (NP 他) (VP 留)))",
    ),
    "predicates that share a subject": (
        "我/PRON/4/nsubj 起床/VERB/4/advcl ，/PUNCT/2/punct 洗脸/VERB/0/root",
        "(IP (NP 我) (VP (VP 起床) ， (VP 洗脸)))",
    ),
    "subordinator": (
        "如果/ADP/2/case 下雨/VERB/5/advcl ，/PUNCT/2/punct 我/PRON/5/nsubj 等/VERB/0/root",
        "(IP (CP (ADVP 如果) (IP (VP 下雨))) ， (NP 我) (VP 等))",
    ),
    "passive with an agent": (
        "鱼/NOUN/4/nsubj:pass 被/AUX/4/aux:pass 猫/NOUN/4/nsubj 吃/VERB/0/root",
        "(IP (NP 鱼) (VP 被 (IP (NP 猫) (VP 吃))))",
    ),
    "clausal complement, modal and particle": (
        "你/PRON/2/nsubj 觉得/VERB/0/root 会/AUX/4/aux 下雪/VERB/2/ccomp 吗/PART/2/discourse",
        "(IP (NP 你) (VP 觉得 (IP (VP 会 (VP 下雪)))) 吗)",
    ),
    "list of single words": (
        "茶/NOUN/0/root 、/PUNCT/3/punct 酒/NOUN/1/conj 和/CCONJ/5/cc 水/NOUN/1/conj 等/NOUN/1/acl",
        "(NP 茶 、 酒 和 水 等)",
    ),
    "title in apposition": (
        "小说/NOUN/0/root 《/PUNCT/3/punct 雪/NOUN/1/appos 》/PUNCT/3/punct",
        "(NP (NP 小说) (NP 《 雪 》))",
    ),
    "date and manner": (
        "2031/NUM/3/nummod 年/NOUN/1/clf 春/NOUN/8/nmod:tmod ，/PUNCT/3/punct 她/PRON/8/nsubj "
        "悄悄/ADV/8/advmod 地/SCONJ/6/mark:adv 走/VERB/0/root",
        "(IP (NP 2031 年 春) ， (NP 她) (VP (ADVP 悄悄 地) (VP 走)))",
    ),
    "preposition inside 的": (
        "对/ADP/4/case 猫/NOUN/4/nmod 的/PART/4/case 爱/NOUN/0/root",
        "(NP (DNP (PP 对 (NP 猫)) 的) (NP 爱))",
    ),
    "result": (
        "吃/VERB/0/root 完/VERB/1/compound:vv 了/AUX/1/aux 饭/NOUN/1/obj",
        "(IP (VP 吃 完 了 (NP 饭)))",
    ),
    "potential complement": (
        "听/VERB/0/root 不/ADV/3/advmod 懂/VERB/1/compound:vv 话/NOUN/1/obj",
        "(IP (VP 听 不 懂 (NP 话)))",
    ),
    "interjection and vocative before a clause": (
        "哎呀/INTJ/4/discourse 妈/NOUN/4/vocative 快/ADV/4/advmod 来/VERB/0/root",
        "(IP (INTJ 哎呀) (NP 妈) (VP (ADVP 快) (VP 来)))",
    ),
    "answer before a clause": (
        "好/ADJ/5/discourse 的/PART/1/discourse ，/PUNCT/1/punct 我/PRON/5/nsubj 去/VERB/0/root",
        "(IP (INTJ 好 的) ， (NP 我) (VP 去))",
    ),
    "vocative and interjection after a clause": (
        "走/VERB/0/root 吧/PART/1/discourse ，/PUNCT/4/punct 老王/PROPN/1/vocative "
        "哈哈/INTJ/1/discourse",
        "(IP (VP 走 吧) ， (NP 老王) (INTJ 哈哈))",
    ),
    "interjection alone": ("嗯/INTJ/0/root 。/PUNCT/1/punct", "(INTJ 嗯 。)"),
    "topic with no comma and no subject": (
        "这里/PRON/3/dislocated 别/ADV/3/advmod 停车/VERB/0/root",
        "(IP (NP 这里) (VP (ADVP 别) (VP 停车)))",
    ),
    "topic and comment": (
        "大象/NOUN/3/dislocated 鼻子/NOUN/3/nsubj 长/ADJ/0/root",
        "(IP (NP 大象) (NP 鼻子) (VP 长))",
    ),
    "measure": ("三/NUM/2/nummod 公斤/NOUN/0/root/NNB", "(QP 三 公斤)"),
}


@pytest.mark.parametrize(("spec", "expected"), CONSTRUCTIONS.values(), ids=CONSTRUCTIONS)
def test_construction(spec, expected):
    brackets = with_phrases(sentence_of(spec)).brackets
    assert re.sub(r"\([^ ()]+ ([^ ()]+)\)", r"\1", brackets) == f"(TOP {expected})"


@seeded
@given(documents())
def test_any_tree_gives_known_phrases_over_its_tagged_words(document):
    for sentence in document.sentences:
        tree = nltk.Tree.fromstring(sentence.brackets)
        assert tree.pos() == [
            (escape_brackets(word.text), escape_brackets(word.xpos or word.upos or "X"))
            for word in sentence.words
        ]
        assert (tree.label(), len(tree)) == ("TOP", 1)
        assert {node.label() for node in tree[0].subtrees() if node.height() > 2} <= LABELS
        assert str(sentence.tree) == sentence.brackets


def test_nltk_reads_the_tree_of_a_long_chain():
    tree = nltk.Tree.fromstring(with_phrases(chain(2000)).brackets)
    assert len(tree.leaves()) == 2000


@pytest.mark.parametrize(
    "sentence",
    [
        without_arcs(chain(2)),
        sentence_of("一/X/0/root 二/X/0/root"),
        sentence_of("一/X/0/root 二/X/3/dep 三/X/2/dep"),
        sentence_of("一/X/0/root 二/X/9/dep"),
    ],
    ids=["no heads", "two roots", "cycle", "head out of range"],
)
def test_heads_that_form_no_tree_are_refused(sentence):
    with pytest.raises(ZhparseError, match="form one tree"):
        with_phrases(sentence)


def test_demo_treebank_has_distinct_sentences_and_a_recurring_vocabulary():
    lines = (files("keras_zhparse.treebank") / "demo.mrg").read_text("utf-8").splitlines()
    sentences = [tuple(nltk.Tree.fromstring(line).leaves()) for line in lines]
    assert len(set(sentences)) == len(lines) > 100
    known = {word for number, words in enumerate(sentences) if number % 10 for word in words}
    held_out = [word in known for words in sentences[::10] for word in words]
    assert sum(held_out) > 0.9 * len(held_out)
