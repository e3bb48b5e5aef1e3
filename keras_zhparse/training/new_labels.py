"""Whether a continued model has learnt each label that was new to it."""

from collections.abc import Mapping, Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.measures import f1
from keras_zhparse.tasks import TASKS, WORDS, annotated
from keras_zhparse.tasks.lesson import Label

_LEARNT = 50.0


def has_label(sentence: Sentence, label: Label) -> bool:
    return bool(_places([sentence], label)[0])


def label_scores(
    gold: Sequence[Sentence], found: Sequence[Sentence], labels: Sequence[Label]
) -> dict[str, float]:
    """F1 by the label's kind and name, for those that gold has."""
    scores = {}
    for label in labels:
        expected, judged = _places(gold, label)
        given = {span for span in _places(found, label)[0] if span[0] in judged}
        if expected:
            name = f"{TASKS[label[0]].label_kind} {label[1]}"
            scores[name] = f1(len(expected & given), len(expected), len(given))
    return scores


def advice(scores: Mapping[str, float]) -> str | None:
    missed = [f"the {label} ({score:.0f} F1)" for label, score in scores.items() if score < _LEARNT]
    if not missed:
        return None
    return (
        f"the model did not learn {', '.join(missed)}. Give more sentences that have it, in "
        "varied wording; mark it the same way wherever it occurs; or raise --epochs."
    )


def _places(sentences: Sequence[Sentence], label: Label) -> tuple[set[tuple[int, int]], set[int]]:
    """The spans that have the label, and the offsets at which the sentences could have given it."""
    task, name = TASKS[label[0]], label[1]
    spans, judged, offset = set(), set[int](), 0
    for each in (annotated(sentence, [WORDS, task]) for sentence in sentences):
        if not task.labels_apart or each.speaks_for(name):
            for start, end, names in task.marks(each):
                judged.update(range(offset + start, offset + end))
                if name in names:
                    spans.add((offset + start, offset + end))
        offset += len(each.text)
    return spans, judged
