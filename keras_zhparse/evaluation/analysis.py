"""Where a parser goes wrong: scores by group, confusions, wrong cuts and the worst sentences."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.alignment import Side, aligned
from keras_zhparse.evaluation.measures import ROOT, Comparison, Item, compare, f1
from keras_zhparse.tasks import TASKS

# A sentence's length in characters is at most one of these, or is over the last.
LENGTH_LIMITS = (10, 20, 40, 80)
_Key = TypeVar("_Key")


class Tally(NamedTuple):
    matched: int
    gold: int
    predicted: int

    def f1(self) -> float:
        return f1(*self)


class WrongCut(NamedTuple):
    """The shortest stretch of text whose two ends both sides cut at."""

    gold: tuple[str, ...]
    predicted: tuple[str, ...]


class BadSentence(NamedTuple):
    number: int
    f1: float
    gold: Sentence
    predicted: Sequence[Sentence]


class Analysis:
    def __init__(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
        self.gold, self.predicted = aligned(gold, predicted)
        self.measures = compare(self.gold, self.predicted)
        self._starts = [start for start, _ in self.gold.sentence_spans]

    def by_label(self, measure: str) -> dict[str, Tally]:
        """The commonest label first."""
        tallies = _tallies([self.measures[measure]], lambda item: item.label)
        return dict(sorted(tallies.items(), key=lambda pair: (-pair[1].gold, pair[0])))

    def length_bands(self) -> list[int]:
        """For each gold sentence, how many of LENGTH_LIMITS it is over."""
        spans = self.gold.sentence_spans
        return [bisect_right(LENGTH_LIMITS, end - start - 1) for start, end in spans]

    def by_length(self, measure: str) -> dict[int, Tally]:
        bands = self.length_bands()
        return _tallies([self.measures[measure]], lambda item: bands[self._sentence_of(item)])

    def confusions(self, measure: str) -> Counter[tuple[str, str]]:
        """(gold label, predicted label) of the items that are right but for their label."""
        gold, predicted = self.measures[measure]
        labels = {item._replace(label=""): item.label for item in predicted}
        pairs = ((item.label, labels.get(item._replace(label=""), item.label)) for item in gold)
        return Counter(pair for pair in pairs if pair[0] != pair[1])

    def wrong_cuts(self) -> Counter[WrongCut]:
        gold, predicted = (
            {0, *(offset for item in side for offset in item[:2])}
            for side in self.measures["words"]
        )
        judged = {offset for item in self.measures["words"].gold for offset in range(*item[:2])}

        def pieces(cuts: set[int], start: int, end: int) -> tuple[str, ...]:
            inside = (offset for offset in range(start, end + 1) if offset in cuts)
            return tuple(self.gold.characters[left:right] for left, right in pairwise(inside))

        stretches = (
            WrongCut(pieces(gold, start, end), pieces(predicted, start, end))
            for start, end in pairwise(sorted(gold & predicted))
            if judged.issuperset(range(start, end))
        )
        return Counter(cut for cut in stretches if cut.gold != cut.predicted)

    def sentence_measures(self) -> list[str]:
        """The strictest measure of each task. Together they rank the sentences."""
        return list(filter(None, (task.measure_among(self.measures) for task in TASKS.values())))

    def worst_sentences(self, count: int) -> Iterator[BadSentence]:
        measures = [self.measures[name] for name in self.sentence_measures()]
        tallies = _tallies(measures, self._sentence_of)
        wrong = [index for index, tally in tallies.items() if len(set(tally)) > 1]
        wrong.sort(key=lambda index: (tallies[index].f1(), -tallies[index].gold, index))
        for index in wrong[:count]:
            predicted = _overlapping(self.predicted, *self.gold.sentence_spans[index])
            yield BadSentence(index + 1, tallies[index].f1(), self.gold.sentences[index], predicted)

    def differences(self, measure: str, number: int) -> tuple[list[str], list[str]]:
        """In a gold sentence, counted from 1: the items missed, and the wrong ones predicted."""
        gold, predicted = self.measures[measure]
        start, end = self.gold.sentence_spans[number - 1]

        def described(items: Counter[Item], others: Counter[Item]) -> list[str]:
            here = (item for item in items if start <= item.start < end)
            return [self._describe(item) for item in here if items[item] > others[item]]

        return described(gold, predicted), described(predicted, gold)

    def _describe(self, item: Item) -> str:
        text = self.gold.characters[item.start : item.end] + f"/{item.label}" * bool(item.label)
        if item.head is None or (item.head == ROOT and item.label):
            return text
        return f"{text}←{self.gold.characters[slice(*item.head)] or 'root'}"

    def _sentence_of(self, item: Item) -> int:
        return bisect_right(self._starts, item.start) - 1


def _tallies(measures: Iterable[Comparison], key: Callable[[Item], _Key]) -> dict[_Key, Tally]:
    counts: tuple[Counter[_Key], ...] = Counter(), Counter(), Counter()
    for measure in measures:
        for count, items in zip(counts, (measure.matched(), *measure), strict=True):
            count.update(map(key, items.elements()))
    return {group: Tally(*(count[group] for count in counts)) for group in counts[1] + counts[2]}


def _overlapping(side: Side, start: int, end: int) -> list[Sentence]:
    placed = zip(side.sentences, side.sentence_spans, strict=True)
    return [sentence for sentence, (first, last) in placed if first < end and start < last]
