"""Named entities, each a run of whole words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.results.sentence import phrase_over
from keras_zhparse.tasks.annotated import UNLABELLED, UNSURE, Annotated
from keras_zhparse.tasks.labels import Labels
from keras_zhparse.tasks.task import Column, Fields, Mark, Task


class Entities(Task):
    name, noun = "ner", "entities"
    needs = ("words",)
    columns = (
        Column("entities", b"", source="entities", names=lambda labels: labels.entity_tags),
        Column.chances("entity"),
    )
    has_signatures = True
    inventory, label_kind, labels_apart = "entities", "entity label", True
    # Entities are few, and at full weight their score would pick the epoch by its noise.
    measures, weight, drift_limit = ("entities",), 0.25, 20.0

    def tidied(self, sentences: Sequence[Sentence], taught: list[Sentence]) -> Sequence[Sentence]:
        """A file whose tags are all O uses no label. It denies those that the other files use."""
        used = frozenset().union(*(each.entity_labels or () for each in taught))
        return _joined(
            [
                replace(each, entity_labels=used)
                if each.entities == () and each.entity_labels == frozenset()
                else each
                for each in sentences
            ]
        )

    def read(self, sentence: Sentence, bounds: list[int]) -> Fields:
        if sentence.entities is None:
            return {}
        entities = [
            (bounds[each.words[0].id - 1], bounds[each.words[-1].id], each.label)
            for each in sentence.entities
        ]
        for gap in sentence.entity_gaps:
            start, end = (len(without_spacing(sentence.text[: at - sentence.start])) for at in gap)
            entities.insert(0, (start, end, UNSURE))
        return {"entities": entities, "marked": sentence.entity_labels}

    def marks(self, sentence: Annotated) -> Iterable[Mark]:
        if sentence.entities is not None:
            yield 0, len(sentence.text), ()
            yield from ((start, end, [label]) for start, end, label in sentence.entities)

    def collect(self, sentences: Sequence[Annotated], known: Labels, partial: bool) -> Fields:
        seen = sorted(set().union(*map(self.labels_in, sentences)))
        return {"entities": tuple(dict.fromkeys([*known.entities, *seen]))}

    def encode(self, sentence: Annotated, labels: Labels, partial: bool) -> Fields:
        """A tag for each character, and for each label whether the sentence is `silent` on it."""
        tags = [UNLABELLED if sentence.entities is None else 0] * len(sentence.text)
        for start, end, label in sentence.entities or ():
            if label == UNSURE:
                tags[start:end] = [UNLABELLED] * (end - start)
            else:
                first = labels.entity_tags.index(f"B-{label}")
                tags[start:end] = [first, *[first + 1] * (end - start - 1)]
        return {"entities": tags, "silent": [not sentence.speaks_for(x) for x in labels.entities]}


def _joined(sentences: Sequence[Sentence]) -> list[Sentence]:
    """An entity file often annotates a treebank's own sentences. Each is then learnt once."""

    def key(sentence: Sentence) -> tuple[str, ...]:
        return tuple(word.text for word in sentence.words)

    def only_entities(sentence: Sentence) -> bool:
        bare = not any(word.upos or word.xpos or word.head for word in sentence.words)
        return bare and sentence.entities is not None and not sentence.entity_gaps

    def joined(sentence: Sentence) -> Sentence:
        marked = given[key(sentence)]
        entities = tuple(
            phrase_over(sentence, each.label, [sentence.words[word.id - 1] for word in each.words])
            for each in marked.entities or ()
        )
        return replace(sentence, entities=entities, entity_labels=marked.entity_labels)

    given = {key(each): each for each in sentences if only_entities(each)}
    shared = given.keys() & {key(each) for each in sentences if each.entities is None}
    return [
        joined(each) if each.entities is None and key(each) in shared else each
        for each in sentences
        if not (only_entities(each) and key(each) in shared)
    ]
