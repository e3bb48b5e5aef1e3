"""The one graph from strings to results, behind both the Python API and the SavedModel."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from keras_zhparse.models.contracts import Batch
from keras_zhparse.models.network import Network
from keras_zhparse.models.request import Request
from keras_zhparse.models.results import make_results
from keras_zhparse.tasks import WORDS
from keras_zhparse.tasks.labels import COMMON, NO_PHRASE
from keras_zhparse.tasks.task import Columns
from keras_zhparse.text.characters import Characters, read_characters
from keras_zhparse.text.classes import indices_of
from keras_zhparse.text.dictionary import EMPTY, Trie, UserDictionary

_BATCH_CHARACTERS = 3000
# With no recurrence to spread over many rows, a batch that fits the CPU's cache is quicker.
_BATCH_FOR_WORDS = 1000
# A sentence joins a batch only if it is about this share of the batch's longest.
_SHORTEST_SHARE = 0.8
_LENGTH_SLACK = 4

# Takes a batch and the flat index of each of its characters; gives tables of rows.
BatchStep = Callable[[Batch, tf.Tensor], list[tf.Tensor]]
_FLAG = tf.TensorSpec([], tf.bool)
_INPUTS = (tf.TensorSpec([None], tf.string), _FLAG, _FLAG)


def parse_function(
    network: Network,
    request: Request,
    dictionary: UserDictionary | None = None,
    spelled: bool = False,
    batch_characters: int | None = None,
) -> Any:
    """A `tf.function` of valid UTF-8 rows and the flags `split` and `segmented`, giving Columns.
    The dictionary is among its constants. `batch_characters` is SENTENCE_LIMIT or more, and by
    default suits a CPU."""
    steps = _parse_steps(network, request, spelled, batch_characters)

    def parse(text: tf.Tensor, split: tf.Tensor, segmented: tf.Tensor) -> Columns:
        return steps(text, split, segmented, dictionary and dictionary.constants)

    return tf.function(parse, _INPUTS, autograph=False)


def parse_function_of_trie(network: Network, request: Request) -> Any:
    """The same, with the arrays of a Trie as further inputs."""
    steps = _parse_steps(network, request, spelled=False)

    def parse(text: tf.Tensor, split: tf.Tensor, segmented: tf.Tensor, *trie: tf.Tensor) -> Any:
        return steps(text, split, segmented, Trie(*trie))

    arrays = [tf.TensorSpec([None], array.dtype) for array in EMPTY]
    return tf.function(parse, [*_INPUTS, *arrays], autograph=False)


def _parse_steps(
    network: Network, request: Request, spelled: bool, batch_characters: int | None = None
) -> Callable[..., Columns]:
    columns, calibration = request.columns, network.calibration
    convolves = network.encoder.is_quick and network.narrow is None
    only_convolves = convolves and set(request.tasks) == {WORDS.name}
    batch_size = batch_characters or (_BATCH_FOR_WORDS if only_convolves else _BATCH_CHARACTERS)
    specs = {"last": tf.TensorSpec([None], tf.int32)}
    for column in columns:
        if column.source:
            shape = [None] if column.level == "word" else [None, 3]
            specs[column.source] = tf.TensorSpec(shape, "float32" if column.chance_of else "int32")

    def decode(batch: Batch, indices: tf.Tensor) -> list[tf.Tensor]:
        found = network.decode(batch._replace(common=request.words == COMMON), request)
        words, phrases, firsts = found.words, found.phrases, indices[:, :1]
        arrays = {**words._asdict(), **found.arrays, "last": firsts + words.ends - 1}
        real = tf.where(words.mask)
        tables = {name: tf.gather_nd(arrays[name], real) for name in specs if name in arrays}
        if phrases is not None and "phrases" in specs:
            spans = [firsts + phrases.starts, firsts + phrases.ends - 1, phrases.labels]
            labelled = tf.where(tf.not_equal(phrases.labels, NO_PHRASE))
            tables["phrases"] = tf.gather_nd(tf.stack(spans, -1), labelled)
        return [tables[name] for name in specs]

    def parse(
        text: tf.Tensor, split: tf.Tensor, segmented: tf.Tensor, trie: Trie | None
    ) -> Columns:
        with tf.device("CPU"):
            characters = read_characters(text, split, segmented, trie, request.prefer)
        tables = _in_batches(characters, decode, list(specs.values()), batch_size)
        decoded = dict(zip(specs, tables, strict=True))
        for each in columns:
            if each.chance_of in calibration:
                decoded[each.name] = _calibrated(decoded[each.name], *calibration[each.chance_of])
        with tf.device("CPU"):
            return make_results(characters, decoded, columns, network.labels, spelled)

    return parse


def _calibrated(chances: tf.Tensor, slope: float, offset: float) -> tf.Tensor:
    """What a rule has fixed stays certain."""
    logits = tf.math.log(chances) - tf.math.log(tf.maximum(1 - chances, 0.0))
    return tf.sigmoid(logits * slope + offset)


def encode_characters(
    text: tf.Tensor,
    encoder: Callable[[Batch], tf.Tensor],
    width: int,
    batch_characters: int | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """The (row, offset) [N, 2] and the vector [N, width] of every character but spacing."""

    def encode(batch: Batch, indices: tf.Tensor) -> list[tf.Tensor]:
        return [tf.gather_nd(each, tf.where(batch.mask)) for each in (indices, encoder(batch))]

    with tf.device("CPU"):
        characters = read_characters(text, split=False, segmented=False)
    specs = [tf.TensorSpec([None], tf.int32), tf.TensorSpec([None, width])]
    indices, vectors = _in_batches(characters, encode, specs, batch_characters or _BATCH_CHARACTERS)
    places = tf.stack([characters.rows, characters.offsets], 1)
    return places, tf.gather(vectors, tf.math.invert_permutation(indices))


def _in_batches(
    characters: Characters, step: BatchStep, specs: list[tf.TensorSpec], batch_characters: int
) -> list[tf.Tensor]:
    """Run `step` on sentences of like length, longest first, and join what it gives."""
    bounds = tf.pad(indices_of(characters.ends_sentence) + 1, [[1, 0]])
    lengths, order = tf.math.top_k(bounds[1:] - bounds[:-1], tf.size(bounds) - 1)
    starts = tf.gather(bounds, order)
    shortest = tf.cast(tf.cast(lengths, tf.float32) * _SHORTEST_SHARE, tf.int32) - _LENGTH_SLACK
    stops = tf.minimum(
        tf.range(tf.size(lengths)) + batch_characters // lengths,
        tf.searchsorted(-lengths, -shortest, side="right"),
    )
    matches = characters.matches
    in_address = tf.cast(characters.in_address, tf.int32)
    columns = [characters.folded, characters.gaps, characters.tag_names, in_address]
    columns += [matches.entries] if matches else []
    columns = [tf.pad(each, [[1, 0]]) for each in columns]
    # Beside a GPU only int32 enters a loop without leaving the host.
    key_halves = matches and tf.bitcast(matches.trie.keys, tf.int32)

    def run(number: tf.Tensor, first: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple:
        stop = stops[first]
        firsts, own_lengths = starts[first:stop, None], lengths[first:stop]
        offsets = tf.range(lengths[first])
        cells = tf.where(offsets < own_lengths[:, None], firsts + offsets + 1, 0)
        folded, gaps, tag_names, in_address, *entries = (tf.gather(c, cells) for c in columns)
        batch = Batch(folded, own_lengths, gaps, tag_names, in_address=in_address)
        if matches:
            trie = matches.trie._replace(keys=tf.bitcast(key_halves, tf.int64))
            batch = batch._replace(matches=matches._replace(entries=entries[0], trie=trie))
        tables = step(batch, tf.maximum(cells - 1, 0))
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
