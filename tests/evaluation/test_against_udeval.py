"""The CoNLL 2018 figures, checked against the official scorer on the same files."""

from itertools import pairwise
from random import Random

from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

from keras_zhparse.evaluation import score
from keras_zhparse.treebank import read_treebank
from tests.treebank.support import random_heads, real_data, seeded

METRICS = ("Words", "UPOS", "XPOS", "UAS", "LAS")
RELATIONS = ("nmod", "nmod:tmod", "obj", "punct")


def write(path, sentences):
    """Each sentence is a list of (form, upos, xpos, head, deprel)."""
    with path.open("w", encoding="utf-8") as file:
        for rows in sentences:
            for number, (form, upos, xpos, head, deprel) in enumerate(rows, 1):
                print(number, form, "_", upos, xpos, "_", head, deprel, *"__", sep="\t", file=file)
            print(file=file)
    return path


def official_scores(*paths):
    sides = []
    for path in paths:
        with path.open(encoding="utf-8") as file:
            sides.append(udeval.load_conllu(file, str(path), {}))
    results = udeval.evaluate(*sides)
    return {metric.lower(): 100 * results[metric].f1 for metric in METRICS}


def assert_agrees(gold, predicted):
    ours = score(read_treebank(gold), read_treebank(predicted))
    official = official_scores(gold, predicted)
    assert {metric: ours[metric] for metric in official} == official
    return ours


def cut(random, items, chance):
    inner = [index for index in range(1, len(items)) if random.random() < chance]
    return [items[start:end] for start, end in pairwise([0, *inner, len(items)])]


def random_analysis(random, text):
    # Both sides agree on one word, so that each has every column.
    yield [("始", "X", "NN", 0, "root")]
    words = [random.choice(("", " ", "\u3000")).join(word) for word in cut(random, text, 0.7)]
    for forms in cut(random, words, 0.3):
        yield [
            (
                form,
                random.choice(("NOUN", "PUNCT")),
                random.choice(("NN", "(")),
                head,
                random.choice(RELATIONS) if head else "root",
            )
            for form, head in zip(forms, random_heads(random, len(forms)), strict=True)
        ]


@seeded
@given(st.randoms(use_true_random=True), st.text("山水a#_。", min_size=1, max_size=30))
def test_random_words_sentences_and_trees(tmp_path, random, text):
    assert_agrees(
        write(tmp_path / "gold", random_analysis(random, text)),
        write(tmp_path / "predicted", random_analysis(random, text)),
    )


def perturbed(random, sentence):
    heads = [word.head for word in sentence.words]
    if random.random() < 0.2:
        heads = random_heads(random, len(heads))
    forms = [word.text for word in sentence.words]
    for index in range(len(forms) - 1):
        if len(forms[index]) > 1 and random.random() < 0.1:
            forms[index : index + 2] = forms[index][:-1], forms[index][-1] + forms[index + 1]
    for word, form, head in zip(sentence.words, forms, heads, strict=True):
        upos, xpos, deprel = (
            random.choice(RELATIONS) if random.random() < 0.1 else label
            for label in (word.upos, word.xpos, word.deprel)
        )
        yield form, upos, xpos, head, deprel if head else "root"


def test_perturbed_real_dev(tmp_path):
    gold = real_data("gsdsimp/dev.conllu")
    random = Random(0)
    predicted = [perturbed(random, sentence) for sentence in read_treebank(gold)]
    scores = assert_agrees(gold, write(tmp_path / "predicted", predicted))
    assert 30 < scores["las"] < scores["uas"] < scores["words"] < 95
