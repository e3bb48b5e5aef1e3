"""Sentences over their folded characters, with their labels still as strings."""

import logging
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.models.config import Config
from keras_zhparse.models.contracts import UNLABELLED
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.training.corpus import has_arcs
from keras_zhparse.treebank.common_words import to_common_words
from keras_zhparse.treebank.phrases import with_phrases
from keras_zhparse.treebank.projective import projectivise
from keras_zhparse.treebank.transforms import character_spans

log = logging.getLogger(__name__)
WordStructures = Mapping[str, Sequence[tuple[int, int]]]
Tag = tuple[str | None, str | None]
UNSURE = ""  # the label of a stretch whose entities are not known


class Annotated(NamedTuple):
    """With no known words, the four lists over words are empty."""

    text: str
    ends: list[int]
    tags: list[Tag]
    heads: list[int]
    relations: list[str | None]
    phrases: list[tuple[int, int, tuple[str, ...]]]
    entities: list[tuple[int, int, str]] | None = None
    common: bool = False
    marked: frozenset[str] | None = None  # the entity labels that its file uses; None for all

    def speaks_for(self, label: str) -> bool:
        return self.entities is not None and (self.marked is None or label in self.marked)

    def words(self) -> list[str]:
        return [
            self.text[start:end] for start, end in zip([0, *self.ends], self.ends, strict=False)
        ]


# One text in each word standard that it is known in.
Forms = tuple[Annotated, ...]


def annotate(
    sentences: Sequence[Sentence], config: Config, structures: WordStructures, common: bool = False
) -> list[Annotated]:
    annotated, lifted = [], 0
    texts = fold_strings([without_spacing(sentence.text) for sentence in sentences])
    for sentence, text in zip(sentences, texts, strict=True):
        bounds = [0, *accumulate(len(without_spacing(word.text)) for word in sentence.words)]
        words = sentence.words if sentence.segmented else ()
        heads = [UNLABELLED if word.head is None else word.head for word in words]
        if config.transitions:
            given, heads = heads, projectivise(heads)
            lifted += given != heads
        entities = [
            (bounds[each.words[0].id - 1], bounds[each.words[-1].id], each.label)
            for each in sentence.entities or ()
        ]
        for gap in sentence.entity_gaps:
            start, end = (len(without_spacing(sentence.text[: at - sentence.start])) for at in gap)
            entities.insert(0, (start, end, UNSURE))
        each = Annotated(
            text,
            ends=bounds[1 : len(words) + 1],
            tags=[(word.upos, word.xpos) for word in words],
            heads=heads,
            relations=[word.deprel if word.head else None for word in words],
            phrases=[],
            entities=entities if config.graph and sentence.entities is not None else None,
            common=common,
            marked=sentence.entity_labels,
        )
        if config.finds_phrases and sentence.brackets:
            each.phrases.extend(
                _word_phrases(sentence, bounds)
                if config.spans
                else _phrases(sentence, each, structures)
            )
        annotated.append(each)
    if lifted:
        log.info("Projectivised %d of %d training trees", lifted, len(sentences))
    return annotated


def annotate_forms(
    treebank: Sequence[Sentence],
    common: Sequence[Sentence],
    config: Config,
    structures: WordStructures,
) -> list[Forms]:
    forms: list[Forms] = [(each,) for each in annotate(treebank, config, structures)]
    if config.training.derive_common and config.graph:
        places = [at for at, each in enumerate(treebank) if has_arcs(each) and each.words[0].upos]
        rewritten = [_in_common_words(treebank[at]) for at in places]
        for at, each in zip(places, annotate(rewritten, config, structures, True), strict=True):
            forms[at] += (each,)
    return forms + [(each,) for each in annotate(common, config, structures, True)]


def _in_common_words(sentence: Sentence) -> Sentence:
    common = to_common_words(sentence)
    return with_phrases(common) if sentence.brackets and not common.brackets else common


def _word_phrases(sentence: Sentence, bounds: list[int]) -> list[tuple[int, int, tuple[str, ...]]]:
    """As `_phrases`, many times quicker, for a head that sees nothing inside a word."""
    assert sentence.tree is not None
    count = len(sentence.words)
    chains: dict[tuple[int, int], tuple[str, ...]] = {(0, count): ()}
    for label, first, stop in sentence.tree.spans():
        chains[first, stop] = (*chains.get((first, stop), ()), label)
    chains = {(at, at + 1): () for at in range(count)} | chains
    order = sorted(chains, key=lambda span: (span[0], -span[1]))
    return [(bounds[first], bounds[stop], chains[first, stop]) for first, stop in order]


def _phrases(
    sentence: Sentence, folded: Annotated, structures: WordStructures
) -> list[tuple[int, int, tuple[str, ...]]]:
    assert sentence.tree is not None
    originals = [without_spacing(word.text) for word in sentence.words]
    inner = dict(zip(originals, (structures.get(w, ()) for w in folded.words()), strict=True))
    spans = character_spans(sentence.tree, lambda word: inner.get(word, ()))
    return [
        (span.start, span.end, span.phrases)
        for span in spans
        if not span.temporary and (span.end - span.start > 1 or span.tag or span.phrases)
    ]
