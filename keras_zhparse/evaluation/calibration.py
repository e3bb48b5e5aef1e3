"""How far a parser's confidences lie from the share of its answers that are right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from keras_zhparse.document import Confidence, Sentence
from keras_zhparse.evaluation.alignment import PlacedWord, Side, aligned
from keras_zhparse.evaluation.measures import Item, compare, head_of

_BINS = 10
Outcome = tuple[float, bool]  # a chance, and whether it came true


def calibration_errors(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """Expected calibration error over ten equal bins, from 0 to 1, for each kind of confidence."""
    return {f"calibration_{kind}": _error(own) for kind, own in outcomes(gold, predicted).items()}


def outcomes(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, list[Outcome]]:
    """By kind, each confidence whose answer gold can judge."""
    gold_side, predicted_side = aligned(gold, predicted)
    gold_at = {offset: each for each in gold_side.words for offset in range(*each.span)}
    confidences = (
        confidence
        for sentence in predicted
        if sentence.segmented
        for confidence in sentence.confidences or [None] * len(sentence.words)
    )
    found: dict[str, list[Outcome]] = {kind: [] for kind in Confidence._fields}
    for placed, confidence in zip(predicted_side.words, confidences, strict=True):
        if confidence and (expected := gold_at.get(placed.span[0])):
            for kind, is_right in _verdicts(expected, placed):
                if (chance := getattr(confidence, kind)) is not None:
                    found[kind].append((chance, is_right))
    found["entity"] = list(_entity_outcomes(gold_side, predicted_side))
    return {kind: own for kind, own in found.items() if own}


def _entity_outcomes(gold: Side, predicted: Side) -> Iterator[Outcome]:
    """Of those that count in the score."""
    if measure := compare(gold, predicted).get("entities"):
        placed = predicted.entities()
        for sentence, span in zip(predicted.sentences, predicted.sentence_spans, strict=True):
            for at, chance in enumerate(sentence.entity_confidences or ()):
                if (item := Item(*placed[span][at])) in measure.predicted:
                    yield chance, item in measure.gold


def _verdicts(gold: PlacedWord, predicted: PlacedWord) -> Iterator[tuple[str, bool]]:
    """A tag's and a head's confidence assume that the word is right."""
    yield "word", gold.span == predicted.span
    if gold.span != predicted.span:
        return
    tags = (gold.word.upos, predicted.word.upos), (gold.word.xpos, predicted.word.xpos)
    if agreements := [expected == found for expected, found in tags if expected and found]:
        yield "tag", all(agreements)
    if gold.word.head is not None:
        yield "head", head_of(gold) == head_of(predicted)


def _error(judged: Sequence[Outcome]) -> float:
    excess: dict[int, float] = defaultdict(float)
    for chance, is_right in judged:
        excess[min(int(chance * _BINS), _BINS - 1)] += chance - is_right
    return sum(map(abs, excess.values())) / len(judged)
