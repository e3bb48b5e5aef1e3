"""How far a model has moved from the one that it continues, on sentences that no run learns."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.alignment import aligned
from keras_zhparse.evaluation.measures import Comparison, compare
from keras_zhparse.training.lesson import ARCS, ENTITIES, PHRASES, TAGS, WORDS, Lesson

# Percentages, as 100 less the F1 between the two models. Each changed word changes a tag and
# about two arcs, so there is room for a few.
_LIMITS = {WORDS: 4.0, TAGS: 10.0, ARCS: 15.0, ENTITIES: 20.0}
_FEWEST_CHANGES = 12  # so few may be chance, in a kind that the sentences hardly have
_MEASURES = {WORDS: ["words"], TAGS: ["upos", "xpos"], ARCS: ["las", "uas"], ENTITIES: ["entities"]}


class Drift(NamedTuple):
    changes: dict[str, float]
    too_far: list[str]  # of the kinds that were not taught

    def __str__(self) -> str:
        return ", ".join(f"{kind} {change:.1f}%" for kind, change in self.changes.items())


def drift(before: Sequence[Sentence], after: Sequence[Sentence], lesson: Lesson) -> Drift:
    comparisons = compare(*aligned(before, after))
    taught = {*lesson.kinds, *([ARCS] if PHRASES in lesson.kinds else [])}
    changes, too_far = {}, []
    for kind, names in _MEASURES.items():
        if not (found := [comparisons[name] for name in names if name in comparisons]):
            continue
        changes[kind] = _change(found[0])[0]
        untaught = found[0]
        if kind == ENTITIES:
            sides = (
                (item for item in side.elements() if item.label not in lesson.entity_labels)
                for side in untaught
            )
            untaught = Comparison(*map(Counter, sides))
        share, count = _change(untaught)
        if kind not in taught and share > _LIMITS[kind] and count >= _FEWEST_CHANGES:
            too_far.append(kind)
    return Drift(changes, too_far)


def _change(comparison: Comparison) -> tuple[float, int]:
    total = comparison.gold.total() + comparison.predicted.total()
    count = total - 2 * comparison.matched().total()
    return 100 * count / max(total, 1), count
