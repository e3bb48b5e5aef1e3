"""F1 over words, tags, arcs, brackets and entities."""

from collections.abc import Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.alignment import aligned
from keras_zhparse.evaluation.measures import compare


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """F1 percentages for the annotations that both sides have, wherever gold has them.

    `words`, `upos`, `xpos`, `uas` and `las` are CoNLL 2018's; `dep` is the Stack-Tree LSTM
    paper's; `brackets` and `brackets_no_punct` are labelled, without tags and the top node;
    `entities` need their exact span and label, and only the labels that gold uses count.
    """
    return {name: measure.f1() for name, measure in compare(*aligned(gold, predicted)).items()}
