"""What a run learns from when it continues a model: the user's data, and what keeps the rest."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from keras_zhparse.models.config import Config
from keras_zhparse.models.labels import COMMON, STANDARDS
from keras_zhparse.training.annotation import Annotated, Forms, annotate_forms
from keras_zhparse.training.inventory import collect_strings
from keras_zhparse.training.lesson import ENTITY, RELATION, TAG, WORDS, Lesson, labels_in
from keras_zhparse.training.names import with_other_names
from keras_zhparse.training.replay import FirstModel, replayed

# In an epoch, a new tag, relation or phrase is seen this often, and so is a handful of sentences
# with words or old entity labels, within a limit on repeats.
_SIGHTINGS, _MOST_REPEATS = 200, 15
_FEW_WORDS = 1000  # more come with enough sentences to teach the shared layers


def with_added_tagger(config: Config, lesson: Lesson) -> Config:
    if not (config.graph and lesson.new_entity_labels):
        return config
    counts = (*config.graph.added_entities, len(lesson.new_entity_labels))
    return dataclasses.replace(
        config, graph=dataclasses.replace(config.graph, added_entities=counts)
    )


def rehearsal(
    taught: Sequence[Forms], first: FirstModel, lesson: Lesson, config: Config, seed: int
) -> list[Forms]:
    """Replayed sentences, and further sightings of the new labels."""
    own, labels = [forms[0] for forms in taught], lesson.new_entity_labels
    names = {
        each.text[start:end]
        for each in own
        for start, end, label in each.entities or ()
        if label in labels and end - start > 1
    }
    replay: list[Forms] = []
    if config.training.replay:
        treebank, common = replayed(first, config.training.replay, names, seed).by_standard
        replay = annotate_forms(treebank.silver, common.silver, config, {})
    if config.graph:
        replay = _silent_on_relabelled(replay, own, lesson)
    plain = [forms[0] for forms in replay]
    copies = with_other_names(own, labels, plain, np.random.default_rng(seed))
    return [*replay, *((each,) for each in copies), *(_repeats(taught, lesson) if replay else ())]


def _silent_on_relabelled(
    replay: Sequence[Forms], taught: Sequence[Annotated], lesson: Lesson
) -> list[Forms]:
    """The first model must not contradict a new tag or relation that a word always has."""
    is_new: dict[tuple[str, str], set[bool]] = defaultdict(set)
    for each in taught:
        for word, tag, relation in zip(each.words(), each.tags, each.relations, strict=True):
            for kind, names in ((TAG, tag), (RELATION, [relation])):
                if any(names):
                    is_new[kind, word].add(any((kind, name) in lesson.new_labels for name in names))
    relabelled = {key for key, verdicts in is_new.items() if all(verdicts)}

    def silenced(each: Annotated) -> Annotated:
        tags = zip(each.words(), each.tags, strict=True)
        relations = zip(each.words(), each.relations, strict=True)
        return each._replace(
            tags=[(None, None) if (TAG, word) in relabelled else tag for word, tag in tags],
            relations=[
                None if (RELATION, word) in relabelled else name for word, name in relations
            ],
        )

    return [tuple(map(silenced, forms)) for forms in replay]


def _repeats(taught: Sequence[Forms], lesson: Lesson) -> list[Forms]:
    wanted = {label for label in lesson.new_labels if label[0] != ENTITY}
    held = [labels_in(forms[0]) & wanted for forms in taught]
    for (each, *_), labels in zip(taught, held, strict=True):
        if each.ends and not lesson.moves_shared_layers:
            labels.add((WORDS, ""))
        if not each.ends and _old_names(each, lesson):
            labels.add((ENTITY, ""))
    counts = Counter(label for labels in held for label in labels)
    return [
        forms
        for forms, labels in zip(taught, held, strict=True)
        if labels
        for _ in range(min(_SIGHTINGS // min(counts[label] for label in labels), _MOST_REPEATS))
    ]


def whole_words(taught: Sequence[Forms], config: Config, lesson: Lesson) -> list[str]:
    """The strings that join the model. From pairs across words, the text could be read."""
    sentences = [forms[-1] for forms in taught]
    settings = dataclasses.replace(config.embedding, bigrams=False)
    if config.training.replay:
        settings = dataclasses.replace(settings, min_count=1)  # one correction is enough
    # Where no words are given, a name stands for one. A new label's tagger has no need of them.
    names = [name for each in sentences if not each.ends for name in _old_names(each, lesson)]
    sentences += (Annotated(name, [len(name)], [], [], [], []) for name in names)
    return collect_strings(sentences, settings)


def corrected_strings(taught: Sequence[Forms], first: FirstModel, longest: int) -> set[str]:
    """The few words that the first model cuts up, even on their own. One that is too long to look
    up can be learnt only through the strings that the model has for its parts."""
    corrected: list[str] = []
    for common, standard in enumerate(STANDARDS):
        own = (forms[0] for forms in taught if forms[0].common == common)
        words = sorted({word for each in own for word in each.words() if len(word) > 1})
        if 0 < len(words) <= _FEW_WORDS:
            parses = zip(words, first.parse(words, standard), strict=True)
            corrected += (word for word, parse in parses if len(parse.words) > 1)
    return {
        word[start : start + size]
        for word in corrected
        for size in ([len(word)] if len(word) <= longest else range(2, longest + 1))
        for start in range(len(word) - size + 1)
    }


def _old_names(sentence: Annotated, lesson: Lesson) -> list[str]:
    return [
        sentence.text[start:end]
        for start, end, label in sentence.entities or ()
        if label and (ENTITY, label) not in lesson.new_labels
    ]


def in_standards(forms: Forms, standards: Sequence[str]) -> Forms:
    """The entities of a sentence with no words lie over the model's own, in each standard."""
    if forms[0].ends:
        return forms
    return tuple(forms[0]._replace(common=name == COMMON) for name in standards)
