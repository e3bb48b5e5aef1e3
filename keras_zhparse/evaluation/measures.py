"""What each measure compares: the gold items, and the predicted ones that gold can judge."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from keras_zhparse.evaluation.alignment import PlacedWord, Side, Span

ROOT: Span = (0, 0)


class Item(NamedTuple):
    """Two items match if they are equal. Offsets count non-spacing characters."""

    start: int
    end: int
    label: str = ""
    head: Span | None = None


class Comparison(NamedTuple):
    gold: Counter[Item]
    predicted: Counter[Item]

    def matched(self) -> Counter[Item]:
        return self.gold & self.predicted

    def f1(self) -> float:
        return f1(self.matched().total(), self.gold.total(), self.predicted.total())


def f1(matched: int, gold: int, predicted: int) -> float:
    return 100 * (2 * matched / (gold + predicted)) if matched else 0.0


def compare(gold: Side, predicted: Side) -> dict[str, Comparison]:
    """The measures whose annotation both sides have, by name."""
    measures = {
        name: comparison
        for name, item_of in _WORD_MEASURES.items()
        if (comparison := _compare_words(gold, predicted, item_of))
    }
    # Gold decides what is punctuation, so that a parser gains nothing by mistagging.
    content = gold.offsets_without_punctuation()
    if "uas" in measures:
        measures["dep"] = Comparison(
            *(Counter(_not_punctuation(side.elements(), content)) for side in measures["uas"])
        )
    if brackets := _compare_phrases(gold, predicted, Side.brackets):
        measures["brackets"] = brackets
        measures["brackets_no_punct"] = Comparison(
            *(Counter(_punctuation_deleted(side.elements(), content)) for side in brackets)
        )
    if entities := _compare_phrases(gold, predicted, Side.entities):
        # Gold says nothing of a label that it never uses, nor where it is unsure.
        used = {item.label for item in entities.gold}
        gaps = gold.entity_gaps()
        found = (
            item
            for item in entities.predicted.elements()
            if item.label in used and item.start not in gaps
        )
        measures["entities"] = entities._replace(predicted=Counter(found))
    return measures


def head_of(placed: PlacedWord) -> Span | None:
    return None if placed.word.head is None else placed.head_span or ROOT


def _tagged(placed: PlacedWord, tag: str | None) -> Item | None:
    return Item(*placed.span, tag) if tag else None


def _arc(placed: PlacedWord, relation: str | None) -> Item | None:
    head = head_of(placed)
    if head is None or relation is None:
        return None
    return Item(*placed.span, relation.partition(":")[0], head)


# Each gives None for a word that lacks the annotation.
_WORD_MEASURES: dict[str, Callable[[PlacedWord], Item | None]] = {
    "words": lambda placed: Item(*placed.span),
    "upos": lambda placed: _tagged(placed, placed.word.upos),
    "xpos": lambda placed: _tagged(placed, placed.word.xpos),
    "uas": lambda placed: _arc(placed, ""),
    "las": lambda placed: _arc(placed, placed.word.deprel),
}


def _compare_words(
    gold: Side, predicted: Side, item_of: Callable[[PlacedWord], Item | None]
) -> Comparison | None:
    expected = list(filter(None, map(item_of, gold.words)))
    found = [item_of(placed) for placed in predicted.words]
    if not expected or not any(found):
        return None
    # A predicted word with no answer is a wrong one.
    items = (
        item or Item(*placed.span, "_") for item, placed in zip(found, predicted.words, strict=True)
    )
    return Comparison(Counter(expected), _judged(items, [item[:2] for item in expected]))


def _compare_phrases(
    gold: Side,
    predicted: Side,
    phrases_of: Callable[[Side], dict[Span, list[tuple[int, int, str]]]],
) -> Comparison | None:
    by_sentence = phrases_of(gold), phrases_of(predicted)
    if not all(by_sentence):
        return None
    expected, found = (
        [Item(*phrase) for phrases in side.values() for phrase in phrases] for side in by_sentence
    )
    return Comparison(Counter(expected), _judged(found, by_sentence[0]))


def _judged(items: Iterable[Item], annotated: Iterable[Span]) -> Counter[Item]:
    """Those that begin where gold has the annotation."""
    known = {offset for start, end in annotated for offset in range(start, end)}
    return Counter(item for item in items if item.start in known)


def _not_punctuation(items: Iterable[Item], content: Sequence[int]) -> Iterator[Item]:
    return (item for item in items if content[item.start] < content[item.end])


def _punctuation_deleted(items: Iterable[Item], content: Sequence[int]) -> Iterator[Item]:
    for item in _not_punctuation(items, content):
        yield Item(content[item.start], content[item.end], item.label)
