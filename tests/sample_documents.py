"""Documents for tests that need no model: written out, or drawn at random."""

from dataclasses import replace
from itertools import pairwise

from hypothesis import strategies as st

from keras_zhparse.document import SPACING, Confidence, Document, Phrase, Sentence, Word
from keras_zhparse.treebank.phrases import with_phrases

_UPOS = "NOUN VERB ADJ ADP ADV AUX NUM DET PART SCONJ CCONJ PUNCT X"
_RELATIONS = (
    "nsubj csubj obj ccomp xcomp obl advcl advmod aux cop mark mark:rel mark:adv case nmod amod "
    "acl acl:relcl nummod clf det compound flat:name appos conj cc parataxis discourse punct new"
)
_TELLING_WORDS = '的 地 等 在 上 如果 所 1999 年 ， 。 “ ” ( ) " \\ -LRB- _ # <b> &amp; e\u0301'
_WORDS = st.sampled_from(_TELLING_WORDS.split()) | st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters=SPACING), min_size=1, max_size=3
)
_GAPS = st.sampled_from(["", "", " ", "  "]) | st.text(SPACING, max_size=3)


def sentence_of(spec):
    """Each word is written text/UPOS/head/relation, with an optional /XPOS."""
    words, text = [], ""
    for number, item in enumerate(spec.split(), 1):
        form, upos, head, relation, *xpos = item.split("/")
        span = len(text), len(text + form)
        words.append(Word(number, form, *span, upos, "".join(xpos) or None, int(head), relation))
        text += form
    return Sentence(text, 0, len(text), tuple(words))


def with_entities(sentence, *spans):
    """Each span is (label, first word, last word + 1)."""
    entities = []
    for label, first, stop in spans:
        words = sentence.words[first:stop]
        start, end = words[0].start, words[-1].end
        text = sentence.text[start - sentence.start : end - sentence.start]
        entities.append(Phrase(label, text, start, end, words))
    return replace(sentence, entities=tuple(entities))


NAMED = replace(
    with_entities(
        sentence_of("华为/PROPN/2/nmod 公司/NOUN/3/nsubj 在/VERB/0/root 深圳/PROPN/3/obj"),
        ("ORG", 0, 2),
        ("LOC", 3, 4),
    ),
    confidences=(Confidence(0.99, 0.5),) * 4,
    entity_confidences=(0.75, 1.0),
)


def document_of(sentence):
    return Document(sentence.text, (sentence,))


def chain(length):
    """Each verb is the complement of the one before it."""
    return sentence_of(" ".join(f"想/VERB/{head}/ccomp" for head in range(length)))


def without_arcs(sentence):
    words = tuple(word._replace(head=None, deprel=None) for word in sentence.words)
    return replace(sentence, words=words)


@st.composite
def documents(draw):
    """Any words, spacing, entities and single-rooted trees, crossing arcs included."""
    text, sentences = "", []
    with_extras = draw(st.booleans())
    for _ in range(draw(st.integers(1, 2))):
        order = draw(st.permutations(range(1, draw(st.integers(2, 11)))))
        heads = {id: draw(st.sampled_from(order[:rank] or [0])) for rank, id in enumerate(order)}
        words = []
        for id in sorted(order):
            text += draw(_GAPS)
            form = draw(_WORDS)
            upos = draw(st.sampled_from([*_UPOS.split(), None]))
            xpos = draw(st.sampled_from([None, "NNB", "(", ")"]))
            relation = draw(st.sampled_from([*_RELATIONS.split(), None]))
            span = len(text), len(text + form)
            words.append(Word(id, form, *span, upos, xpos, heads[id], relation))
            text += form
        start = words[0].start
        sentences.append(with_phrases(Sentence(text[start:], start, len(text), tuple(words))))
        if with_extras:
            cuts = sorted(draw(st.sets(st.integers(0, len(words)))))
            named = with_entities(sentences[-1], *(("ORG", *span) for span in pairwise(cuts)))
            confidence = Confidence(draw(st.floats(0, 1)), None, 0.25)
            sentences[-1] = replace(
                named,
                confidences=(confidence,) * len(words),
                entity_confidences=tuple(draw(st.floats(0, 1)) for _ in named.entities),
            )
    return Document(text + draw(_GAPS), tuple(sentences))
