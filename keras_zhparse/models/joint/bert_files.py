"""A pretrained BERT's files, from a folder or from Hugging Face."""

import hashlib
import json
import queue
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.text.limits import SENTENCE_LIMIT

_FILES = ("config.json", "vocab.txt", "model.safetensors")
_REVISIONS = {"google-bert/bert-base-chinese": "8f23c25b06e129b6c986331a13d8d025a92cf0ea"}
_ANSWER_SECONDS = 10
_LAYER = re.compile(r"encoder\.layer\.(\d+)\.")
# A layer's products and norms, in the order of their use. The first three products are one.
PARTS = (
    [f"attention.self.{name}" for name in ("query", "key", "value")],
    ["attention.output.dense"],
    ["attention.output.LayerNorm"],
    ["intermediate.dense"],
    ["output.dense"],
    ["output.LayerNorm"],
)


@dataclass(frozen=True)
class BertShape:
    """A BERT without its weights."""

    heads: int
    tokens: list[str]
    sizes: list[tuple[int, ...]]  # of `BertFiles.arrays`


class BertFiles(NamedTuple):
    heads: int
    tokens: list[str]
    # The words' and positions' tables; then a weight and a bias for the embeddings' norm, and for
    # each layer's PARTS.
    arrays: list[np.ndarray]
    digest: str = ""  # of all that is used, however the files name and order it

    @property
    def shape(self) -> BertShape:
        return BertShape(self.heads, self.tokens, [each.shape for each in self.arrays])


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ZhparseError(
            f'BERT models need the bert extra: pip install ".[bert]" ({error})'
        ) from None


def read_bert(source: str, layers: int) -> BertFiles:
    """The embeddings and the lowest `layers`. The pooler is never used, and may be missing."""
    with _needing_the_extra():
        import safetensors
    folder = Path(source) if Path(source).is_dir() else download(source)
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise ZhparseError(f"{folder} lacks {missing[0]}; a BERT needs {', '.join(_FILES)}")
    weights = {}
    try:
        heads = json.loads((folder / "config.json").read_bytes())["num_attention_heads"]
        with safetensors.safe_open(folder / "model.safetensors", "np") as stored:
            for key in stored.keys():  # noqa: SIM118 (it is no dict)
                name = key.removeprefix("bert.").replace("gamma", "weight").replace("beta", "bias")
                layer = _LAYER.match(name)
                if int(layer[1]) < layers if layer else name.startswith("embeddings."):
                    weights[name] = stored.get_tensor(key).astype(np.float32, copy=False)
        if f"encoder.layer.{layers - 1}.output.dense.weight" not in weights:
            raise ZhparseError(f"{source} has fewer than the {layers} layers that the model needs")
        tokens = list(read_lines(folder / "vocab.txt"))
        digest = _digest(heads, tokens, weights)
        arrays = _take_arrays(weights, layers)
    except ZhparseError:
        raise
    except (ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise ZhparseError(f"{folder} is damaged, or holds no BERT ({error})") from None
    if len(arrays[1]) < SENTENCE_LIMIT + 2:
        raise ZhparseError(f"{source} must have {SENTENCE_LIMIT + 2} positions or more")
    return BertFiles(heads, tokens, arrays, digest)


def _take_arrays(weights: dict[str, np.ndarray], layers: int) -> list[np.ndarray]:
    words, positions, segments = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    groups = [["embeddings.LayerNorm"]]
    for number in range(layers):
        groups += [[f"encoder.layer.{number}.{name}" for name in names] for names in PARTS]
    return [words, positions + segments[0]] + [
        np.concatenate([weights.pop(f"{name}.{kind}") for name in names]).T
        for names in groups
        for kind in ("weight", "bias")
    ]


def _digest(heads: int, tokens: list[str], weights: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps([heads, tokens]).encode())
    for name in sorted(weights):
        if name.endswith((".weight", ".bias")):
            digest.update(np.ascontiguousarray(weights[name]).data)
    return digest.hexdigest()


def download(name: str) -> Path:
    """Once cached, a pinned revision needs no network. The client shows its own progress bar."""
    with _needing_the_extra():
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    revision = _REVISIONS.get(name)

    def fetch(local_files_only: bool) -> Path:
        options = {"revision": revision, "local_files_only": local_files_only}
        paths = [hf_hub_download(name, file, **options) for file in _FILES]
        return Path(paths[0]).parent

    with suppress(OSError, ValueError):
        return fetch(local_files_only=True)
    try:
        # Where the site is blocked, a download would try again for many minutes.
        _in_time(lambda: get_hf_file_metadata(hf_hub_url(name, _FILES[0], revision=revision)))
        return fetch(local_files_only=False)
    except Exception as error:  # the client's and its transport's errors share no narrower class
        reason = str(error).strip().partition("\n")[0]
        raise ZhparseError(
            f"cannot load the BERT {name}: it is no folder, and Hugging Face did not give it "
            f"({reason}). If the site is blocked, set HF_ENDPOINT to a mirror's address. "
            f"If you are offline, give --bert a folder with {', '.join(_FILES)}."
        ) from None


def _in_time(request: Callable[[], object]) -> None:
    """A client's own timeout starts anew for each of a host's addresses, and omits the look-up."""
    outcome: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

    def attempt() -> None:
        try:
            request()
            outcome.put(None)
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        error = outcome.get(timeout=_ANSWER_SECONDS)
    except queue.Empty:
        error = TimeoutError(f"no answer in {_ANSWER_SECONDS} seconds")
    if error:
        raise error
