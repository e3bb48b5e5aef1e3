"""Stated limits on input, in code points, and how a SavedModel reports them."""

# Spacing is not counted. With BERT's two marker tokens this fits its 512 positions.
SENTENCE_LIMIT = 500
# For one row of a SavedModel's input, spacing included.
ROW_LIMIT = 10_000
# For all of a request's rows. `export` may set it as low as ROW_LIMIT.
REQUEST_LIMIT = 50_000
# A request's rows, padded to the longest, may come to this many times its limit.
PADDING_ALLOWANCE = 20
DICTIONARY_WORD_LIMIT = 64

# A SavedModel's status for each row.
PARSED, EMPTY, TOO_LONG, INVALID_UTF8 = range(4)
