"""What a caller asks of a model."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.config import Ability, Config
from keras_zhparse.tasks import CONSTITUENTS, DEPENDENCIES, TASKS, WORDS, task_names, with_needs
from keras_zhparse.tasks.labels import COMMON, STANDARDS, TREEBANK, Labels
from keras_zhparse.tasks.task import Column, Task

FORCE, PREFER = DICT_MODES = ("force", "prefer")


class Request(NamedTuple):
    """Options that a model can meet, with its defaults filled in."""

    tasks: tuple[str, ...]
    words: str = TREEBANK
    confidence: bool = False
    prefer: bool = False

    def needs(self, task: Task) -> bool:
        return task in with_needs(self.tasks)

    @property
    def columns(self) -> list[Column]:
        columns = (each for task in with_needs(self.tasks) for each in task.columns)
        return [each for each in columns if self.confidence or not each.chance_of]


class IfOffered(tuple[str, ...]):
    """Tasks to do as far as the model can, with phrases only where it finds no arcs."""

    def __repr__(self) -> str:  # a graph's key in the cache
        return f"IfOffered({list(self)})"

    def of(self, offered: tuple[str, ...]) -> tuple[str, ...]:
        tasks = [task for task in self if task in offered]
        unneeded = CONSTITUENTS.name if DEPENDENCIES.name in tasks else None
        return tuple(task for task in tasks if task != unneeded) or (WORDS.name,)


class Options(NamedTuple):
    """The arguments of `keras_zhparse.load` that shape the graph."""

    tasks: tuple[str, ...] | None = None
    words: str | None = None
    confidence: bool = False
    dict_mode: str | None = None

    @classmethod
    def of(cls, tasks: Iterable[str] | None = None, **others: Any) -> "Options":
        as_it_is = tasks is None or isinstance(tasks, IfOffered)
        return cls(tasks if as_it_is else task_names(tasks), **others)  # type: ignore[arg-type]

    def for_words(self) -> "Options":
        return self._replace(tasks=(WORDS.name,), confidence=False)

    def checked(self, settings: Config, labels: Labels) -> Request:
        tasks = _checked_tasks(self.tasks, offered_tasks(settings, labels))
        words, mode, gives_chances = self.words, self.dict_mode, settings.can(Ability.CHANCES)
        if words is None:
            words = COMMON if COMMON in labels.standards else TREEBANK
        if words not in STANDARDS:
            raise ZhparseError(f"unknown word standard {words!r}; choose {' or '.join(STANDARDS)}")
        if words == COMMON and COMMON not in labels.standards:
            raise ZhparseError(
                "this model learnt no common words, only its treebank's. Use the bundled model, "
                "or train with --words common."
            )
        if self.confidence and not gives_chances:
            raise ZhparseError(f"{settings.preset} gives no confidences; the joint presets do")
        if mode not in (None, *DICT_MODES):
            raise ZhparseError(f"unknown dictionary mode {mode!r}; choose {FORCE} or {PREFER}")
        if mode == PREFER and not gives_chances:
            raise ZhparseError(
                f"{settings.preset} cannot prefer a dictionary, as it gives no chance for each "
                f"cut. Use the mode {FORCE}, or a joint preset."
            )
        return Request(tasks, words, bool(self.confidence), gives_chances and mode != FORCE)


def offered_tasks(settings: Config, labels: Labels) -> tuple[str, ...]:
    return tuple(task.name for task in settings.tasks if task.is_offered(labels))


def _checked_tasks(given: tuple[str, ...] | None, offered: tuple[str, ...]) -> tuple[str, ...]:
    if given is None:  # all, less those that others bring
        return tuple(name for name in offered if not any(name in TASKS[o].needs for o in offered))
    chosen = given.of(offered) if isinstance(given, IfOffered) else given
    if not chosen or not set(chosen) <= set(offered):
        lacking = [TASKS[name].noun for name in chosen if name in TASKS and name not in offered]
        raise ZhparseError(
            f"cannot do the tasks {list(chosen)}: this model offers {', '.join(offered)}"
            + (f". It learnt no {' or '.join(lacking)}" if lacking else "")
        )
    return chosen
