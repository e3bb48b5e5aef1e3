"""What a user's data teaches the model that it continues."""

from collections.abc import Sequence
from dataclasses import dataclass

from keras_zhparse.models.labels import Labels
from keras_zhparse.training.annotation import Annotated

WORDS, TAGS, ARCS, PHRASES, ENTITIES = "words", "tags", "arcs", "phrases", "entities"
RELATION, TAG, PHRASE, ENTITY = "relation", "tag", "phrase", "entity label"
# With fewer sentences, and no tags or trees, moving the shared layers costs more than it gains.
_MANY_SENTENCES = 300

Label = tuple[str, str]  # its kind and its name


@dataclass(frozen=True)
class Lesson:
    kinds: frozenset[str]  # of WORDS, TAGS, ARCS and PHRASES
    entity_labels: frozenset[str]
    new_labels: tuple[Label, ...]
    sentences: int

    @classmethod
    def of(cls, sentences: Sequence[Annotated], known: Labels) -> "Lesson":
        given = {
            WORDS: any(each.ends for each in sentences),
            TAGS: any(any(tag) for each in sentences for tag in each.tags),
            ARCS: any(head >= 0 for each in sentences for head in each.heads)
            or any(any(each.relations) for each in sentences),
            PHRASES: any(each.phrases for each in sentences),
        }
        labels = set().union(*map(labels_in, sentences))
        old = {
            *((TAG, name) for name in known.tag_names),
            *((RELATION, name) for name in known.relations),
            *((PHRASE, name) for chain in known.phrases for name in chain),
            *((ENTITY, name) for name in known.entities),
        }
        return cls(
            frozenset(kind for kind, is_given in given.items() if is_given),
            frozenset(name for kind, name in labels if kind == ENTITY),
            tuple(sorted(labels - old)),
            len(sentences),
        )

    @property
    def new_entity_labels(self) -> list[str]:
        return [name for kind, name in self.new_labels if kind == ENTITY]

    @property
    def moves_shared_layers(self) -> bool:
        return bool(self.kinds - {WORDS}) or self.sentences >= _MANY_SENTENCES


def labels_in(sentence: Annotated) -> set[Label]:
    return {
        *((TAG, name) for tag in sentence.tags for name in tag if name),
        *((RELATION, name) for name in sentence.relations if name),
        *((PHRASE, name) for *_, chain in sentence.phrases for name in chain),
        *((ENTITY, name) for *_, name in sentence.entities or () if name),
    }
