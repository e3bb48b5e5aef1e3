"""From a signature's padded outputs back to flat columns, for the client."""

from collections.abc import Sequence, Set

import numpy as np

from keras_zhparse.errors import ZhparseError
from keras_zhparse.parsing.assembly import warn_of_long_sentence
from keras_zhparse.parsing.pieces import Piece, too_long
from keras_zhparse.tasks import COLUMNS, TASKS, with_needs
from keras_zhparse.tasks.task import Columns, Task
from keras_zhparse.text.limits import TOO_LONG

Outputs = dict[str, np.ndarray]


def columns_of(outputs: Outputs, pieces: Sequence[Piece], tasks: Set[str] | None) -> Columns:
    """What `tasks` ask for; without them, all that the export gives."""
    for index in np.flatnonzero(outputs["status"] == TOO_LONG):
        raise too_long(pieces[int(index)].text)
    if np.any(outputs.get("cut_at_limit", False)):
        warn_of_long_sentence()
    counts, shape = outputs["num_words"], outputs["starts"].shape
    real = np.arange(shape[1]) < counts[:, None]
    by_word = (each.name for each in COLUMNS if each.level == "word")
    flat = {name: outputs[name][real] for name in by_word if name in outputs}
    rows, starts, _ = zip(*pieces, strict=True)
    for name in ("starts", "ends"):
        flat[name] += np.repeat(starts, counts)
    numbers = outputs.get("sentence_ids", np.zeros(shape, int))
    keys = (np.arange(len(pieces))[:, None] * shape[1] + numbers)[real]
    _, firsts, flat["sentence_sizes"] = np.unique(keys, return_index=True, return_counts=True)
    flat["sentence_rows"] = np.repeat(rows, counts)[firsts]
    columns = {name: values.tolist() for name, values in flat.items()}
    for name in (each.name for each in COLUMNS if each.level == "sentence"):
        columns[name] = b"\n".join(filter(None, outputs.get(name, ()))).splitlines()
    return _for_tasks(columns, tasks) if real.any() else columns


def _for_tasks(columns: Columns, tasks: Set[str] | None) -> Columns:
    def is_given(task: Task) -> bool:
        return any(value != c.missing for c in task.columns for value in columns.get(c.name, ()))

    given = list(filter(is_given, with_needs(tasks or TASKS)))
    if lacking := sorted(name for name in tasks or () if TASKS[name] not in given):
        raise ZhparseError(
            f"the server's model cannot do the tasks {lacking}. Ask for others, or run "
            "`zhparse export` on a model that can."
        )
    unwanted = {c.name for task in TASKS.values() if task not in given for c in task.columns}
    return {name: values for name, values in columns.items() if name not in unwanted}
