"""What a task and its columns declare."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from keras_zhparse.document import Sentence
from keras_zhparse.tasks.annotated import Annotated
from keras_zhparse.tasks.labels import Labels

Fields = dict[str, Any]
# Results, in the order of the texts: tensors in the graph, and lists outside it. Beside the columns
# that were asked for, each sentence has its `sentence_rows`, `sentence_sizes` and `at_limit`.
Columns = dict[str, Any]
Mark = tuple[int, int, Iterable[str | None]]  # a span of characters, and its labels


class Column(NamedTuple):
    """One of the graph's outputs, under the name that a signature gives it."""

    name: str
    padding: bytes | int  # past a row's last word
    missing: bytes | int | None = None  # where a model lacks it; with None, it is left out
    level: Literal["word", "sentence"] = "word"
    source: str | None = None  # the heads' array that it shows, unless the text gives it
    names: Callable[[Labels], Sequence[str | None]] | None = None  # of that array's numbers
    chance_of: str | None = None  # the kind of answer that it is the confidence of

    @classmethod
    def chances(cls, kind: str) -> "Column":
        """Given only under `confidence`. Training calibrates it on that kind's `outcomes`."""
        return cls(f"{kind}_confidences", -1, source=f"{kind}_confidences", chance_of=kind)


class Task:
    name: str  # in `tasks=`
    noun: str  # what it finds
    needs: tuple[str, ...] = ()  # all of them, however indirect
    columns: tuple[Column, ...]
    has_signatures = False  # of its own in an export, under its noun

    inventory: str  # the field of Labels that holds its labels
    label_kind = ""  # what messages call one
    labels_apart = False  # a file may mark some of its labels, and be silent on the rest

    measures: tuple[str, ...]  # of `evaluation.score`; the first that gold allows counts
    weight = 1.0  # of that score, in choosing the best epoch
    # How far a continued model may move if it is not taught this, as 100 less the F1 between the
    # two models. Each changed word changes a tag and about two arcs, so there is room for a few.
    drift_limit: float | None = None

    def is_offered(self, labels: Labels) -> bool:
        """Whether a model that has a head for it has also learnt it."""
        return bool(self.known(labels))

    def known(self, labels: Labels) -> set[str]:
        """The names in its inventory, where a label may be a pair or a chain of them."""
        held = getattr(labels, self.inventory)
        return {n for each in held for n in ([each] if isinstance(each, str) else each) if n}

    def tidied(self, sentences: Sequence[Sentence], taught: list[Sentence]) -> Sequence[Sentence]:
        """One part of a run's data, with what only all that is `taught` can settle."""
        return sentences

    def read(self, sentence: Sentence, bounds: list[int]) -> Fields:
        """Its fields of Annotated. `bounds` are the words' edges, with spacing left out."""
        raise NotImplementedError

    def marks(self, sentence: Annotated) -> Iterable[Mark]:
        """All that the sentence annotates for it, with or without a label."""
        raise NotImplementedError

    def collect(self, sentences: Sequence[Annotated], known: Labels, partial: bool) -> Fields:
        """Its fields of Labels, in which those that are `known` keep their numbers. `partial` says
        that the model can learn from a sentence that lacks some annotation."""
        raise NotImplementedError

    def encode(self, sentence: Annotated, labels: Labels, partial: bool) -> Fields:
        """Its arrays of Gold, as lists of integers."""
        raise NotImplementedError

    def labels_in(self, sentence: Annotated) -> set[str]:
        return {name for *_, names in self.marks(sentence) for name in names if name}

    def measure_among(self, scored: Container[str]) -> str | None:
        return next((name for name in self.measures if name in scored), None)
