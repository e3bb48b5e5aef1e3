"""Stated limits on input, in code points, and how a SavedModel reports them."""

# Spacing is not counted. With BERT's two marker tokens this fits its 512 positions.
SENTENCE_LIMIT = 500
# For one row of a SavedModel's input, spacing included.
ROW_LIMIT = 10_000
# For all of a request's rows. Decoding is cubic, so a row of over LONG_ROW counts double.
REQUEST_LIMIT, LONG_ROW = 50_000, 250
LEAST_REQUEST_LIMIT = 2 * ROW_LIMIT
# A request's rows, padded to the longest, may come to this many times its limit.
PADDING_ALLOWANCE = 20
DICTIONARY_WORD_LIMIT = 64

# A SavedModel's status for each row.
PARSED, EMPTY, TOO_LONG, INVALID_UTF8 = range(4)
