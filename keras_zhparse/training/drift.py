"""How far a model has moved from the one that it continues, on sentences that no run learns."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.alignment import aligned
from keras_zhparse.evaluation.measures import Comparison, compare
from keras_zhparse.tasks import CONSTITUENTS, DEPENDENCIES, TASKS
from keras_zhparse.tasks.lesson import Lesson

_FEWEST_CHANGES = 12  # so few may be chance, in a task that the sentences hardly have


class Drift(NamedTuple):
    changes: dict[str, float]
    too_far: list[str]  # of the tasks that were not taught

    def __str__(self) -> str:
        return ", ".join(f"{kind} {change:.1f}%" for kind, change in self.changes.items())


def drift(before: Sequence[Sentence], after: Sequence[Sentence], lesson: Lesson) -> Drift:
    comparisons = compare(*aligned(before, after))
    taught = lesson.tasks | ({DEPENDENCIES} if CONSTITUENTS in lesson.tasks else set())
    changes, too_far = {}, []
    for task in TASKS.values():
        if not (task.drift_limit and (measure := task.measure_among(comparisons))):
            continue
        changes[task.noun] = _change(comparisons[measure])[0]
        untaught = (
            (item for item in side.elements() if (task.name, item.label) not in lesson.labels)
            for side in comparisons[measure]
        )
        share, count = _change(Comparison(*map(Counter, untaught)))
        if task not in taught and share > task.drift_limit and count >= _FEWEST_CHANGES:
            too_far.append(task.noun)
    return Drift(changes, too_far)


def _change(comparison: Comparison) -> tuple[float, int]:
    total = comparison.gold.total() + comparison.predicted.total()
    count = total - 2 * comparison.matched().total()
    return 100 * count / max(total, 1), count
