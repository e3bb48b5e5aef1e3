"""From a signature's padded outputs back to flat columns, for the client."""

import warnings
from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.models.request import CONSTITUENTS, DEPENDENCIES, ENTITIES, TAGS, Request
from keras_zhparse.parsing.pieces import Piece, too_long
from keras_zhparse.results.columns import WORD_COLUMNS, Columns
from keras_zhparse.text.limits import SENTENCE_LIMIT, TOO_LONG

Outputs = dict[str, np.ndarray]
_TASK_COLUMNS = {
    TAGS: ("upos", "xpos", "tag_confidences"),
    DEPENDENCIES: ("heads", "deprels", "head_confidences"),
    CONSTITUENTS: ("trees",),
    ENTITIES: ("entities",),
}


def columns_of(
    outputs: Outputs, pieces: Sequence[Piece], tasks: Set[str] | None
) -> Columns[list[Any]]:
    """What `tasks` ask for; without them, all that the export gives."""
    for index in np.flatnonzero(outputs["status"] == TOO_LONG):
        raise too_long(pieces[int(index)].text)
    if np.any(outputs.get("cut_at_limit", False)):
        warnings.warn(
            f"a sentence of over {SENTENCE_LIMIT} characters was cut into shorter ones",
            ZhparseWarning,
            stacklevel=4,
        )
    counts, shape = outputs["num_words"], outputs["starts"].shape
    real = np.arange(shape[1]) < counts[:, None]
    flat = {name: outputs[name][real] for name in WORD_COLUMNS if name in outputs}
    rows, starts, _ = zip(*pieces, strict=True)
    for name in ("starts", "ends"):
        flat[name] += np.repeat(starts, counts)
    numbers = outputs.get("sentence_ids", np.zeros(shape, int))
    keys = (np.arange(len(pieces))[:, None] * shape[1] + numbers)[real]
    _, firsts, flat["sentence_sizes"] = np.unique(keys, return_index=True, return_counts=True)
    flat["sentence_rows"] = np.repeat(rows, counts)[firsts]
    columns = {name: values.tolist() for name, values in flat.items()}
    columns["trees"] = b"\n".join(filter(None, outputs.get("tree", ()))).splitlines()
    if real.any():
        columns = _for_tasks(columns, tasks)
    return Columns._make(map(columns.get, Columns._fields))


def _for_tasks(columns: dict[str, list[Any]], tasks: Set[str] | None) -> dict[str, list[Any]]:
    given = {
        TAGS: any(columns.get("upos", ())) or any(columns.get("xpos", ())),
        DEPENDENCIES: columns.get("heads", [-1])[0] >= 0,
        CONSTITUENTS: bool(columns["trees"]),
        ENTITIES: "entities" in columns,
    }
    if lacking := [task for task in given if task in (tasks or ()) and not given[task]]:
        raise ZhparseError(
            f"the server's model cannot do the tasks {lacking}. Ask for others, or run "
            "`zhparse export` on a model that can."
        )
    wanted = set(given if tasks is None else tasks)
    if Request(tuple(wanted)).tags:
        wanted.add(TAGS)
    unwanted = {
        name
        for task, names in _TASK_COLUMNS.items()
        if not (given[task] and task in wanted)
        for name in names
    }
    return {name: values for name, values in columns.items() if name not in unwanted}
