"""What a continued run does for entities."""

import dataclasses
import string
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from keras_zhparse.models.config import Config
from keras_zhparse.tasks import ENTITIES
from keras_zhparse.tasks.annotated import UNSURE, Annotated, Forms
from keras_zhparse.tasks.labels import COMMON
from keras_zhparse.tasks.lesson import Lesson
from keras_zhparse.text.limits import SENTENCE_LIMIT

_MOST_PER_SENTENCE, _ENOUGH = 25, 1200
# How often a name is another of the user's, two of them spliced, or one with characters changed.
_KINDS = (0.4, 0.25, 0.35)
_CHANGED_SHARE = 0.5
_DECOYS = 0.7  # for each copy
_HOSTED, _HOSTED_KINDS = 0.1, (0.6, 0.4, 0.0)  # likewise; there, only its look tells a name
_LATIN_SHARE, _CONSONANTS, _VOWELS = 0.4, "bcdfghjklmnprstvw", [*"aeiou", "an", "er", "is", "on"]
_ALPHABETS = (string.digits, string.ascii_lowercase)


def with_added_tagger(config: Config, lesson: Lesson) -> Config:
    if not (config.graph and (new := lesson.new_to(ENTITIES))):
        return config
    graph = dataclasses.replace(
        config.graph, added_entities=(*config.graph.added_entities, len(new))
    )
    return dataclasses.replace(config, graph=graph)


def names_in(sentence: Annotated, lesson: Lesson, new: bool) -> list[str]:
    """The text of each entity whose label is `new` to the model, or else known to it."""
    return [
        sentence.text[start:end]
        for start, end, label in sentence.entities or ()
        if label and (label in lesson.new_to(ENTITIES)) == new
    ]


def denying_new_labels(forms: Forms) -> Forms:
    """A replayed sentence does so even if the first model looked for no entities."""
    return tuple(each._replace(entities=each.entities or []) for each in forms)


def in_standards(forms: Forms, standards: Sequence[str]) -> Forms:
    """The entities of a sentence with no words lie over the model's own, in each standard."""
    if forms[0].ends:
        return forms
    return tuple(forms[0]._replace(common=name == COMMON) for name in standards)


def with_other_names(
    sentences: Sequence[Annotated],
    lesson: Lesson,
    plain: Sequence[Annotated],
    random: np.random.Generator,
) -> list[Annotated]:
    """Copies of `sentences` that mark only the new labels. `plain` sentences have none of those.

    Left with sixty sentences, a model learns their names by heart. With names that it cannot have
    met in those places, it has to learn what such a name looks like and where one stands.
    """
    labels = lesson.new_to(ENTITIES)
    names: dict[str, list[str]] = defaultdict(list)
    for each in sentences:
        for start, end, label in each.entities or ():
            if label in labels:
                names[label].append(each.text[start:end])
    frames = [each for each in sentences if any(map(each.speaks_for, labels))]
    characters = sorted({c for each in (*plain, *frames) for c in each.text if _is_chinese(c)})

    def pick(choices: Sequence[str]) -> str:
        return choices[int(random.integers(len(choices)))]

    def changed(character: str) -> str:
        for alphabet in _ALPHABETS:
            if character in alphabet:
                return pick(alphabet)
        if _is_chinese(character) and random.random() < _CHANGED_SHARE:
            return pick(characters)
        return character

    def invented(label: str, kinds: Sequence[float]) -> str:
        name, kind = pick(names[label]), random.choice(len(_KINDS), p=kinds)
        if kind == 1:
            other = pick(names[label])
            return name[: (len(name) + random.integers(1, 3)) // 2] + other[len(other) // 2 :]
        return "".join(map(changed, name)) if kind else name

    def copy(frame: Annotated) -> Annotated:
        text, done, entities = "", 0, []
        for start, end, label in sorted(frame.entities or ()):
            if label in labels or label == UNSURE:
                name = invented(label, _KINDS) if label else frame.text[start:end]
                text += frame.text[done:start]
                entities.append((len(text), len(text) + len(name), label))
                text, done = text + name, end
        marked = frozenset(filter(frame.speaks_for, labels))
        return Annotated(text + frame.text[done:], entities=entities, marked=marked)

    def latin_word() -> str:
        syllables = (pick(_CONSONANTS) + pick(_VOWELS) for _ in range(random.integers(2, 5)))
        return "".join(syllables)

    def decoy(sentence: Annotated) -> Annotated:
        """Strange words in ordinary places, lest every unknown string pass for a name."""
        spans = [span[:2] for span in sentence.entities or ()]
        start = int(random.integers(len(sentence.text)))
        text = list(sentence.text)
        for first, stop in [*spans, (start, start + int(random.integers(2, 6)))]:
            text[first:stop] = map(changed, text[first:stop])
        if spans and random.random() < _LATIN_SHARE:  # packaged sentences have few such names
            first, stop = spans[random.integers(len(spans))]
            text[first:stop] = "".join(latin_word() for _ in range(random.integers(1, 3)))
        return Annotated("".join(text), entities=[], marked=frozenset(labels))

    def hosted(sentence: Annotated) -> Annotated:
        """A name in the place of a noun, in wording that the user's sentences lack."""
        slots, label = _slots(sentence), pick(sorted(names))
        start, end = slots[random.integers(len(slots))]
        name = invented(label, _HOSTED_KINDS)
        text = sentence.text[:start] + name + sentence.text[end:]
        entities = [(start, start + len(name), label)]
        return Annotated(text, entities=entities, marked=frozenset(labels))

    count = min(_MOST_PER_SENTENCE * len(frames), _ENOUGH)
    order = random.permutation(len(frames))
    copies = [copy(frames[order[at % len(frames)]]) for at in range(count)]
    copies += map(
        decoy, (plain[at] for at in random.permutation(len(plain))[: int(_DECOYS * count)])
    )
    hosts = [each for each in plain if _slots(each)]
    copies += (hosted(hosts[at]) for at in random.permutation(len(hosts))[: int(_HOSTED * count)])
    return [each for each in copies if len(each.text) <= SENTENCE_LIMIT]


def _slots(sentence: Annotated) -> list[tuple[int, int]]:
    """The nouns that have no other noun beside them."""
    nouns = [False, *(tag[0] in ("NOUN", "PROPN", "X") for tag in sentence.tags), False]
    spans = sentence.spans()
    return [span for at, span in enumerate(spans) if nouns[at : at + 3] == [False, True, False]]


def _is_chinese(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"
