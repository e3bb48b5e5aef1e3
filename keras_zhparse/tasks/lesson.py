"""What a user's data teaches the model that it continues."""

from collections.abc import Sequence
from dataclasses import dataclass

from keras_zhparse.tasks import TASKS, WORDS
from keras_zhparse.tasks.annotated import Annotated
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.tasks.task import Task

# With fewer sentences, and no tags or trees, moving the shared layers costs more than it gains.
_MANY_SENTENCES = 300

Label = tuple[str, str]  # its task's name, and its own


@dataclass(frozen=True)
class Lesson:
    tasks: frozenset[Task]  # those that it teaches whole, and not label by label
    labels: frozenset[Label]
    new_labels: tuple[Label, ...]
    sentences: int

    @classmethod
    def of(cls, sentences: Sequence[Annotated], known: Labels) -> "Lesson":
        whole = (task for task in TASKS.values() if not task.labels_apart)
        taught = (task for task in whole if any(any(task.marks(each)) for each in sentences))
        labels = frozenset().union(*map(labels_in, sentences))
        old = {(task.name, name) for task in TASKS.values() for name in task.known(known)}
        return cls(frozenset(taught), labels, tuple(sorted(labels - old)), len(sentences))

    def new_to(self, task: Task) -> list[str]:
        return [name for owner, name in self.new_labels if owner == task.name]

    @property
    def moves_shared_layers(self) -> bool:
        return bool(self.tasks - {WORDS}) or self.sentences >= _MANY_SENTENCES


def labels_in(sentence: Annotated) -> set[Label]:
    return {(task.name, name) for task in TASKS.values() for name in task.labels_in(sentence)}
