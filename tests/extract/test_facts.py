# ruff: noqa: E501
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_zhparse.extract import facts, keyphrases
from tests.extract.support import with_tree

LIVES = "她,住在,成都 place=成都"
WORKS = "他,工作,- place=北京"
BLOWN = "大风,吹倒,老树"
# fmt: off
TREES = [
    ("老树/NOUN/4/nsubj:pass 被/AUX/4/aux:pass 大风/NOUN/4/nsubj 吹/VERB/0/root 倒/VERB/4/compound:vv", BLOWN),
    ("老树/NOUN/2/nsubj 遭/VERB/0/root 大风/NOUN/4/nsubj 吹倒/VERB/2/ccomp", BLOWN),
    ("老树/NOUN/4/nsubj 被/ADP/3/case 大风/NOUN/4/obl 吹倒/VERB/0/root", BLOWN),
    ("大风/NOUN/4/nsubj 把/ADP/3/case 老树/NOUN/4/obl:patient 吹倒/VERB/0/root", BLOWN),
    ("她/PRON/2/nsubj 住/VERB/0/root 在/VERB/2/mark 成都/PROPN/2/obj", LIVES),
    ("她/PRON/2/nsubj 住/VERB/0/root 在/ADP/4/case 成都/PROPN/2/obl", LIVES),
    ("她/PRON/2/nsubj 住/VERB/0/root 在/VERB/2/xcomp 成都/PROPN/3/obj", LIVES),
    ("她/PRON/2/nsubj 住在/VERB/0/root 成都/PROPN/2/obj", LIVES),
    ("他/PRON/4/nsubj 在/ADP/3/case 北京/PROPN/4/obl 工作/VERB/0/root", WORKS),
    ("他/PRON/4/nsubj 在/VERB/4/advcl 北京/PROPN/2/obj 工作/VERB/0/root", WORKS),
    ("他/PRON/2/nsubj 在/VERB/0/root 北京/PROPN/2/obj 工作/VERB/2/xcomp", WORKS),
    ("他/PRON/2/nsubj 在/VERB/0/root 北京/PROPN/2/obj", "他,在,北京 place=北京"),
    ("他/PRON/4/nsubj 不/ADV/4/advmod 是/AUX/4/cop 医生/NOUN/0/root", "!他,是,医生"),
    ("我/PRON/3/nsubj 不/ADV/3/advmod 觉得/VERB/0/root 菜/NOUN/5/nsubj 好/ADJ/3/ccomp",
     "!我,觉得,菜好; !菜,好,-"),
    ("我/PRON/3/nsubj 不/ADV/3/advmod 知道/VERB/0/root 他/PRON/5/nsubj 走/VERB/3/ccomp",
     "!我,知道,他走; 他,走,-"),
    ("他/PRON/5/nsubj 不/ADV/5/advmod 能/AUX/5/aux 不/ADV/5/advmod 去/VERB/0/root", "他,去,-"),
    ("你/PRON/2/nsubj 去/VERB/0/root 不/ADV/4/advmod 去/VERB/2/conj", "你,去,-"),
    ("他/PRON/2/nsubj 写/VERB/4/acl:relcl 的/SCONJ/2/mark:rel 书/NOUN/5/nsubj 贵/ADJ/0/root",
     "他,写,书; 他写的书,贵,-"),
    ("甲/PROPN/5/nsubj 和/CCONJ/3/cc 乙/PROPN/1/conj 分别/ADV/5/advmod 买/VERB/0/root "
     "茶/NOUN/5/obj 、/PUNCT/8/punct 酒/NOUN/6/conj", "甲,买,茶; 乙,买,酒"),
    ("我/PRON/5/nsubj 昨天/NOUN/5/nmod:tmod 向/ADP/4/case 他/PRON/5/obl 借/VERB/0/root "
     "《/PUNCT/7/punct 活着/PROPN/5/obj 》/PUNCT/7/punct", "我,借,《活着》 time=昨天 向:他"),
]
# fmt: on


def shown(fact):
    roles = (fact.subject, fact.predicate, fact.object)
    parts = ["!" * fact.negated + ",".join(each.text if each else "-" for each in roles)]
    parts += (f"{k}={getattr(fact, k).text}" for k in ("time", "place") if getattr(fact, k))
    return " ".join(parts + [f"{each.preposition}:{each.text}" for each in fact.others])


@pytest.mark.parametrize(("tree", "expected"), TREES, ids=range(len(TREES)))
def test_each_analysis_gives_its_facts(tree, expected):
    assert "; ".join(map(shown, facts(with_tree(tree)))) == expected


WORDS = "他 书 在 被 由 把 是 不 的 和 ， 让 表示 去 没有 遭 到 等 昨天 好 为 所 《 》"
TAGS = "NOUN VERB VERB ADJ ADP AUX PRON PUNCT"
RELATIONS = (
    "nsubj nsubj:pass csubj obj obl ccomp xcomp advcl conj parataxis acl:relcl case mark mark:rel "
    "cop aux aux:pass advmod appos nmod compound:vv dislocated"
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True), st.integers(1, 12))
def test_any_tree_gives_true_spans_that_never_hold_the_predicate(random, length):
    check_random_tree(random, length)


def check_random_tree(random, length):
    order = random.sample(range(1, length + 1), length)
    heads = {word: random.choice(order[:at]) if at else 0 for at, word in enumerate(order)}
    words = []
    for _, head in sorted(heads.items()):
        text, tag, relation = (random.choice(each.split()) for each in (WORDS, TAGS, RELATIONS))
        words.append(f"{text}/{tag}/{head}/{relation if head else 'root'}")
    document = with_tree(" ".join(words))
    for fact in facts(document):
        predicate = fact.predicate
        for span in filter(None, (*fact[1:5], *fact.others)):
            assert span.text == document.text[span.start : span.end] != "", words
            assert span.end <= predicate.start or predicate.end <= span.start, words
    assert all(each.text in document.text for each in keyphrases(document))
