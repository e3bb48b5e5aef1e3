"""What a caller asks of a model."""

from collections.abc import Iterable
from typing import NamedTuple

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Config
from keras_zhparse.models.labels import COMMON, STANDARDS, TREEBANK, Labels

WORDS, TAGS, ENTITIES, DEPENDENCIES, CONSTITUENTS = "words", "tags", "ner", "dep", "con"


class Request(NamedTuple):
    tasks: tuple[str, ...]
    words: str = TREEBANK
    confidence: bool = False

    @property
    def tags(self) -> bool:
        return bool({TAGS, DEPENDENCIES, CONSTITUENTS} & set(self.tasks))


def offered_tasks(settings: Config, labels: Labels) -> tuple[str, ...]:
    offered = {
        WORDS: True,
        TAGS: bool(labels.tag_names),
        DEPENDENCIES: settings.finds_arcs and labels.arcs,
        CONSTITUENTS: settings.finds_phrases,
        ENTITIES: bool(labels.entities),
    }
    return tuple(task for task, able in offered.items() if able)


def default_tasks(settings: Config, labels: Labels) -> tuple[str, ...]:
    """All that a model offers, without the tasks that others bring."""
    offered = offered_tasks(settings, labels)
    return tuple(
        task
        for task in offered
        if task != WORDS and (task != TAGS or not {DEPENDENCIES, CONSTITUENTS} & set(offered))
    ) or (WORDS,)


def checked_request(
    settings: Config,
    labels: Labels,
    tasks: Iterable[str] | None = None,
    words: str = TREEBANK,
    confidence: bool = False,
) -> Request:
    if tasks is None:
        tasks = default_tasks(settings, labels)
    chosen = tuple(map(str.strip, tasks.split(",")) if isinstance(tasks, str) else tasks)
    offered = offered_tasks(settings, labels)
    if not chosen or not set(chosen) <= set(offered):
        remedy = ". It learnt no entities" if ENTITIES in set(chosen) - set(offered) else ""
        raise ZhparseError(
            f"cannot do the tasks {list(chosen)}: this model offers {', '.join(offered)}{remedy}"
        )
    if words not in STANDARDS:
        raise ZhparseError(f"unknown word standard {words!r}; choose {' or '.join(STANDARDS)}")
    if words == COMMON and COMMON not in labels.standards:
        raise ZhparseError(
            "this model learnt no common words, only its treebank's. Use the bundled model, "
            "or train with --words common."
        )
    if confidence and not settings.graph:
        raise ZhparseError(f"{settings.preset} gives no confidences; the joint presets do")
    return Request(chosen, words, bool(confidence))
