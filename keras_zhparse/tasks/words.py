"""Words, in one standard or two."""

from collections.abc import Iterable, Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.tasks.annotated import UNLABELLED, Annotated
from keras_zhparse.tasks.labels import STANDARDS, Labels
from keras_zhparse.tasks.task import Column, Fields, Mark, Task


class Words(Task):
    name = noun = "words"
    columns = (
        Column("words", b""),
        Column("starts", -1),
        Column("ends", -1),
        Column.chances("word"),
    )
    has_signatures = True
    inventory = "standards"
    measures, drift_limit = ("words",), 4.0

    def read(self, sentence: Sentence, bounds: list[int]) -> Fields:
        ends = bounds[1:] if sentence.segmented else []
        # The other lists over words are blank, unless their tasks are read too.
        blanks = {"tags": (None, None), "heads": UNLABELLED, "relations": None}
        return {"ends": ends} | {name: [blank] * len(ends) for name, blank in blanks.items()}

    def marks(self, sentence: Annotated) -> Iterable[Mark]:
        return ((start, end, ()) for start, end in sentence.spans())

    def collect(self, sentences: Sequence[Annotated], known: Labels, partial: bool) -> Fields:
        seen = {*known.standards, *(STANDARDS[each.common] for each in sentences if each.ends)}
        return {"standards": tuple(name for name in STANDARDS if name in seen)}

    def encode(self, sentence: Annotated, labels: Labels, partial: bool) -> Fields:
        """`cuts` [n, standard] is 1 if a word ends with the character, and 0 if none does."""
        size = len(sentence.text)
        cuts = [[UNLABELLED] * size for _ in STANDARDS]
        if ends := set(sentence.ends):
            cuts[sentence.common] = [int(at + 1 in ends) for at in range(size)]
        else:  # an entity's edges are still those of words, in any standard
            edges = {edge for *span, label in sentence.entities or () if label for edge in span}
            cuts = [[1 if at in edges else UNLABELLED for at in range(1, size)] + [1]] * len(cuts)
        return {"ends": sentence.ends, "cuts": list(zip(*cuts, strict=True))}
