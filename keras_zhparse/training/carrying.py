"""One model's weights in another that has more characters, labels or parts."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np

from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.contracts import Part

# How far a new label starts below the mean of the old ones, so that it never wins untrained.
_HANDICAP = 0.5


def carry_weights(new: Any, old: Any) -> None:
    """Parts are matched by attribute name. One that `old` lacks keeps its first weights."""
    if isinstance(new, keras.Variable) and isinstance(old, keras.Variable):
        new.assign(_resized(old.numpy(), new.numpy()))
    elif isinstance(new, list) and isinstance(old, list):
        for pair in zip(new, old, strict=False):
            carry_weights(*pair)
    elif isinstance(new, Affine) and isinstance(old, Affine):
        _carry_outputs(new, old)
    elif isinstance(new, keras.layers.Layer) and type(old) is type(new):
        for name, part in vars(new).items():
            if not name.startswith("_"):
                carry_weights(part, getattr(old, name, None))
        if isinstance(new, Part):
            new.grow(old)


def grown_outputs(new: Any, old: Any) -> Iterator[tuple[Affine, np.ndarray]]:
    """Each layer that has more outputs than it had, and which of them are new."""
    if isinstance(new, list) and isinstance(old, list):
        for pair in zip(new, old, strict=False):
            yield from grown_outputs(*pair)
    elif isinstance(new, Affine) and isinstance(old, Affine):
        labels, known = (each.bias.shape[0] // new.groups for each in (new, old))
        if labels > known:
            yield new, np.tile(np.arange(labels) >= known, new.groups)
    elif isinstance(new, keras.layers.Layer) and type(old) is type(new):
        for name, part in vars(new).items():
            if not name.startswith("_"):
                yield from grown_outputs(part, getattr(old, name, None))


def _carry_outputs(new: Affine, old: Affine) -> None:
    groups, labels = new.groups, new.bias.shape[0] // new.groups
    kernel = old.kernel.numpy().reshape(old.kernel.shape[0], groups, -1)
    kernel = _with_mean_columns(kernel, labels).reshape(len(kernel), -1)
    new.kernel.assign(_resized(kernel, new.kernel.numpy()))
    bias = _with_mean_columns(old.bias.numpy().reshape(groups, -1), labels, _HANDICAP)
    new.bias.assign(bias.ravel())


def _with_mean_columns(old: np.ndarray, columns: int, handicap: float = 0.0) -> np.ndarray:
    filler = np.repeat(old.mean(-1, keepdims=True) - handicap, columns, -1)
    return _resized(old, filler)


def _resized(old: np.ndarray, filler: np.ndarray) -> np.ndarray:
    corner = tuple(slice(min(sizes)) for sizes in zip(filler.shape, old.shape, strict=True))
    filler[corner] = old[corner]
    return filler
