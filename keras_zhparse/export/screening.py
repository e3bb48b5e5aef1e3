"""What a signature accepts: a status for each row, and a bound on the whole request."""

from contextlib import AbstractContextManager

import tensorflow as tf

from keras_zhparse.document import SPACING
from keras_zhparse.text.limits import EMPTY, INVALID_UTF8, LONG_ROW, PARSED, ROW_LIMIT, TOO_LONG

_SPACING = "[" + "".join(f"\\x{{{ord(each):x}}}" for each in SPACING) + "]"
_LONGEST_CHARACTER = 4  # bytes


def screen(
    text: tf.Tensor, row_limit: tf.Tensor | int, most_characters: int, most_cells: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """The rows, with those that cannot be parsed emptied; and each one's status, which depends on
    no other row. `row_limit` does not count spacing."""
    # The server does not hold a request to the signature's shape, and some clients send [B, 1].
    # Grappler trusts that shape, and would drop a plain reshape to [B].
    text = tf.gather(tf.reshape(text, [1, tf.shape(text)[0]], name="one_string_in_each_row"), 0)
    # Bytes that are no UTF-8 may count as no character.
    lengths = tf.maximum(
        tf.strings.length(text, unit="UTF8_CHAR"), tf.strings.length(text) // _LONGEST_CHARACTER
    )
    huge = lengths > ROW_LIMIT
    lengths = tf.cast(tf.where(huge, 1, tf.maximum(lengths, 1)), tf.int64)
    total = tf.reduce_sum(tf.where(lengths > LONG_ROW, 2 * lengths, lengths))
    with _within(
        total, most_characters, f"its characters, where a row of over {LONG_ROW} counts double"
    ):
        text = tf.where(huge, "", text)
    valid = tf.equal(tf.strings.unicode_transcode(text, "UTF-8", "UTF-8"), text)
    text = tf.where(valid, text, "")
    size = tf.strings.length(tf.strings.regex_replace(text, _SPACING, ""), unit="UTF8_CHAR")
    status = tf.where(huge | (size > row_limit), TOO_LONG, tf.where(size > 0, PARSED, EMPTY))
    status = tf.where(valid, status, INVALID_UTF8)
    parsed = tf.equal(status, PARSED)
    # Outputs are padded to the longest row.
    cells = tf.reduce_max(lengths * tf.cast(parsed, tf.int64)) * tf.size(lengths, tf.int64)
    with _within(cells, most_cells, "its rows times the length of the longest"):
        return tf.where(parsed, text, ""), status


def _within(amount: tf.Tensor, limit: int, what: str) -> AbstractContextManager[None]:
    """The ops made inside run only if the limit holds. If not, the request is INVALID_ARGUMENT."""
    message = f"The request is too large; send fewer rows at once. At most {limit} for {what}:"
    check = tf.raw_ops.Assert(condition=amount <= limit, data=[tf.constant(message), amount])
    return tf.control_dependencies([check])
