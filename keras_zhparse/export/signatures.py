"""What each signature computes. Outputs are dense, batch first, and no content is an error."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import tensorflow as tf

from keras_zhparse.document import SPACING
from keras_zhparse.export.weights import Weights
from keras_zhparse.models.inference import encode_characters, parse_function
from keras_zhparse.models.network import Network
from keras_zhparse.models.request import Request
from keras_zhparse.parsing.base import Form
from keras_zhparse.parsing.signature_names import FAMILIES
from keras_zhparse.results.columns import WORD_COLUMNS
from keras_zhparse.text.dictionary import UserDictionary
from keras_zhparse.text.limits import (
    EMPTY,
    INVALID_UTF8,
    PARSED,
    ROW_LIMIT,
    SENTENCE_LIMIT,
    TOO_LONG,
)

Outputs = dict[str, tf.Tensor]
Signature = Callable[[tf.Tensor], Outputs]
TEXT = tf.TensorSpec([None], tf.string, name="text")
_FLAG = tf.TensorSpec([], tf.bool)
# Outputs are padded to the longest row, so a huge batch lowers the limit on a row's length.
_MOST_WORD_CELLS = 5_000_000
_MOST_VECTOR_CELLS = 200_000_000
_SPACING = "[" + "".join(f"\\x{{{ord(each):x}}}" for each in SPACING) + "]"


def signatures(
    network: Network, request: Request, dictionary: UserDictionary | None, weights: Weights
) -> dict[str, Signature]:
    """`request` has every task that the model offers."""

    @cache
    def graph(tasks: tuple[str, ...]) -> Callable[..., Outputs]:
        parse = parse_function(network, request._replace(tasks=tasks), dictionary, spelled=True)
        return weights.traced(partial(_parse, parse), TEXT, _FLAG, _FLAG)

    functions = {}
    for family in FAMILIES:
        tasks = tuple(task for task in request.tasks if task in family.tasks)
        if family.general or len(tasks) == len(family.tasks):
            for form, name in family.names.items():
                functions[name] = _signature(graph(tasks), form, family.general)
    encode = weights.traced(partial(_encode, network), TEXT)
    return functions | {"encode": lambda text: encode(text)}


def _signature(graph: Callable[..., Outputs], form: Form, general: bool) -> Signature:
    def signature(text: tf.Tensor) -> Outputs:
        outputs = graph(text, tf.constant(form == "text"), tf.constant(form == "segmented"))
        if form != "text":
            del outputs["sentence_ids"]
        return _with_blanks(outputs) if general else outputs

    return signature


def _with_blanks(outputs: Outputs) -> Outputs:
    like = dict.fromkeys(["upos", "xpos", "deprels"], ("words", ""))
    blanks = like | {"heads": ("words", -1), "tree": ("status", "")}
    with tf.device("CPU"):
        return outputs | {
            name: tf.fill(tf.shape(outputs[shaped_as]), blank)
            for name, (shaped_as, blank) in blanks.items()
            if name not in outputs
        }


def _screen(text: tf.Tensor, limit: tf.Tensor, most_cells: int) -> tuple[tf.Tensor, tf.Tensor]:
    """The rows, with those that cannot be parsed emptied; and each one's status."""
    # The server does not hold a request to the signature's shape, and some clients send [B, 1].
    # Grappler trusts that shape, and would drop a plain reshape to [B].
    text = tf.gather(tf.reshape(text, [1, tf.shape(text)[0]], name="one_string_in_each_row"), 0)
    huge = tf.strings.length(text) > 4 * ROW_LIMIT
    text = tf.where(huge, "", text)
    valid = tf.equal(tf.strings.unicode_transcode(text, "UTF-8", "UTF-8"), text)
    text = tf.where(valid, text, "")
    size = tf.strings.length(tf.strings.regex_replace(text, _SPACING, ""), unit="UTF8_CHAR")
    row_limit = tf.minimum(most_cells // tf.maximum(tf.size(text), 1), ROW_LIMIT)
    too_long = huge | (size > limit) | (tf.strings.length(text, unit="UTF8_CHAR") > row_limit)
    status = tf.where(too_long, TOO_LONG, tf.where(size > 0, PARSED, EMPTY))
    status = tf.where(valid, status, INVALID_UTF8)
    return tf.where(tf.equal(status, PARSED), text, ""), status


def _parse(parse: Any, text: tf.Tensor, split: tf.Tensor, segmented: tf.Tensor) -> Outputs:
    with tf.device("CPU"):
        text, status = _screen(text, tf.where(split, ROW_LIMIT, SENTENCE_LIMIT), _MOST_WORD_CELLS)
    results = parse(text, split, segmented)
    with tf.device("CPU"):
        batch, rows = tf.size(text), results.sentence_rows
        counts = tf.math.unsorted_segment_sum(results.sentence_sizes, rows, batch)
        columns = tf.range(tf.maximum(tf.reduce_max(counts), 0))
        firsts = tf.cumsum(counts, exclusive=True)[:, None]
        cells = tf.where(columns < counts[:, None], firsts + columns + 1, 0)

        def padded(values: tf.Tensor) -> tf.Tensor:
            padding = tf.constant(["" if values.dtype == tf.string else -1], values.dtype)
            return tf.gather(tf.concat([padding, values], 0), cells)

        given = {name: getattr(results, name) for name in WORD_COLUMNS}
        outputs = {name: padded(values) for name, values in given.items() if values is not None}
        if results.trees is not None:
            outputs["tree"] = tf.strings.unsorted_segment_join(results.trees, rows, batch, "\n")
        numbers = tf.range(tf.size(rows)) - tf.searchsorted(rows, rows)
        bounds = tf.cumsum(results.sentence_sizes)
        sentences = tf.searchsorted(bounds, tf.range(tf.size(results.words)), side="right")
        outputs["sentence_ids"] = padded(tf.gather(numbers, sentences))
        return outputs | {"num_words": counts, "status": status}


def _encode(network: Network, text: tf.Tensor) -> Outputs:
    """A vector for each code point, so that a word's offsets index them. Spacing gets zeros."""
    with tf.device("CPU"):
        text, status = _screen(text, SENTENCE_LIMIT, _MOST_VECTOR_CELLS // network.width)
        lengths = tf.strings.length(text, unit="UTF8_CHAR")
    places, vectors = encode_characters(
        text, lambda batch: network.features(batch).vectors, network.width
    )
    # At least one column, since an empty tensor cannot be scattered into.
    shape = [tf.size(text), tf.maximum(tf.reduce_max(lengths), 1), network.width]
    vectors = tf.ensure_shape(tf.scatter_nd(places, vectors, shape), [None, None, network.width])
    return {"vectors": vectors, "num_characters": lengths, "status": status}
