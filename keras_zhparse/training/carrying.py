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
    """A part that `old` lacks keeps its first weights."""
    for ours, theirs in _matched(new, old):
        if isinstance(ours, keras.Variable):
            ours.assign(_resized(theirs.numpy(), ours.numpy()))
        elif isinstance(ours, Affine):
            _carry_outputs(ours, theirs)
        elif isinstance(ours, Part):
            ours.grow(theirs)


def grown_outputs(new: Any, old: Any) -> Iterator[tuple[Affine, np.ndarray]]:
    """Each layer that has more outputs than it had, and which of them are new."""
    for ours, theirs in _matched(new, old):
        if isinstance(ours, Affine):
            labels, known = (each.bias.shape[0] // ours.groups for each in (ours, theirs))
            if labels > known:
                yield ours, np.tile(np.arange(labels) >= known, ours.groups)


def _matched(new: Any, old: Any) -> Iterator[tuple[Any, Any]]:
    """Weights and layers, paired by attribute name. A layer comes after all that it holds."""
    if isinstance(new, list) and isinstance(old, list):
        for pair in zip(new, old, strict=False):
            yield from _matched(*pair)
    elif any(isinstance(new, kind) and isinstance(old, kind) for kind in (keras.Variable, Affine)):
        yield new, old
    elif isinstance(new, keras.layers.Layer) and type(old) is type(new):
        for name, part in vars(new).items():
            if not name.startswith("_"):
                yield from _matched(part, getattr(old, name, None))
        yield new, old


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
