"""The parsing signatures by name, which the export and the client must agree on."""

from typing import NamedTuple

from keras_zhparse.models.request import CONSTITUENTS, DEPENDENCIES, ENTITIES, TAGS, WORDS
from keras_zhparse.parsing.base import Form


class Family(NamedTuple):
    """Signatures that run one graph, and differ only in what a row is."""

    tasks: frozenset[str]  # of these, the graph does those that the model offers
    names: dict[Form, str]
    # Such a family is in every export, and has blanks for tags and trees that it does not give.
    general: bool = False


def _for_task(task: str, name: str) -> Family:
    return Family(
        frozenset({WORDS, task}),
        {"text": name, "sentence": f"{name}_sentence", "segmented": f"{name}_segmented"},
    )


_ALL_BUT_PHRASES = frozenset({WORDS, TAGS, ENTITIES, DEPENDENCIES})
ALL_TASKS = _ALL_BUT_PHRASES | {CONSTITUENTS}
# The cheapest first.
FAMILIES = (
    _for_task(WORDS, "words"),
    _for_task(TAGS, "tags"),
    _for_task(ENTITIES, "entities"),
    Family(
        _ALL_BUT_PHRASES,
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
    if family.general or family.tasks == {WORDS}
    for name in family.names.values()
)
