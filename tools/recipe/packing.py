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
from keras_zhparse.models.config import Config
from keras_zhparse.models.network import Network
from keras_zhparse.models.storage import MANIFEST, WEIGHTS
from keras_zhparse.tasks.labels import STANDARDS, Labels
from recipe.rows import ENTITY_LABELS

_ARRAYS = "model.weights.h5"
HEADS = {"graph": "heads.0", "spans": "heads.1"}
_LEAST_TABLE_ROWS, _TABLE_ROWS_IN_CHUNK = 5000, 256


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
        if heads or part not in HEADS:
            variable = _variable_at(network, f"{HEADS.get(part, part)}.{rest}")
            variable.assign(values.astype(np.float32))
    return network


def _variable_at(network: Network, path: str) -> Any:
    def step(owner: Any, name: str) -> Any:
        return owner[int(name)] if name.isdecimal() else getattr(owner, name)

    return reduce(step, path.split("."), network)


def copy_compactly(model: Path, out: Path) -> None:
    """Tables keep two decimals, in about eight bits, and other weights half precision. Loading
    widens them again."""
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
                elif item.ndim == 2 and len(item) >= _LEAST_TABLE_ROWS:
                    chunks = _TABLE_ROWS_IN_CHUNK, item.shape[1]
                    new.create_dataset(name, data=item[()].round(2), chunks=chunks, scaleoffset=2)
                else:
                    new[name] = item[()].astype(
                        np.float16 if item.dtype == np.float32 else item.dtype
                    )

            old.visititems(copy)
        for name in source.namelist():
            if name != _ARRAYS:
                archive.writestr(name, source.read(name))
        # Weights hardly shrink, and unpacking them would slow every start.
        archive.write(narrow, _ARRAYS, zipfile.ZIP_STORED)
    (out / MANIFEST).write_bytes((model / MANIFEST).read_bytes())
