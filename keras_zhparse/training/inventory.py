"""The labels and strings that a model gets from its data."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.models.config import EmbeddingConfig
from keras_zhparse.tasks import TASKS
from keras_zhparse.tasks.annotated import Annotated
from keras_zhparse.tasks.labels import NO_LABELS, Labels
from keras_zhparse.text.folding import fold_strings


def collect_labels(
    sentences: Sequence[Annotated], known: Labels = NO_LABELS, partial: bool = False
) -> Labels:
    fields = (task.collect(sentences, known, partial) for task in TASKS.values())
    return Labels(**{name: value for own in fields for name, value in own.items()})


def without_replaced(known: Labels, sentences: Sequence[Annotated]) -> Labels:
    """Less the labels of each task for which the sentences give a scheme of their own."""
    for task in TASKS.values():
        if not task.labels_apart and any(map(task.labels_in, sentences)):
            blank = {task.inventory: getattr(NO_LABELS, task.inventory)}
            known = dataclasses.replace(known, **blank)
    return known


def collect_strings(
    sentences: Sequence[Annotated], config: EmbeddingConfig, pretrained: Iterable[str] = ()
) -> list[str]:
    """Every character, then the commonest longer strings and the pretrained ones. They are
    sorted, since the order in which they were met would spell out the text."""
    characters = dict.fromkeys("".join(sentence.text for sentence in sentences))
    counts: Counter[str] = Counter()
    for sentence in sentences:
        text = sentence.text
        if config.bigrams:
            counts.update(text[start : start + 2] for start in range(len(text) - 1))
        counts.update(word for word in sentence.words() if len(word) > 1)
    common = [string for string, count in counts.most_common() if count >= config.min_count]
    strings = dict.fromkeys([*characters, *common, *pretrained])
    longer = [string for string in strings if 1 < len(string) <= config.longest]
    return sorted(each for each in strings if len(each) == 1) + sorted(longer[: config.max_strings])


def read_word_list(path: Path, longest: int) -> list[str]:
    """The first field of each line, if it is short enough to look up."""
    words = [fields[0] for line in read_lines(path) if (fields := line.split())]
    usable = sorted(set(fold_strings([word for word in words if 1 < len(word) <= longest])))
    if not usable:
        raise ZhparseError(
            f"{path} holds no word of 2 to {longest} characters; put one on each line"
        )
    return usable
