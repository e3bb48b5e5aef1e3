"""What a caller asks of a model."""

from collections.abc import Iterable
from typing import NamedTuple

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Config
from keras_zhparse.models.labels import COMMON, STANDARDS, TREEBANK, Labels

WORDS, TAGS, ENTITIES, DEPENDENCIES, CONSTITUENTS = "words", "tags", "ner", "dep", "con"
FORCE, PREFER = "force", "prefer"


class Request(NamedTuple):
    tasks: tuple[str, ...]
    words: str = TREEBANK
    confidence: bool = False

    @property
    def tags(self) -> bool:
        return bool({TAGS, DEPENDENCIES, CONSTITUENTS} & set(self.tasks))


class IfOffered(tuple[str, ...]):
    """Tasks to do as far as the model can, with phrases only where it finds no arcs."""

    def __repr__(self) -> str:  # a graph's key in the cache
        return f"IfOffered({list(self)})"

    def of(self, offered: tuple[str, ...]) -> tuple[str, ...]:
        tasks = [task for task in self if task in offered]
        unneeded = CONSTITUENTS if DEPENDENCIES in tasks else None
        return tuple(task for task in tasks if task != unneeded) or (WORDS,)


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
    words: str | None = None,
    confidence: bool = False,
) -> Request:
    if words is None:
        words = COMMON if COMMON in labels.standards else TREEBANK
    if isinstance(tasks, IfOffered):
        tasks = tasks.of(offered_tasks(settings, labels))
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


def prefers(settings: Config, dict_mode: str | None) -> bool:
    if dict_mode is None:
        return bool(settings.graph)
    if dict_mode not in (FORCE, PREFER):
        raise ZhparseError(f"unknown dictionary mode {dict_mode!r}; choose {FORCE} or {PREFER}")
    if dict_mode == PREFER and not settings.graph:
        raise ZhparseError(
            f"{settings.preset} cannot prefer a dictionary, as it gives no chance for each cut. "
            f"Use the mode {FORCE}, or a joint preset."
        )
    return dict_mode == PREFER
