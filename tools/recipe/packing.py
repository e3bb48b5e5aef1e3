"""A twin's weights as a model of the package, and a model in the few bits that it ships in."""

import json
import tempfile
import zipfile
from functools import reduce
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from safetensors.numpy import load_file

from keras_zhparse.files import replacing
from keras_zhparse.models.config import AdapterConfig, Config
from keras_zhparse.models.network import Network
from keras_zhparse.models.storage import MANIFEST, WEIGHTS
from keras_zhparse.tasks.labels import STANDARDS, Labels
from recipe.rows import ENTITY_LABELS

_ARRAYS, _CONFIG = "model.weights.h5", "config.json"
_HEADS = {"graph": "heads.0", "spans": "heads.1"}
_LEAST_TABLE_ROWS, _LEAST_MATRIX_SIZE = 5000, 20_000
_ROWS_IN_CHUNK, _ROWS_IN_TIGHT_CHUNK = 256, 16


def unpacked(config: Config, material: Path, trained: Path, heads: bool = True) -> Network:
    """Without `heads`, only the embedding and the encoder get the twin's weights."""
    about = json.loads((material / "about.json").read_bytes())
    labels = Labels.from_dict(about | {"entities": ENTITY_LABELS, "standards": STANDARDS})
    strings = json.loads((trained / "strings.json").read_bytes())
    network = Network(config, labels, strings, word_lists=about["word_lists"])
    weights = load_file(trained / "weights.safetensors")
    assert not heads or len(weights) == len(network.trainable_weights)
    for path, values in weights.items():
        part, _, rest = path.partition(".")
        if heads or part not in _HEADS:
            variable = _variable_at(network, f"{_HEADS.get(part, part)}.{rest}")
            variable.assign(values.astype(np.float32))
    return network


def _variable_at(network: Network, path: str) -> Any:
    def step(owner: Any, name: str) -> Any:
        return owner[int(name)] if name.isdecimal() else getattr(owner, name)

    return reduce(step, path.split("."), network)


def copy_compactly(model: Path, out: Path, tight: bool) -> None:
    """Tables keep two decimals, in about eight bits, and other weights half precision. Loading
    widens them again. If `tight`, tables keep one decimal and other matrices three, which is
    slower to load."""
    rows = _ROWS_IN_TIGHT_CHUNK if tight else _ROWS_IN_CHUNK
    out.mkdir(parents=True, exist_ok=True)
    with (
        zipfile.ZipFile(model / WEIGHTS) as source,
        tempfile.TemporaryDirectory() as folder,
        replacing(out / WEIGHTS) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        narrow = Path(folder, "narrow.h5")
        with h5py.File(source.extract(_ARRAYS, folder)) as old, h5py.File(narrow, "w") as new:

            def copy(name: str, item: h5py.Group | h5py.Dataset) -> None:
                if isinstance(item, h5py.Group):
                    new.create_group(name).attrs.update(item.attrs)
                elif digits := _decimals(item, tight):
                    values, chunks = item[()].round(digits), (rows, item.shape[1])
                    new.create_dataset(name, data=values, chunks=chunks, scaleoffset=digits)
                else:
                    new[name] = item[()].astype(
                        np.float16 if item.dtype == np.float32 else item.dtype
                    )

            old.visititems(copy)
        for name in source.namelist():
            if name != _ARRAYS:
                content = source.read(name)
                archive.writestr(name, _with_public_bert(content) if name == _CONFIG else content)
        # Weights hardly shrink, and unpacking them would slow every start.
        archive.write(narrow, _ARRAYS, zipfile.ZIP_STORED)
    (out / MANIFEST).write_bytes((model / MANIFEST).read_bytes())


def _with_public_bert(content: bytes) -> bytes:
    """The build may have read a local copy, which no user has."""
    saved = json.loads(content)
    if adapters := saved["config"]["settings"]["adapters"]:
        adapters["source"] = AdapterConfig().source
        return json.dumps(saved).encode()
    return content


def _decimals(weights: h5py.Dataset, tight: bool) -> int | None:
    if weights.ndim != 2:
        return None
    if len(weights) >= _LEAST_TABLE_ROWS:
        return 1 if tight else 2
    return 3 if tight and weights.size >= _LEAST_MATRIX_SIZE else None
