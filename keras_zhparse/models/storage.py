"""A model folder: `model.json` names the format, and `model.keras` holds all that it needs."""

import hashlib
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keras_zhparse import __version__
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import replacing

if TYPE_CHECKING:
    from keras_zhparse.models.joint.narrow import NarrowScorer
    from keras_zhparse.models.network import Network

FORMAT_VERSION = 3
MANIFEST = "model.json"
WEIGHTS = "model.keras"
NARROW = "narrow.npz"  # a narrow scorer of word boundaries
BUNDLED = Path(__file__).parents[1] / "pretrained"
_OTHERS = ("accurate", "kmcnn", "stack-tree-lstm")
_SHIPPED = {"bundled": BUNDLED} | {name: BUNDLED / name for name in _OTHERS}
_DAMAGE = (ValueError, KeyError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error)


def save_network(network: "Network", folder: Path, dev_scores: dict[str, float]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / WEIGHTS) as scratch:
        network.save(scratch)
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"keras_zhparse {__version__}",
        "preset": network.settings.preset,
        "dev_scores": dev_scores,
    }
    with replacing(folder / MANIFEST) as scratch:
        scratch.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def model_files(folder: Path) -> list[Path]:
    """All that decides a model's results."""
    return [folder / MANIFEST, folder / WEIGHTS, *folder.glob(NARROW)]


def model_folder(model: str | os.PathLike[str] | None) -> Path:
    """A folder, or else the name of a shipped model."""
    if model is None:
        return BUNDLED
    return Path(model) if Path(model).is_dir() else _SHIPPED.get(str(model), Path(model))


def load_network(folder: Path, bert: str | os.PathLike[str] | None = None) -> "Network":
    """Only JSON and arrays are read: nothing that the files name is imported or run."""
    config, version = _read_config(folder)
    from keras_zhparse.models.migrations import migrate_config, migrated_weights
    from keras_zhparse.models.network import Network

    try:
        if bert is not None:
            if not config["settings"].get("adapters"):
                raise ZhparseError("this model needs no BERT beside it; leave out --bert")
            config["settings"]["adapters"]["source"] = os.fspath(bert)
        migrate_config(config)
        with migrated_weights(folder / WEIGHTS, config, version) as weights:
            network = Network.from_config(config)
            network.load_weights(weights)
    except ZhparseError:
        raise
    except _DAMAGE as error:
        raise _damaged(folder / WEIGHTS, error) from None
    if (folder / NARROW).exists():
        network.narrow = _read_narrow(folder)
    return network


def save_narrow(scorer: "NarrowScorer", folder: Path) -> None:
    """For the model that the folder now holds."""
    import numpy as np

    weights = {name: each.astype(np.float16) for name, each in scorer.weights.items()}
    with replacing(folder / NARROW) as scratch:
        np.savez(scratch, made_for=digest(folder / WEIGHTS), **weights)


def _read_narrow(folder: Path) -> "NarrowScorer | None":
    """None if the weights that it was made for have been replaced."""
    import numpy as np

    from keras_zhparse.models.joint.narrow import NarrowScorer

    try:
        with np.load(folder / NARROW, allow_pickle=False) as stored:
            weights = dict(stored)
        if str(weights.pop("made_for")) != digest(folder / WEIGHTS):
            return None
    except _DAMAGE as error:
        raise _damaged(folder / NARROW, error) from None
    return NarrowScorer({name: each.astype(np.float32) for name, each in weights.items()})


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _read_config(folder: Path) -> tuple[dict[str, Any], int]:
    for name in (MANIFEST, WEIGHTS):
        if not (folder / name).is_file():
            missing = f"{name} is missing" if folder.is_dir() else "the folder is missing"
            raise ZhparseError(
                f"no model at {folder}: {missing}. Name the --out folder of `zhparse train`."
            )
    try:
        version = int(json.loads((folder / MANIFEST).read_bytes())["format_version"])
    except _DAMAGE as error:
        raise _damaged(folder / MANIFEST, error) from None
    if version > FORMAT_VERSION:
        raise ZhparseError(
            f"the model at {folder} has format version {version}, newer than the "
            f"{FORMAT_VERSION} that this release reads. Upgrade keras_zhparse."
        )
    try:
        with zipfile.ZipFile(folder / WEIGHTS) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"wrong checksum for {member}")
            return json.loads(archive.read("config.json"))["config"], version
    except _DAMAGE as error:
        raise _damaged(folder / WEIGHTS, error) from None


def _damaged(path: Path, error: Exception) -> ZhparseError:
    reason = str(error).partition("\n")[0][:200]
    return ZhparseError(f"{path} is truncated or damaged ({reason}). Copy or train it again.")
