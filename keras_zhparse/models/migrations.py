"""All that is known of earlier model formats. The rest of the package reads only today's."""

import dataclasses
import hashlib
import itertools
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from keras_zhparse.models.joint.bert_files import BertFiles, read_bert

Arrays = dict[str, np.ndarray]  # by their paths in Keras's HDF5 file

_LATER_KEYS: dict[str, Any] = {"word_lists": "", "calibration": {}, "bert_digest": None}
_LATER_LABELS = {"entities": [], "standards": ["treebank"], "arcs": True}
# Each setting that a saved model may lack, with the value that does what its release did.
_LATER_SETTINGS: dict[str, dict[str, Any]] = {
    "ngrams": {"mark_words": True, "orders": 0, "shared_dropout": True},
    "convolutions": {"cut_depth": 0, "lstm_units": 0},
    "kmcnn": {"activation": "tanh", "prune_below": 0.0}
    | dict.fromkeys(("direct_edges", "centred", "rectified"), False)
    | dict.fromkeys(("chart_labels", "one_gold_tree", "mean_label_loss", "substrings"), False),
    "transitions": {"shared_dropout": True, "beam": 1}
    | dict.fromkeys(("full_dropout", "flat_softmax", "last_characters", "head_words"), False),
    "graph": {"entity_weight": 1.0, "added_entities": []}
    | dict.fromkeys(("distances", "entity_spans", "projective"), False),
    "training": {"beta_2": 0.98, "drop_commas": 0.0, "replay": 0}
    | dict.fromkeys(("derive_common", "fixed_encoder"), False)
    | dict.fromkeys(("embedding_rate", "output_rate", "tagger_rate"), 1.0),
}
# None of these bears on a result once the weights are migrated.
_DELETED_SETTINGS = {
    "bert": ("tuned_layers", "tuned_rate"),
    "kmcnn": ("dropout",),
    "transitions": ("gold_tags",),
}
_SAMPLED_DIGEST_LENGTH = 16
_TRANSITION_HEAD = "heads/transition_head/"
_KERAS_HUB = "encoder/backbone/layers/"
_ATTENTION = "_self_attention_layer"


def migrate_config(config: dict[str, Any]) -> None:
    for section, settings in config["settings"].items():
        if isinstance(settings, dict):
            settings |= _LATER_SETTINGS.get(section, {}) | settings
            for name in _DELETED_SETTINGS.get(section, ()):
                settings.pop(name, None)
    config |= _LATER_KEYS | config
    if isinstance(pairs := config["calibration"], list):
        config["calibration"] = dict(zip(("word", "tag", "head"), pairs, strict=True))
    config["labels"] = _LATER_LABELS | config["labels"]
    if len(config["bert_digest"] or "") == _SAMPLED_DIGEST_LENGTH:
        _check_sampled_digest(config)


@contextmanager
def migrated_weights(path: Path, config: dict[str, Any], version: int) -> Iterator[Path]:
    """A file with today's names for the weights. `config` follows it."""
    settings = config["settings"]
    if version >= 3 or not (settings["transitions"] or settings["bert"]):
        yield path
        return
    arrays = {
        name.replace(_TRANSITION_HEAD, f"{_TRANSITION_HEAD}scorer/"): array
        for name, array in _read_arrays(path).items()
    }
    if settings["bert"]:
        old = config["bert_shape"]
        files = BertFiles(old["sizes"]["num_heads"], old["tokens"], _take_keras_hub_bert(arrays))
        config["bert_shape"] = dataclasses.asdict(files.shape)
        arrays |= {f"encoder/vars/{at}": array for at, array in enumerate(files.arrays)}
    with tempfile.TemporaryDirectory() as folder:
        with h5py.File(migrated := Path(folder, "model.weights.h5"), "w") as file:
            file.update(arrays)
        yield migrated


def _read_arrays(path: Path) -> Arrays:
    arrays = {}

    def read(name: str, item: Any) -> None:
        # As in Keras's own reader, no array may come from another file.
        if isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual):
            arrays[name] = item[()]

    with zipfile.ZipFile(path) as archive, h5py.File(archive.open("model.weights.h5")) as file:
        file.visititems(read)
    return arrays


def _take_keras_hub_bert(arrays: Arrays) -> list[np.ndarray]:
    """Before format 3, `joint-bert` held a KerasHub backbone, whose products keep heads apart."""

    def take(layer: str, count: int = 2) -> list[np.ndarray]:
        return [arrays.pop(f"{_KERAS_HUB}{layer}/vars/{at}") for at in range(count)]

    tables = ("reversible_embedding", "position_embedding", "embedding")
    (words,), (positions,), (segments,) = (take(table, 1) for table in tables)
    taken, width = [words, positions + segments[0], *take("layer_normalization")], words.shape[1]
    for number in itertools.count():
        layer = f"transformer_encoder_{number}" if number else "transformer_encoder"
        if f"{_KERAS_HUB}{layer}/{_ATTENTION}_norm/vars/0" not in arrays:
            break
        parts = (take(f"{layer}/{_ATTENTION}/{each}_dense") for each in ("query", "key", "value"))
        kernels, biases = zip(*parts, strict=True)
        taken += [np.stack(kernels, 1).reshape(width, -1), np.ravel(biases)]
        kernel, bias = take(f"{layer}/{_ATTENTION}/output_dense")
        taken += [kernel.reshape(-1, width), bias, *take(f"{layer}/{_ATTENTION}_norm")]
        for name in ("intermediate_dense", "output_dense", "layer_norm"):
            taken += take(f"{layer}/_feedforward_{name}")
    return taken


def _check_sampled_digest(config: dict[str, Any]) -> None:
    """Some models know their BERT only by its first embeddings. One that passes needs no more."""
    words = read_bert(config["settings"]["adapters"]["source"], 1).arrays[0]
    sample = hashlib.sha256(words[:256].astype(np.float16).tobytes()).hexdigest()
    if sample.startswith(config["bert_digest"]):
        config["bert_digest"] = None
