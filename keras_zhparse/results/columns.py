"""Results as flat columns: tensors in the graph, and lists outside it."""

from typing import Generic, NamedTuple, TypeVar

Column = TypeVar("Column")


class Columns(NamedTuple, Generic[Column]):
    """In the order of the texts. What was not asked for is None; an unknown string is empty."""

    # One entry for each sentence.
    sentence_rows: Column
    sentence_sizes: Column  # in words
    at_limit: Column | None
    trees: Column | None
    # One entry for each word.
    starts: Column
    ends: Column
    words: Column | None = None
    upos: Column | None = None
    xpos: Column | None = None
    heads: Column | None = None
    deprels: Column | None = None
    entities: Column | None = None  # IOB2 tags
    word_confidences: Column | None = None
    tag_confidences: Column | None = None
    head_confidences: Column | None = None


WORD_COLUMNS = Columns._fields[Columns._fields.index("starts") :]
