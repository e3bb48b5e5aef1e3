"""Which of a model's word standards a file follows."""

from collections.abc import Mapping, Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.scores import score


def followed_standard(gold: Sequence[Sentence], parsed: Mapping[str, Sequence[Sentence]]) -> str:
    """`parsed` holds a model's parses of the gold text in each standard. The first wins a tie,
    and wins where gold gives no words."""
    return max(parsed, key=lambda standard: score(gold, parsed[standard]).get("words", 0.0))
