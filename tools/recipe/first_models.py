"""A release's two models as plain arrays, for a build that continues them."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import keras
import numpy as np
from safetensors.numpy import save_file

from keras_zhparse.models.storage import load_network
from recipe.packing import HEADS


def write_first_models(pretrained: Path, bert: Path | None, out: Path) -> None:
    student, teacher = load_network(pretrained), load_network(pretrained / "accurate", bert)
    for name, network in {"student": student, "teacher": teacher}.items():
        weights = _weights(network.embedding, "embedding") | _weights(network.encoder, "encoder")
        for part, head in zip(HEADS, network.heads, strict=True):
            weights |= _weights(head, part)
        save_file(weights, out / f"{name}.safetensors")
        about = dataclasses.asdict(network.labels)
        about |= {"strings": network.strings, "word_lists": network.word_lists}
        (out / f"{name}.json").write_text(json.dumps(about, ensure_ascii=False), encoding="utf-8")


def _weights(part: Any, path: str) -> dict[str, np.ndarray]:
    if isinstance(part, keras.Variable):
        return {path: part.numpy()}
    members: dict[Any, Any] = dict(enumerate(part)) if isinstance(part, list) else {}
    if isinstance(part, keras.layers.Layer):
        members = {name: each for name, each in vars(part).items() if not name.startswith("_")}
    found = (_weights(each, f"{path}.{name}") for name, each in members.items())
    return {key: values for some in found for key, values in some.items()}
