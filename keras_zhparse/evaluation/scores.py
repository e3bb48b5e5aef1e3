"""F1 over words, tags, arcs and brackets."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from keras_zhparse.document import Sentence, Word
from keras_zhparse.evaluation.alignment import Side, check_same_text


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """F1 percentages for the annotations that both sides have.

    `words`, `upos`, `xpos`, `uas` and `las` are CoNLL 2018's; `dep` is the Stack-Tree LSTM
    paper's; `brackets` and `brackets_no_punct` are labelled, without tags and the top node.
    """
    sides = Side(gold), Side(predicted)
    check_same_text(*sides)
    # Gold decides what is punctuation, so that a parser gains nothing by mistagging.
    content = sides[0].offsets_without_punctuation()

    def both_have(annotation: Callable[[Word], object]) -> bool:
        return all(any(annotation(placed.word) for placed in side.words) for side in sides)

    def f1(items: Callable[[Side], Iterable[Hashable]]) -> float:
        expected, found = (Counter(items(side)) for side in sides)
        total = expected.total() + found.total()
        return 100 * (2 * (expected & found).total() / total) if total else 0.0

    scores = {"words": f1(lambda side: (placed.span for placed in side.words))}
    if both_have(lambda word: word.upos):
        scores["upos"] = f1(lambda side: ((span, word.upos) for word, span, _ in side.words))
    if both_have(lambda word: word.xpos):
        scores["xpos"] = f1(lambda side: ((span, word.xpos) for word, span, _ in side.words))
    if both_have(lambda word: word.head is not None):
        scores["uas"] = f1(lambda side: ((span, head) for _, span, head in side.words))
        if both_have(lambda word: word.deprel):
            scores["las"] = f1(_labelled_arcs)
        scores["dep"] = f1(lambda side: _arcs_without_punctuation(side, content))
    if all(any(sentence.brackets for sentence in side.sentences) for side in sides):
        scores["brackets"] = f1(Side.brackets)
        scores["brackets_no_punct"] = f1(lambda side: _brackets_without_punctuation(side, content))
    return scores


def _labelled_arcs(side: Side) -> Iterator[Hashable]:
    for word, span, head in side.words:
        yield span, head, (word.deprel or "_").partition(":")[0]


def _arcs_without_punctuation(side: Side, content: Sequence[int]) -> Iterator[Hashable]:
    for _, (start, end), head in side.words:
        if content[start] < content[end]:
            yield start, end, head


def _brackets_without_punctuation(side: Side, content: Sequence[int]) -> Iterator[Hashable]:
    for label, start, end in side.brackets():
        if content[start] < content[end]:
            yield label, content[start], content[end]
