"""Parts of speech. A word's UPOS and XPOS are predicted as one pair."""

from collections.abc import Iterable, Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.tasks.annotated import UNLABELLED, Annotated, Tag
from keras_zhparse.tasks.labels import Labels, extended
from keras_zhparse.tasks.task import Column, Fields, Mark, Task

_SAME_SCHEME_SHARE = 0.9


class Tags(Task):
    name = noun = inventory = "tags"
    needs = ("words",)
    columns = (
        Column("upos", b"", b"", source="tags", names=lambda labels: [t[0] for t in labels.tags]),
        Column("xpos", b"", b"", source="tags", names=lambda labels: [t[1] for t in labels.tags]),
        Column.chances("tag"),
    )
    has_signatures = True
    label_kind = "tag"
    measures, drift_limit = ("upos", "xpos"), 10.0

    def read(self, sentence: Sentence, bounds: list[int]) -> Fields:
        return {"tags": [(word.upos, word.xpos) for word in sentence.words if sentence.segmented]}

    def marks(self, sentence: Annotated) -> Iterable[Mark]:
        tagged = zip(sentence.spans(), sentence.tags, strict=True)
        return ((*span, tag) for span, tag in tagged if any(tag))

    def collect(self, sentences: Sequence[Annotated], known: Labels, partial: bool) -> Fields:
        tags = [tag for each in sentences for tag in each.tags]
        if partial:
            tags = _needing_pairs([tag for tag in tags if any(tag)], known.tags)
        return {"tags": extended(known.tags, tags) or ((None, None),)}

    def encode(self, sentence: Annotated, labels: Labels, partial: bool) -> Fields:
        """A number past the pairs stands for half of one: its place in Labels.tag_names."""

        def number(tag: Tag) -> int:
            if partial and not any(tag):
                return UNLABELLED
            if tag in labels.tags:
                return labels.tags.index(tag)
            return len(labels.tags) + labels.tag_names.index(tag[0] or tag[1] or "")

        return {"tags": list(map(number, sentence.tags))}


def _needing_pairs(tags: list[Tag], known: Sequence[Tag]) -> list[Tag]:
    """A lone UPOS or XPOS needs no pair of its own where whole pairs of its scheme hold it."""
    pairs = {name: pair for pair in (*tags, *known) if all(pair) for name in pair}
    held = [(tag[0] or tag[1]) in pairs for tag in tags if not all(tag)]
    if not any(map(all, known)) and sum(held) < _SAME_SCHEME_SHARE * len(held):
        return tags
    return [tag if all(tag) else pairs.get(tag[0] or tag[1], tag) for tag in tags]
