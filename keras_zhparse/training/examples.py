"""Sentences as arrays of integers, and the labels and strings that those stand for."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np

from keras_zhparse.decoding.transitions import Step, oracle
from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.models.config import Config, EmbeddingConfig
from keras_zhparse.models.contracts import UNLABELLED
from keras_zhparse.models.labels import Labels
from keras_zhparse.text.folding import code_points_of, fold_strings
from keras_zhparse.treebank.projective import projectivise
from keras_zhparse.treebank.transforms import character_spans

log = logging.getLogger(__name__)
WordStructures = Mapping[str, Sequence[tuple[int, int]]]
Label = TypeVar("Label")
_FINAL_MARKS = "。!?"
# Questions and exclamations are so few in a treebank that a low rate would vary almost none.
_RARE_MARK_BOOST = 3


class Annotated(NamedTuple):
    """A sentence over its folded characters, with its labels still as strings."""

    text: str
    ends: list[int]
    tags: list[tuple[str | None, str | None]]
    heads: list[int]
    relations: list[str | None]
    phrases: list[tuple[int, int, tuple[str, ...]]]

    def words(self) -> list[str]:
        return [
            self.text[start:end] for start, end in zip([0, *self.ends], self.ends, strict=False)
        ]


class Example(NamedTuple):
    characters: np.ndarray  # [n]
    words: np.ndarray  # [W, 4], the fields of Words
    phrases: np.ndarray  # [P, 3], the fields of Phrases
    steps: np.ndarray  # [T, fields], of Step
    cached: np.ndarray  # [n, width] from an encoder's frozen layers; the width may be 0


def annotate(
    sentences: Sequence[Sentence], config: Config, structures: WordStructures
) -> list[Annotated]:
    annotated, lifted = [], 0
    texts = fold_strings([without_spacing(sentence.text) for sentence in sentences])
    for sentence, text in zip(sentences, texts, strict=True):
        words = sentence.words
        heads = [UNLABELLED if word.head is None else word.head for word in words]
        if config.transitions:
            given, heads = heads, projectivise(heads)
            lifted += given != heads
        each = Annotated(
            text,
            ends=list(accumulate(len(without_spacing(word.text)) for word in words)),
            tags=[(word.upos, word.xpos) for word in words],
            heads=heads,
            relations=[word.deprel if word.head else None for word in words],
            phrases=[],
        )
        if config.finds_phrases:
            each.phrases.extend(_phrases(sentence, each, structures))
        annotated.append(each)
    if lifted:
        log.info("Projectivised %d of %d training trees", lifted, len(sentences))
    return annotated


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


def vary_ending(sentence: Annotated, rate: float, random: np.random.Generator) -> Annotated:
    """Edited prose always ends in a full-width mark; chat and titles often do not."""
    text, ends = sentence.text, sentence.ends
    is_mark = len(ends) > 1 and ends[-1] - ends[-2] == 1 and text[-1] in _FINAL_MARKS
    is_leaf = len(ends) not in sentence.heads and sentence.heads[-1] != 0
    if text[-1] != "。":
        rate *= _RARE_MARK_BOOST
    if random.random() >= rate or not (is_mark and is_leaf):
        return sentence
    if text[-1] == "。" and random.random() < 1 / 3:
        return sentence._replace(text=text[:-1] + ".")
    end = ends[-2]
    chains: dict[tuple[int, int], tuple[str, ...]] = {}
    for start, stop, chain in sentence.phrases:  # outermost first
        if start < end:
            span = (start, min(stop, end))
            chains[span] = tuple(dict.fromkeys(chains.get(span, ()) + chain))
    phrases = [(start, stop, chain) for (start, stop), chain in chains.items()]
    tags, heads, relations = sentence.tags[:-1], sentence.heads[:-1], sentence.relations[:-1]
    return Annotated(text[:-1], ends[:-1], tags, heads, relations, phrases)


def collect_labels(sentences: Sequence[Annotated], known: Labels | None = None) -> Labels:
    """Labels that a model already has keep their numbers."""
    known = known or Labels((), (), ())
    chains = _extended(known.phrases[1:], (c for s in sentences for *_, c in s.phrases if c))
    return Labels(
        tags=_extended(known.tags, (tag for s in sentences for tag in s.tags)),
        relations=_extended(known.relations, (r for s in sentences for r in s.relations if r)),
        phrases=((), *chains),
    )


def _extended(known: tuple[Label, ...], seen: Iterable[Label]) -> tuple[Label, ...]:
    counts = Counter(seen)
    if 2 * sum(counts[label] for label in known) <= counts.total():
        known = ()  # another scheme altogether, and the two should not be mixed in one output
    return tuple(dict.fromkeys([*known, *(label for label, _ in counts.most_common())]))


def collect_strings(
    sentences: Sequence[Annotated], config: EmbeddingConfig, pretrained: Iterable[str] = ()
) -> list[str]:
    """Every character, then the commonest longer strings, then the pretrained ones."""
    characters = dict.fromkeys("".join(sentence.text for sentence in sentences))
    counts: Counter[str] = Counter()
    for sentence in sentences:
        text = sentence.text
        if config.bigrams:
            counts.update(text[start : start + 2] for start in range(len(text) - 1))
        counts.update(word for word in sentence.words() if len(word) > 1)
    common = [string for string, count in counts.most_common() if count >= config.min_count]
    strings = dict.fromkeys([*characters, *common, *pretrained])
    longer = [string for string in strings if 1 < len(string) <= config.longest]
    return [string for string in strings if len(string) == 1] + longer[: config.max_strings]


def make_examples(sentences: Sequence[Annotated], labels: Labels, config: Config) -> list[Example]:
    tag_ids = {tag: number for number, tag in enumerate(labels.tags)}
    relation_ids = {relation: number for number, relation in enumerate(labels.relations)}
    phrase_ids = {chain: number for number, chain in enumerate(labels.phrases)}
    examples = []
    for each in sentences:
        tags = [tag_ids[tag] for tag in each.tags]
        relations = [relation_ids[name] if name else UNLABELLED for name in each.relations]
        columns = (each.ends, tags, each.heads, relations)
        phrases = [(start, end, phrase_ids[chain]) for start, end, chain in each.phrases]
        no_steps = np.zeros((0, len(Step._fields)), np.int32)
        examples.append(
            Example(
                characters=code_points_of(each.text),
                words=np.array(columns, np.int32).T,
                phrases=np.array(phrases, np.int32).reshape(-1, 3),
                steps=oracle(*columns) if config.transitions else no_steps,
                cached=np.zeros((len(each.text), 0), np.float16),
            )
        )
    return examples
