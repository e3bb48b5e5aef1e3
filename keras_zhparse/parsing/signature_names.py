"""The parsing signatures by name, which the export and the client must agree on."""

from typing import NamedTuple

from keras_zhparse.parsing.base import Form
from keras_zhparse.tasks import CONSTITUENTS, TASKS, WORDS
from keras_zhparse.tasks.task import Task


class Family(NamedTuple):
    """Signatures that run one graph, and differ only in what a row is."""

    tasks: frozenset[str]  # of these, the graph does those that the model offers
    names: dict[Form, str]
    # Such a family is in every export, and has the `missing` values of what it does not give.
    general: bool = False


def _for_task(task: Task) -> Family:
    noun = task.noun
    names: dict[Form, str] = {
        "text": noun,
        "sentence": f"{noun}_sentence",
        "segmented": f"{noun}_segmented",
    }
    return Family(frozenset({task.name, *task.needs}), names)


ALL_TASKS = frozenset(TASKS)
# The cheapest first.
FAMILIES = (
    *(_for_task(task) for task in TASKS.values() if task.has_signatures),
    Family(
        ALL_TASKS - {CONSTITUENTS.name},
        {
            "text": "dependencies_document",
            "sentence": "dependencies",
            "segmented": "dependencies_segmented",
        },
        general=True,
    ),
    Family(
        ALL_TASKS,
        {"text": "document", "sentence": "serving_default", "segmented": "segmented"},
        general=True,
    ),
)
IN_EVERY_EXPORT = frozenset(
    name
    for family in FAMILIES
    if family.general or family.tasks == {WORDS.name}
    for name in family.names.values()
)
