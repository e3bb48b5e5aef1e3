"""What a run learns from when it continues a model: the user's data, and what keeps the rest."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from keras_zhparse.models.config import Ability, Config
from keras_zhparse.tasks import DEPENDENCIES, TAGS, TASKS
from keras_zhparse.tasks.annotated import Annotated, Forms
from keras_zhparse.tasks.labels import STANDARDS
from keras_zhparse.tasks.lesson import Lesson, labels_in
from keras_zhparse.training.annotation import annotate_forms
from keras_zhparse.training.inventory import collect_strings
from keras_zhparse.training.names import denying_new_labels, names_in, with_other_names
from keras_zhparse.training.replay import FirstModel, replayed

# In an epoch, a new tag, relation or phrase is seen this often, and so is a handful of sentences
# with words or names, within a limit on repeats.
_SIGHTINGS, _MOST_REPEATS = 200, 15
_FEW_WORDS = 1000  # more come with enough sentences to teach the shared layers


def rehearsal(
    taught: Sequence[Forms], first: FirstModel, lesson: Lesson, config: Config, seed: int
) -> list[Forms]:
    """Replayed sentences, and further sightings of the new labels."""
    own = [forms[0] for forms in taught]
    names = {name for each in own for name in names_in(each, lesson, new=True) if len(name) > 1}
    replay: list[Forms] = []
    if config.training.replay:
        treebank, common = replayed(first, config.training.replay, names, seed).by_standard
        replay = annotate_forms(treebank.silver, common.silver, config, {})
    if config.can(Ability.PARTIAL):
        replay = _silent_on_relabelled(list(map(denying_new_labels, replay)), own, lesson)
    plain = [forms[0] for forms in replay]
    copies = with_other_names(own, lesson, plain, np.random.default_rng(seed))
    return [*replay, *((each,) for each in copies), *(_repeats(taught, lesson) if replay else ())]


def _silent_on_relabelled(
    replay: Sequence[Forms], taught: Sequence[Annotated], lesson: Lesson
) -> list[Forms]:
    """The first model must not contradict a new tag or relation that a word always has."""
    is_new: dict[tuple[str, str], set[bool]] = defaultdict(set)
    for each in taught:
        for word, tag, relation in zip(each.words(), each.tags, each.relations, strict=True):
            for kind, names in ((TAGS.name, tag), (DEPENDENCIES.name, [relation])):
                if any(names):
                    is_new[kind, word].add(any((kind, name) in lesson.new_labels for name in names))
    relabelled = {key for key, verdicts in is_new.items() if all(verdicts)}

    def silenced(each: Annotated) -> Annotated:
        tags = zip(each.words(), each.tags, strict=True)
        relations = zip(each.words(), each.relations, strict=True)
        return each._replace(
            tags=[(None, None) if (TAGS.name, word) in relabelled else tag for word, tag in tags],
            relations=[
                None if (DEPENDENCIES.name, word) in relabelled else name
                for word, name in relations
            ],
        )

    return [tuple(map(silenced, forms)) for forms in replay]


def _repeats(taught: Sequence[Forms], lesson: Lesson) -> list[Forms]:
    wanted = {label for label in lesson.new_labels if not TASKS[label[0]].labels_apart}
    held = [labels_in(forms[0]) & wanted for forms in taught]
    for (each, *_), labels in zip(taught, held, strict=True):
        if each.ends and not lesson.moves_shared_layers:
            labels.add(("words", ""))
        if not each.ends and names_in(each, lesson, new=False):
            labels.add(("names", ""))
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
    names = [
        name for each in sentences if not each.ends for name in names_in(each, lesson, new=False)
    ]
    sentences += (Annotated(name, [len(name)]) for name in names)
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
