"""The output of an encoder's frozen layers, computed once for a whole run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from keras_zhparse.text.characters import read_characters

_BATCH_CHARACTERS = 900
_BATCHES_AT_ONCE = 2


class FrozenOutputs:
    """Stands in for `layers`, on the sentences that it was made with."""

    def __init__(
        self, layers: Callable[[tf.Tensor], tf.Tensor], sentences: Iterable[np.ndarray]
    ) -> None:
        self._outputs: dict[bytes, np.ndarray] = {}
        spec = tf.TensorSpec([None, None], tf.int32)
        frozen = tf.function(layers, autograph=False).get_concrete_function(spec)
        self._width = frozen.output_shapes[-1]

        def remember(batch: list[np.ndarray]) -> None:
            padded = np.stack([np.pad(each, (0, len(batch[-1]) - len(each))) for each in batch])
            for each, output in zip(batch, frozen(tf.constant(padded)).numpy(), strict=True):
                self._outputs[each.tobytes()] = output[: len(each)].astype(np.float16)

        batches = list(_batches({each.tobytes(): each for each in sentences}.values()))
        with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
            list(
                tqdm(
                    pool.map(remember, batches), "frozen layers", len(batches), False, disable=None
                )
            )

    def __call__(self, characters: tf.Tensor) -> tf.Tensor:
        outputs = tf.numpy_function(self._look_up, [characters], tf.float16, stateful=False)
        return tf.cast(tf.ensure_shape(outputs, [None, None, self._width]), tf.float32)

    def _look_up(self, characters: np.ndarray) -> np.ndarray:
        outputs = np.zeros((*characters.shape, self._width), np.float16)
        for row, output in zip(characters, outputs, strict=True):
            known = self._outputs[row[row > 0].tobytes()]
            output[: len(known)] = known
        return outputs


def sentences_as_parsed(texts: Sequence[str]) -> list[np.ndarray]:
    """Folded, and cut at the length limit."""
    characters = read_characters(tf.constant(texts, tf.string), split=False, segmented=False)
    return np.split(characters.folded.numpy(), np.flatnonzero(characters.ends_sentence) + 1)[:-1]


def _batches(sentences: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
    batch: list[np.ndarray] = []
    for each in sorted(sentences, key=len):
        if batch and (len(batch) + 1) * len(each) > _BATCH_CHARACTERS:
            yield batch
            batch = []
        batch.append(each)
    if batch:
        yield batch
