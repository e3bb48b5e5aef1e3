"""The dependency tree: each word's head, and their relation."""

from collections.abc import Iterable, Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.tasks.annotated import UNLABELLED, Annotated
from keras_zhparse.tasks.labels import ROOT_RELATION, Labels, extended
from keras_zhparse.tasks.task import Column, Fields, Mark, Task


def _relation_names(labels: Labels) -> Sequence[str | None]:
    """The root's relation is UNLABELLED, which counts from the end."""
    return [*labels.relations, ROOT_RELATION] if labels.relations else [None]


class Dependencies(Task):
    name, noun = "dep", "arcs"
    needs = ("words", "tags")
    columns = (
        Column("heads", -1, -1, source="heads"),
        Column("deprels", b"", b"", source="relations", names=_relation_names),
        Column.chances("head"),
    )
    inventory, label_kind = "relations", "relation"
    measures, weight, drift_limit = ("las", "uas"), 2.0, 15.0

    def is_offered(self, labels: Labels) -> bool:
        return labels.arcs

    def read(self, sentence: Sentence, bounds: list[int]) -> Fields:
        words = sentence.words if sentence.segmented else ()
        return {
            "heads": [UNLABELLED if word.head is None else word.head for word in words],
            "relations": [word.deprel if word.head else None for word in words],
        }

    def marks(self, sentence: Annotated) -> Iterable[Mark]:
        arcs = zip(sentence.spans(), sentence.heads, sentence.relations, strict=True)
        return ((*span, [relation]) for span, head, relation in arcs if head >= 0)

    def collect(self, sentences: Sequence[Annotated], known: Labels, partial: bool) -> Fields:
        relations = (name for each in sentences for name in each.relations if name)
        arcs = known.arcs or any(head >= 0 for each in sentences for head in each.heads)
        return {"relations": extended(known.relations, relations), "arcs": arcs}

    def encode(self, sentence: Annotated, labels: Labels, partial: bool) -> Fields:
        numbers = [labels.relations.index(r) if r else UNLABELLED for r in sentence.relations]
        return {"heads": sentence.heads, "relations": numbers}
