"""Sentences as arrays of integers."""

from collections.abc import Sequence

import numpy as np

from keras_zhparse.decoding.transitions import oracle
from keras_zhparse.models.config import Ability, Config
from keras_zhparse.models.contracts import Words
from keras_zhparse.tasks import TASKS
from keras_zhparse.tasks.annotated import Annotated, Forms
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.tasks.task import Fields
from keras_zhparse.text.folding import code_points_of

# `characters` [n], `common` [1], and the arrays of Gold.
Example = dict[str, np.ndarray]


def make_examples(
    sentences: Sequence[Forms], labels: Labels, config: Config
) -> list[tuple[Example, ...]]:
    partial, needs_steps = config.can(Ability.PARTIAL), config.can(Ability.ORACLE)

    def example(each: Annotated) -> Example:
        arrays: Fields = {"characters": code_points_of(each.text), "common": [each.common]}
        for task in TASKS.values():
            arrays |= task.encode(each, labels, partial)
        if needs_steps:
            arrays["steps"] = oracle(*(arrays[name] for name in Words._fields))
        return {name: np.asarray(values, np.int32) for name, values in arrays.items()}

    def with_shared_cuts(forms: list[Example]) -> tuple[Example, ...]:
        """Each form teaches the boundaries of every standard."""
        cuts = np.max([each["cuts"] for each in forms], 0)
        return tuple(each | {"cuts": cuts} for each in forms)

    return [with_shared_cuts(list(map(example, forms))) for forms in sentences]
