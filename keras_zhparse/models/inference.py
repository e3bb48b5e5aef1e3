"""The one graph from strings to results, behind both the Python API and the SavedModel."""

from collections.abc import Callable, Collection
from typing import Any

import tensorflow as tf

from keras_zhparse.models.contracts import UNLABELLED, Batch
from keras_zhparse.models.labels import NO_PHRASE
from keras_zhparse.models.network import CONSTITUENTS, DEPENDENCIES, Network
from keras_zhparse.text.characters import Characters, read_characters
from keras_zhparse.text.classes import indices_of
from keras_zhparse.text.dictionary import UserDictionary
from keras_zhparse.text.results import Results, make_results

_BATCH_CHARACTERS = 3000
# A sentence joins a batch only if it is about this share of the batch's longest.
_SHORTEST_SHARE = 0.7
_LENGTH_SLACK = 4

# Takes a batch and the flat index of each of its characters; gives tables of rows.
BatchStep = Callable[[Batch, tf.Tensor], list[tf.Tensor]]


def parse_function(
    network: Network,
    tasks: Collection[str],
    dictionary: UserDictionary | None = None,
    cached: tf.Variable | None = None,
) -> Any:
    """A `tf.function` of valid UTF-8 rows and the flags `split` and `segmented`, giving Results.

    To parse one text many times, pass its characters' `cached` output of the frozen layers.
    """
    flag = tf.TensorSpec([], tf.bool)

    def decode(batch: Batch, indices: tf.Tensor) -> list[tf.Tensor]:
        frozen = None if cached is None else tf.cast(tf.gather(cached, indices), tf.float32)
        words, phrases, _ = network.decode(batch, tasks, frozen)
        firsts = indices[:, :1]
        heads = words.heads if DEPENDENCIES in tasks else tf.fill(tf.shape(words.ends), UNLABELLED)
        columns = [firsts + words.ends - 1, words.tags, heads, words.relations]
        tables = [_rows_where(words.mask, columns)]
        if phrases is not None:
            columns = [firsts + phrases.starts, firsts + phrases.ends - 1, phrases.labels]
            tables.append(_rows_where(tf.not_equal(phrases.labels, NO_PHRASE), columns))
        return tables

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string), flag, flag], autograph=False)
    def parse(text: tf.Tensor, split: tf.Tensor, segmented: tf.Tensor) -> Results:
        with tf.device("CPU"):
            characters = read_characters(text, split, segmented, dictionary)
        specs = [tf.TensorSpec([None, width], tf.int32) for width in (4, 3)]
        words, *phrases = _in_batches(characters, decode, specs[: 1 + (CONSTITUENTS in tasks)])
        with tf.device("CPU"):
            return make_results(characters, words, phrases[0] if phrases else None, network.labels)

    return parse


def encode_characters(
    text: tf.Tensor, encoder: Callable[[Batch], tf.Tensor], width: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """The (row, offset) [N, 2] and the vector [N, width] of every character but spacing."""

    def encode(batch: Batch, indices: tf.Tensor) -> list[tf.Tensor]:
        return [tf.gather_nd(each, tf.where(batch.mask)) for each in (indices, encoder(batch))]

    with tf.device("CPU"):
        characters = read_characters(text, split=False, segmented=False)
    specs = [tf.TensorSpec([None], tf.int32), tf.TensorSpec([None, width])]
    indices, vectors = _in_batches(characters, encode, specs)
    places = tf.stack([characters.rows, characters.offsets], 1)
    return places, tf.gather(vectors, tf.math.invert_permutation(indices))


def _in_batches(
    characters: Characters, step: BatchStep, specs: list[tf.TensorSpec]
) -> list[tf.Tensor]:
    """Run `step` on sentences of like length, longest first, and join what it gives."""
    bounds = tf.pad(indices_of(characters.ends_sentence) + 1, [[1, 0]])
    lengths, order = tf.math.top_k(bounds[1:] - bounds[:-1], tf.size(bounds) - 1)
    starts = tf.gather(bounds, order)
    shortest = tf.cast(tf.cast(lengths, tf.float32) * _SHORTEST_SHARE, tf.int32) - _LENGTH_SLACK
    stops = tf.minimum(
        tf.range(tf.size(lengths)) + _BATCH_CHARACTERS // lengths,
        tf.searchsorted(-lengths, -shortest, side="right"),
    )
    columns = [
        tf.pad(each, [[1, 0]])
        for each in (characters.folded, characters.gaps, characters.tag_names)
    ]

    def run(number: tf.Tensor, first: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple:
        stop = stops[first]
        firsts, own_lengths = starts[first:stop, None], lengths[first:stop]
        offsets = tf.range(lengths[first])
        cells = tf.where(offsets < own_lengths[:, None], firsts + offsets + 1, 0)
        folded, gaps, tag_names = (tf.gather(column, cells) for column in columns)
        tables = step(Batch(folded, own_lengths, gaps, tag_names), tf.maximum(cells - 1, 0))
        return number + 1, stop, [a.write(number, t) for a, t in zip(arrays, tables, strict=True)]

    arrays = [
        tf.TensorArray(
            spec.dtype, 1, dynamic_size=True, infer_shape=False, element_shape=spec.shape
        ).write(0, tf.zeros([0, *spec.shape[1:]], spec.dtype))
        for spec in specs
    ]
    *_, arrays = tf.while_loop(
        lambda _number, first, _: first < tf.size(lengths),
        run,
        (1, 0, arrays),
        parallel_iterations=2,
    )
    return [array.concat() for array in arrays]


def _rows_where(mask: tf.Tensor, columns: list[tf.Tensor]) -> tf.Tensor:
    return tf.gather_nd(tf.stack(columns, -1), tf.where(mask))
