"""A run's sentences, made ready for its heads."""

import dataclasses
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Config
from keras_zhparse.text.limits import SENTENCE_LIMIT
from keras_zhparse.treebank.phrases import with_phrases

log = logging.getLogger(__name__)
_COMMON_UD_RELATIONS = {"nsubj", "obj", "nmod", "advmod", "case", "punct", "compound", "obl"}
_LEAST_UD_SHARE = 0.3


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    silver: Sequence[Sentence] = ()  # model-labelled


def prepare(corpus: Corpus, config: Config) -> tuple[Corpus, Config]:
    """Give every sentence the trees that the heads need. A second head with nothing to learn
    from is left out."""
    corpus = dataclasses.replace(
        corpus, train=_within_limit(corpus.train), silver=_within_limit(corpus.silver)
    )
    if not corpus.train:
        raise ZhparseError(f"no training sentence is within {SENTENCE_LIMIT} characters")
    parts = (corpus.train, corpus.dev, corpus.silver)
    everything = [sentence for part in parts for sentence in part]
    has_arcs = all(sentence.words[0].head is not None for sentence in everything)
    if config.finds_arcs and not has_arcs:
        raise ZhparseError(f"{config.preset} learns arcs, but some sentences have no HEAD column")
    unbracketed = [sentence for sentence in everything if sentence.brackets is None]
    if not config.finds_phrases or not unbracketed:
        return corpus, config
    if has_arcs and follows_ud(unbracketed):
        log.info("Converting %d dependency trees to phrase trees", len(unbracketed))
        return Corpus(*([s if s.brackets else with_phrases(s) for s in p] for p in parts)), config
    if not config.finds_arcs:
        raise ZhparseError(f"{config.preset} needs phrase trees, or UD trees to convert to them")
    log.info("The treebank has no phrase trees and is not UD, so the model will give none")
    return corpus, dataclasses.replace(config, spans=None)


def _within_limit(sentences: Sequence[Sentence]) -> list[Sentence]:
    kept = [each for each in sentences if len(without_spacing(each.text)) <= SENTENCE_LIMIT]
    if skipped := len(sentences) - len(kept):
        log.warning("Skipping %d sentences of over %d characters", skipped, SENTENCE_LIMIT)
    return kept


def follows_ud(sentences: Sequence[Sentence]) -> bool:
    relations = [(word.deprel or "").partition(":")[0] for s in sentences for word in s.words]
    common = sum(relation in _COMMON_UD_RELATIONS for relation in relations)
    return common >= _LEAST_UD_SHARE * len(relations)
