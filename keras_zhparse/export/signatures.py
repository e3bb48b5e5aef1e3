"""The five signatures. Every output is dense with the batch first, and no content is an error."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from keras_zhparse.document import SPACING
from keras_zhparse.models.inference import encode_characters, parse_function
from keras_zhparse.models.network import Network
from keras_zhparse.models.request import CONSTITUENTS, TAGS, Request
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
# Outputs are padded to the longest row, so a huge batch lowers the limit on a row's length.
_MOST_WORD_CELLS = 5_000_000
_MOST_VECTOR_CELLS = 200_000_000
_SPACING = "[" + "".join(f"\\x{{{ord(each):x}}}" for each in SPACING) + "]"


def signatures(
    network: Network, dictionary: UserDictionary | None
) -> dict[str, Callable[[tf.Tensor], Outputs]]:
    everything = first_head = parse_function(network, Request(network.tasks), dictionary, True)
    if CONSTITUENTS in network.tasks:
        tasks = [task for task in network.tasks if task != CONSTITUENTS]
        first_head = parse_function(network, Request((TAGS, *tasks)), dictionary, True)
    return {
        "serving_default": lambda text: _parse(everything, text),
        "document": lambda text: _parse(everything, text, split=True),
        "segmented": lambda text: _parse(everything, text, segmented=True),
        "dependencies": lambda text: _parse(first_head, text),
        "encode": lambda text: _encode(network, text),
    }


def _screen(text: tf.Tensor, limit: int, most_cells: int) -> tuple[tf.Tensor, tf.Tensor]:
    """The rows, with those that cannot be parsed emptied; and each one's status."""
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


def _parse(parse: Any, text: tf.Tensor, split: bool = False, segmented: bool = False) -> Outputs:
    with tf.device("CPU"):
        text, status = _screen(text, ROW_LIMIT if split else SENTENCE_LIMIT, _MOST_WORD_CELLS)
    results = parse(text, split, segmented)
    with tf.device("CPU"):
        blank = tf.fill(tf.shape(results.starts), "")
        lacking = dict.fromkeys(["upos", "xpos", "deprels"], blank)
        lacking["heads"] = tf.fill(tf.shape(blank), -1)
        lacking["trees"] = tf.fill(tf.shape(results.sentence_rows), "")
        results = results._replace(
            **{name: empty for name, empty in lacking.items() if getattr(results, name) is None}
        )
        batch, rows = tf.size(text), results.sentence_rows
        counts = tf.math.unsorted_segment_sum(results.sentence_sizes, rows, batch)
        columns = tf.range(tf.maximum(tf.reduce_max(counts), 0))
        firsts = tf.cumsum(counts, exclusive=True)[:, None]
        cells = tf.where(columns < counts[:, None], firsts + columns + 1, 0)

        def padded(values: tf.Tensor) -> tf.Tensor:
            padding = [""] if values.dtype == tf.string else [-1]
            return tf.gather(tf.concat([padding, values], 0), cells)

        names = ("words", "starts", "ends", "upos", "xpos", "heads", "deprels")
        outputs = {name: padded(getattr(results, name)) for name in names}
        with_tree = tf.where(tf.not_equal(results.trees, ""), rows, batch)
        trees = tf.strings.unsorted_segment_join(results.trees, with_tree, batch + 1, "\n")[:-1]
        if split:
            numbers = tf.range(tf.size(rows)) - tf.searchsorted(rows, rows)
            bounds = tf.cumsum(results.sentence_sizes)
            sentences = tf.searchsorted(bounds, tf.range(tf.size(results.words)), side="right")
            outputs["sentence_ids"] = padded(tf.gather(numbers, sentences))
        return outputs | {"num_words": counts, "tree": trees, "status": status}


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
