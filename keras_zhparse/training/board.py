"""What TensorBoard shows of a run."""

import dataclasses
import html
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorboard.plugins import projector
from tensorboard.plugins.hparams import api as hparams

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.models.network import Network

_PROJECTED_STRINGS = 3000


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except tf.errors.OpError as error:
        reason = error.message.splitlines()[0].rpartition("}} ")[2]
        raise ZhparseError(f"cannot write TensorBoard's files: {reason}") from None


class Board:
    @_writing()
    def __init__(self, folder: Path, network: Network) -> None:
        self._folder, self._network = folder, network
        self._writer = tf.summary.create_file_writer(str(folder))
        settings = {
            f"{section}.{name}": value if isinstance(value, int | float) else str(value)
            for section, values in dataclasses.asdict(network.settings).items()
            if isinstance(values, dict)
            for name, value in values.items()
        }
        with self._writer.as_default():
            hparams.hparams({"preset": network.settings.preset, **settings})

    @_writing()
    def scalars(self, group: str, values: Mapping[str, float], step: int) -> None:
        with self._writer.as_default(step):
            for name, value in values.items():
                tf.summary.scalar(f"{group}/{name}", value)
        self._writer.flush()

    @_writing()
    def samples(self, documents: Sequence[Document], step: int) -> None:
        trees = [sentence.brackets or "" for each in documents for sentence in each.sentences]
        text = "\n".join([*trees, *(each.to_conllu() for each in documents)])
        with self._writer.as_default(step):
            # TensorBoard reads text as Markdown.
            tf.summary.text("dev/parses", f"<pre>{html.escape(text)}</pre>")
        self._writer.flush()

    @_writing()
    def embeddings(self) -> None:
        strings = self._network.strings[:_PROJECTED_STRINGS]
        vectors = self._network.embedding.table.numpy()[1 : len(strings) + 1]
        np.savetxt(self._folder / "vectors.tsv", vectors, fmt="%.4f", delimiter="\t")
        (self._folder / "strings.tsv").write_text("\n".join(strings) + "\n", encoding="utf-8")
        config = projector.ProjectorConfig()
        config.embeddings.add(
            tensor_name="strings", tensor_path="vectors.tsv", metadata_path="strings.tsv"
        )
        projector.visualize_embeddings(str(self._folder), config)
