"""Sentences as arrays of integers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keras_zhparse.decoding.transitions import Step, oracle
from keras_zhparse.models.config import Config
from keras_zhparse.models.contracts import UNLABELLED
from keras_zhparse.models.labels import STANDARDS, Labels
from keras_zhparse.text.folding import code_points_of
from keras_zhparse.training.annotation import UNSURE, Annotated, Forms


class Example(NamedTuple):
    characters: np.ndarray  # [n]
    words: np.ndarray  # [W, 4], the fields of Words
    phrases: np.ndarray  # [P, 3], the fields of Phrases
    steps: np.ndarray  # [T, fields], of Step
    cuts: np.ndarray  # [n, standard]
    entities: np.ndarray  # [n]
    common: np.ndarray  # [1]
    silent: np.ndarray  # [entity label]


def make_examples(
    sentences: Sequence[Forms], labels: Labels, config: Config
) -> list[tuple[Example, ...]]:
    tag_ids = {tag: number for number, tag in enumerate(labels.tags)}
    for number, name in enumerate(labels.tag_names, len(labels.tags)):  # halves of pairs
        tag_ids = {(name, None): number, (None, name): number} | tag_ids
    relation_ids = {relation: number for number, relation in enumerate(labels.relations)}
    phrase_ids = {chain: number for number, chain in enumerate(labels.phrases)}
    no_steps = np.zeros((0, len(Step._fields)), np.int32)

    def example(each: Annotated, cuts: np.ndarray) -> Example:
        tags = [tag_ids[tag] if any(tag) or not config.graph else UNLABELLED for tag in each.tags]
        relations = [relation_ids[name] if name else UNLABELLED for name in each.relations]
        columns = (each.ends, tags, each.heads, relations)
        phrases = [(start, end, phrase_ids[chain]) for start, end, chain in each.phrases]
        return Example(
            characters=code_points_of(each.text),
            words=np.array(columns, np.int32).T,
            phrases=np.array(phrases, np.int32).reshape(-1, 3),
            steps=oracle(*columns) if config.transitions else no_steps,
            cuts=cuts,
            entities=_entity_tags(each, labels),
            common=np.array([each.common]),
            silent=np.array([not each.speaks_for(label) for label in labels.entities], bool),
        )

    examples = []
    for forms in sentences:
        cuts = _cuts(forms)
        examples.append(tuple(example(each, cuts) for each in forms))
    return examples


def _cuts(forms: Forms) -> np.ndarray:
    cuts = np.full((len(forms[0].text), len(STANDARDS)), UNLABELLED, np.int32)
    for each in forms:
        if each.ends:
            cuts[:, int(each.common)] = 0
            cuts[np.array(each.ends) - 1, int(each.common)] = 1
        else:  # an entity's edges are still those of words, in any standard
            edges = [edge - 1 for *span, label in each.entities or () if label for edge in span]
            cuts[[*edges, -1]] = 1
    return cuts


def _entity_tags(sentence: Annotated, labels: Labels) -> np.ndarray:
    tags = np.full(len(sentence.text), UNLABELLED if sentence.entities is None else 0, np.int32)
    for start, end, label in sentence.entities or ():
        if label == UNSURE:
            tags[start:end] = UNLABELLED
            continue
        tags[start] = labels.entity_tags.index(f"B-{label}")
        tags[start + 1 : end] = tags[start] + 1
    return tags
