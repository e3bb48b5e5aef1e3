"""The phrase tree, as spans that each hold a chain of labels."""

from collections.abc import Iterable, Sequence

from keras_zhparse.document import Sentence
from keras_zhparse.tasks.annotated import Annotated
from keras_zhparse.tasks.labels import Labels, extended
from keras_zhparse.tasks.task import Column, Fields, Mark, Task


class Constituents(Task):
    name, noun = "con", "phrases"
    needs = ("words", "tags")
    columns = (Column("tree", b"", b"", level="sentence", source="phrases"),)
    inventory, label_kind = "phrases", "phrase"
    measures = ("brackets",)

    def is_offered(self, labels: Labels) -> bool:
        return True

    def read(self, sentence: Sentence, bounds: list[int]) -> Fields:
        """Each node that every correct binarisation has, outermost first."""
        if sentence.tree is None:
            return {}
        count = len(sentence.words)
        chains: dict[tuple[int, int], tuple[str, ...]] = {(0, count): ()}
        for label, first, stop in sentence.tree.spans():
            chains[first, stop] = (*chains.get((first, stop), ()), label)
        chains = {(at, at + 1): () for at in range(count)} | chains
        order = sorted(chains, key=lambda span: (span[0], -span[1]))
        return {"phrases": [(bounds[a], bounds[b], chains[a, b]) for a, b in order]}

    def marks(self, sentence: Annotated) -> Iterable[Mark]:
        return sentence.phrases

    def collect(self, sentences: Sequence[Annotated], known: Labels, partial: bool) -> Fields:
        chains = (chain for each in sentences for *_, chain in each.phrases)
        return {"phrases": extended(((), *known.phrases), chains)}

    def encode(self, sentence: Annotated, labels: Labels, partial: bool) -> Fields:
        return {
            "phrase_starts": [start for start, _, _ in sentence.phrases],
            "phrase_ends": [end for _, end, _ in sentence.phrases],
            "phrase_labels": [labels.phrases.index(chain) for *_, chain in sentence.phrases],
        }
