"""What each signature computes. Outputs are dense, with one row for each row of the request."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import tensorflow as tf

from keras_zhparse.export.screening import screen
from keras_zhparse.export.weights import Weights
from keras_zhparse.models.inference import encode_characters, parse_function
from keras_zhparse.models.network import Network
from keras_zhparse.models.request import Request
from keras_zhparse.parsing.base import Form
from keras_zhparse.parsing.signature_names import FAMILIES
from keras_zhparse.tasks import COLUMNS
from keras_zhparse.text.dictionary import UserDictionary
from keras_zhparse.text.limits import PADDING_ALLOWANCE, ROW_LIMIT, SENTENCE_LIMIT

Outputs = dict[str, tf.Tensor]
Signature = Callable[[tf.Tensor], Outputs]
TEXT = tf.TensorSpec([None], tf.string, name="text")
_FLAG = tf.TensorSpec([], tf.bool)
# A padded character's vector weighs far more than a padded word.
_VECTOR_PADDING_ALLOWANCE = 4


class Sizes(NamedTuple):
    """In characters."""

    request: int
    batch: int | None  # None suits a CPU


def signatures(
    network: Network,
    request: Request,
    dictionary: UserDictionary | None,
    weights: Weights,
    sizes: Sizes,
) -> dict[str, Signature]:
    """`request` has every task that the model offers."""

    @cache
    def graph(tasks: tuple[str, ...]) -> Callable[..., Outputs]:
        own = request._replace(tasks=tasks)
        parse = parse_function(network, own, dictionary, spelled=True, batch_characters=sizes.batch)
        return weights.traced(partial(_parse, parse, sizes.request), TEXT, _FLAG, _FLAG)

    functions = {}
    for family in FAMILIES:
        tasks = tuple(task for task in request.tasks if task in family.tasks)
        if family.general or len(tasks) == len(family.tasks):
            for form, name in family.names.items():
                functions[name] = _signature(graph(tasks), form, family.general)
    encode = weights.traced(partial(_encode, network, sizes), TEXT)
    return functions | {"encode": lambda text: encode(text)}


def _signature(graph: Callable[..., Outputs], form: Form, general: bool) -> Signature:
    def signature(text: tf.Tensor) -> Outputs:
        outputs = graph(text, tf.constant(form == "text"), tf.constant(form == "segmented"))
        if form != "text":
            del outputs["sentence_ids"], outputs["cut_at_limit"]
        return _with_blanks(outputs) if general else outputs

    return signature


def _with_blanks(outputs: Outputs) -> Outputs:
    shaped_as = {"word": outputs["words"], "sentence": outputs["status"]}
    with tf.device("CPU"):
        return outputs | {
            each.name: tf.fill(tf.shape(shaped_as[each.level]), each.missing)
            for each in COLUMNS
            if each.missing is not None and each.name not in outputs
        }


def _parse(
    parse: Any, limit: int, text: tf.Tensor, split: tf.Tensor, segmented: tf.Tensor
) -> Outputs:
    with tf.device("CPU"):
        row_limit = tf.where(split, ROW_LIMIT, SENTENCE_LIMIT)
        text, status = screen(text, row_limit, limit, PADDING_ALLOWANCE * limit)
    results = parse(text, split, segmented)
    with tf.device("CPU"):
        batch, rows = tf.size(text), results["sentence_rows"]
        counts = tf.math.unsorted_segment_sum(results["sentence_sizes"], rows, batch)
        columns = tf.range(tf.maximum(tf.reduce_max(counts), 0))
        firsts = tf.cumsum(counts, exclusive=True)[:, None]
        cells = tf.where(columns < counts[:, None], firsts + columns + 1, 0)

        def padded(values: tf.Tensor, padding: bytes | int = -1) -> tf.Tensor:
            return tf.gather(tf.concat([tf.constant([padding], values.dtype), values], 0), cells)

        outputs = {
            each.name: padded(results[each.name], each.padding)
            if each.level == "word"
            else tf.strings.unsorted_segment_join(results[each.name], rows, batch, "\n")
            for each in COLUMNS
            if each.name in results
        }
        numbers = tf.range(tf.size(rows)) - tf.searchsorted(rows, rows)
        bounds = tf.cumsum(results["sentence_sizes"])
        sentences = tf.searchsorted(bounds, tf.range(tf.size(results["words"])), side="right")
        outputs["sentence_ids"] = padded(tf.gather(numbers, sentences))
        cuts = tf.math.unsorted_segment_sum(tf.cast(results["at_limit"], tf.int32), rows, batch)
        return outputs | {"num_words": counts, "status": status, "cut_at_limit": cuts > 0}


def _encode(network: Network, sizes: Sizes, text: tf.Tensor) -> Outputs:
    """A vector for each code point, so that a word's offsets index them. Spacing gets zeros."""
    with tf.device("CPU"):
        most_cells = _VECTOR_PADDING_ALLOWANCE * sizes.request
        text, status = screen(text, SENTENCE_LIMIT, sizes.request, most_cells)
        lengths = tf.strings.length(text, unit="UTF8_CHAR")
    places, vectors = encode_characters(
        text, lambda batch: network.features(batch).vectors, network.width, sizes.batch
    )
    # At least one column, since an empty tensor cannot be scattered into.
    shape = [tf.size(text), tf.maximum(tf.reduce_max(lengths), 1), network.width]
    vectors = tf.ensure_shape(tf.scatter_nd(places, vectors, shape), [None, None, network.width])
    return {"vectors": vectors, "num_characters": lengths, "status": status}
