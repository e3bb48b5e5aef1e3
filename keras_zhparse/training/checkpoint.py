"""All that `--resume` needs, in one file that is replaced whole."""

import dataclasses
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import replacing

CHECKPOINT = "checkpoint.npz"
BOARD = "tensorboard"


@dataclass
class Progress:
    fingerprint: str  # of the run's settings and data
    epoch: int = 0  # finished
    batch: int = 0  # finished within the next epoch
    step: int = 0
    best_merit: float = -1.0
    best_epoch: int = 0
    first_merit: float = -2.0  # of the model that --init names
    label_scores: dict[str, float] = field(default_factory=dict)  # of the best epoch's new labels


def save_checkpoint(folder: Path, progress: Progress, variables: Sequence[Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / CHECKPOINT) as scratch:
        arrays = [variable.numpy() for variable in variables]
        np.savez(scratch, *arrays, progress=json.dumps(dataclasses.asdict(progress)))


def restore_checkpoint(folder: Path, fingerprint: str, variables: Sequence[Any]) -> Progress:
    path = folder / CHECKPOINT
    try:
        with np.load(path, allow_pickle=False) as saved:
            progress = Progress(**json.loads(str(saved["progress"])))
            if progress.fingerprint == fingerprint:
                for number, variable in enumerate(variables):
                    variable.assign(saved[f"arr_{number}"])
                return progress
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ZhparseError(f"{path} is damaged ({error}); start again with --overwrite") from None
    raise ZhparseError(
        f"{path} belongs to a run with other settings, seed or data. Repeat that run's command "
        "with --resume, or start again with --overwrite."
    )
