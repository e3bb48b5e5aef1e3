"""A run's sentences, made ready for its heads."""

import dataclasses
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Ability, Config
from keras_zhparse.tasks import CONSTITUENTS, TASKS, WORDS, annotated
from keras_zhparse.text.limits import SENTENCE_LIMIT
from keras_zhparse.treebank.phrases import with_phrases

log = logging.getLogger(__name__)
_COMMON_UD_RELATIONS = {"nsubj", "obj", "nmod", "advmod", "case", "punct", "compound", "obl"}
_LEAST_UD_SHARE = 0.3
PARTS = ("train", "dev", "silver")


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Sentence] = ()
    dev: Sequence[Sentence] = ()
    silver: Sequence[Sentence] = ()  # model-labelled
    common: "Corpus | None" = None  # sentences that are cut into common words

    @property
    def by_standard(self) -> tuple["Corpus", "Corpus"]:
        return self, self.common or Corpus()

    @property
    def taught(self) -> list[Sentence]:
        return [each for part in self.by_standard for each in (*part.train, *part.silver)]

    def changed(
        self, change: Callable[[Sequence[Sentence]], Sequence[Sentence]], dev: bool = True
    ) -> "Corpus":
        common = self.common and self.common.changed(change, dev)
        train = change(self.train)
        return Corpus(train, change(self.dev) if dev else self.dev, change(self.silver), common)


def spread(sentences: Sequence[Sentence], most: int) -> Sequence[Sentence]:
    """An even sample."""
    return sentences[:: math.ceil(len(sentences) / most) or 1]


def prepare(corpus: Corpus, config: Config, continued: bool = False) -> tuple[Corpus, Config]:
    """Give every sentence the trees that the heads need and that it can have. In a new model, a
    second head with nothing to learn from is left out."""
    corpus = _without_long_sentences(corpus)
    for task in TASKS.values():
        corpus = corpus.changed(partial(task.tidied, taught=corpus.taught))
    if not any(part.train for part in corpus.by_standard):
        raise ZhparseError(f"no training sentence is within {SENTENCE_LIMIT} characters")
    if CONSTITUENTS in config.tasks:
        corpus = corpus.changed(_with_converted_phrases)
    if not config.can(Ability.PARTIAL):
        _require_whole_trees(corpus, config)
    if config.spans and not continued and not any(each.brackets for each in corpus.taught):
        log.info("The data has no phrase trees and no UD trees, so the model will give no phrases")
        config = dataclasses.replace(config, spans=None)
    return corpus, config


def has_arcs(sentence: Sentence) -> bool:
    return all(word.head is not None for word in sentence.words)


def follows_ud(sentences: Sequence[Sentence]) -> bool:
    relations = [(word.deprel or "").partition(":")[0] for s in sentences for word in s.words]
    common = sum(relation in _COMMON_UD_RELATIONS for relation in relations)
    return common >= _LEAST_UD_SHARE * len(relations)


def _without_long_sentences(corpus: Corpus) -> Corpus:
    def within_limit(sentences: Sequence[Sentence]) -> list[Sentence]:
        kept = [each for each in sentences if len(without_spacing(each.text)) <= SENTENCE_LIMIT]
        if skipped := len(sentences) - len(kept):
            log.warning("Skipping %d sentences of over %d characters", skipped, SENTENCE_LIMIT)
        return kept

    common = corpus.common and _without_long_sentences(corpus.common)
    return Corpus(within_limit(corpus.train), corpus.dev, within_limit(corpus.silver), common)


def _with_converted_phrases(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    def convertible(sentence: Sentence) -> bool:
        return (
            not sentence.brackets
            and all(word.deprel for word in sentence.words)
            and has_arcs(sentence)
        )

    trees = list(filter(convertible, sentences))
    if not trees or not follows_ud(trees):
        return sentences
    log.info("Converting %d dependency trees to phrase trees", len(trees))
    return [with_phrases(each) if convertible(each) else each for each in sentences]


def _require_whole_trees(corpus: Corpus, config: Config) -> None:
    sentences, remedy = corpus.taught, "Only the joint presets learn from partial annotation."
    if config.finds_arcs and not all(map(has_arcs, sentences)):
        raise ZhparseError(
            f"{config.preset} learns arcs, but some sentences have no HEAD column. {remedy}"
        )
    if not config.finds_arcs and not all(each.brackets for each in sentences):
        raise ZhparseError(
            f"{config.preset} needs phrase trees, or UD trees to convert to them. {remedy}"
        )
    if all(part.train or part.silver for part in corpus.by_standard):
        raise ZhparseError(f"{config.preset} learns one word standard; the joint presets learn two")
    for task in (task for task in TASKS.values() if task.labels_apart):
        if any(task.labels_in(annotated(each, [WORDS, task])) for each in sentences):
            log.warning("%s learns no %s; the joint presets do", config.preset, task.noun)
