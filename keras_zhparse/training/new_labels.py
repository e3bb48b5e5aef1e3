"""Whether a continued model has learnt each label that was new to it."""

from collections.abc import Mapping, Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.alignment import Side, aligned
from keras_zhparse.evaluation.measures import f1
from keras_zhparse.training.lesson import ENTITY, PHRASE, RELATION, TAG, Label

_LEARNT = 50.0


def has_label(sentence: Sentence, label: Label) -> bool:
    return bool(_places(Side([sentence]), label)[0])


def label_scores(
    gold: Sequence[Sentence], found: Sequence[Sentence], labels: Sequence[Label]
) -> dict[str, float]:
    """F1 by the label's kind and name, for those that gold has."""
    scores, (gold_side, found_side) = {}, aligned(gold, found)
    for label in labels:
        expected, annotated = _places(gold_side, label)
        given = {span for span in _places(found_side, label)[0] if span[0] in annotated}
        if expected:
            scores[" ".join(label)] = f1(len(expected & given), len(expected), len(given))
    return scores


def advice(scores: Mapping[str, float]) -> str | None:
    missed = [f"the {label} ({score:.0f} F1)" for label, score in scores.items() if score < _LEARNT]
    if not missed:
        return None
    return (
        f"the model did not learn {', '.join(missed)}. Give more sentences that have it, in "
        "varied wording; mark it the same way wherever it occurs; or raise --epochs."
    )


def _places(side: Side, label: Label) -> tuple[set[tuple[int, int]], set[int]]:
    """The spans that have the label, and the offsets at which the side could have given it."""
    kind, name = label
    if kind in (ENTITY, PHRASE):
        by_sentence = side.entities() if kind == ENTITY else side.brackets()
        if kind == ENTITY:
            for sentence, span in zip(side.sentences, side.sentence_spans, strict=True):
                if sentence.entity_labels is not None and name not in sentence.entity_labels:
                    by_sentence.pop(span, None)
        spans = {item[:2] for items in by_sentence.values() for item in items if item[2] == name}
        return spans, {at for span in by_sentence for at in range(*span)}
    assert kind in (TAG, RELATION)
    values = {
        span: (word.upos, word.xpos) if kind == TAG else (word.deprel,)
        for word, span, _ in side.words
    }
    annotated = {at for span, own in values.items() if any(own) for at in range(*span)}
    return {span for span, own in values.items() if name in own}, annotated
