"""What a model can be asked for. Each task is declared once, and the rest follows this table."""

from collections.abc import Iterable
from itertools import accumulate

from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.errors import ZhparseError
from keras_zhparse.tasks import constituents, dependencies, entities, tags, words
from keras_zhparse.tasks.annotated import Annotated
from keras_zhparse.tasks.task import Task

WORDS = words.Words()
TAGS = tags.Tags()
DEPENDENCIES = dependencies.Dependencies()
CONSTITUENTS = constituents.Constituents()
ENTITIES = entities.Entities()
# A task comes after those that it needs.
TASKS = {task.name: task for task in (WORDS, TAGS, DEPENDENCIES, CONSTITUENTS, ENTITIES)}
COLUMNS = [column for task in TASKS.values() for column in task.columns]


def task_names(given: str | Iterable[str]) -> tuple[str, ...]:
    """A string holds them with commas between."""
    return tuple(map(str.strip, given.split(",") if isinstance(given, str) else given))


def with_needs(names: Iterable[str]) -> list[Task]:
    """The named tasks and all that they need, in the table's order."""
    if unknown := sorted((names := set(names)) - TASKS.keys()):
        raise ZhparseError(f"unknown tasks {unknown}; choose among {', '.join(TASKS)}")
    names |= {need for name in names for need in TASKS[name].needs}
    return [task for task in TASKS.values() if task.name in names]


def annotated(sentence: Sentence, tasks: Iterable[Task]) -> Annotated:
    """What the sentence says for these tasks, the first of which is WORDS."""
    bounds = [0, *accumulate(len(without_spacing(word.text)) for word in sentence.words)]
    fields = {name: value for task in tasks for name, value in task.read(sentence, bounds).items()}
    return Annotated(without_spacing(sentence.text), **fields)
