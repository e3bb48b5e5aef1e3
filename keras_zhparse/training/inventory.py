"""The labels and strings that a model gets from its data."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines
from keras_zhparse.models.config import EmbeddingConfig
from keras_zhparse.models.labels import STANDARDS, Labels
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.training.annotation import Annotated, Tag

Label = TypeVar("Label")
_SAME_SCHEME_SHARE = 0.9


def collect_labels(
    sentences: Sequence[Annotated], known: Labels | None = None, partial: bool = False
) -> Labels:
    """Labels that a model already has keep their numbers. `partial` says that the model can learn
    from a missing tag, or from half of a pair."""
    known = known or Labels((), (), (), standards=(), arcs=False)
    tags = [tag for each in sentences for tag in each.tags]
    if partial:
        tags = _needing_pairs([tag for tag in tags if any(tag)], known.tags)
    chains = _extended(known.phrases[1:], (c for s in sentences for *_, c in s.phrases if c))
    entities = sorted({label for each in sentences for *_, label in each.entities or () if label})
    standards = {*known.standards, *(STANDARDS[each.common] for each in sentences if each.ends)}
    return Labels(
        tags=_extended(known.tags, tags) or ((None, None),),
        relations=_extended(known.relations, (r for s in sentences for r in s.relations if r)),
        phrases=((), *chains),
        entities=tuple(dict.fromkeys([*known.entities, *entities])),
        standards=tuple(name for name in STANDARDS if name in standards),
        arcs=known.arcs or any(head >= 0 for each in sentences for head in each.heads),
    )


def without_replaced(known: Labels, sentences: Sequence[Annotated]) -> Labels:
    """Less each kind of tags, relations and phrases that the sentences give."""
    return dataclasses.replace(
        known,
        tags=() if any(any(tag) for each in sentences for tag in each.tags) else known.tags,
        relations=() if any(any(each.relations) for each in sentences) else known.relations,
        phrases=((),) if any(each.phrases for each in sentences) else known.phrases,
    )


def _needing_pairs(tags: list[Tag], known: Sequence[Tag]) -> list[Tag]:
    """A lone UPOS or XPOS needs no pair of its own where whole pairs of its scheme hold it."""
    pairs = {name: pair for pair in (*tags, *known) if all(pair) for name in pair}
    held = [(tag[0] or tag[1]) in pairs for tag in tags if not all(tag)]
    if not any(map(all, known)) and sum(held) < _SAME_SCHEME_SHARE * len(held):
        return tags
    return [tag if all(tag) else pairs.get(tag[0] or tag[1], tag) for tag in tags]


def _extended(known: tuple[Label, ...], seen: Iterable[Label]) -> tuple[Label, ...]:
    return tuple(dict.fromkeys([*known, *(label for label, _ in Counter(seen).most_common())]))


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
