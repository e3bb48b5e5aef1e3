"""The labels and strings that a model gets from its data."""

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


def _needing_pairs(tags: list[Tag], known: Sequence[Tag]) -> list[Tag]:
    """A lone UPOS or XPOS needs no pair of its own where whole pairs of its scheme hold it."""
    pairs = {name: pair for pair in (*tags, *known) if all(pair) for name in pair}
    held = [(tag[0] or tag[1]) in pairs for tag in tags if not all(tag)]
    if sum(held) < _SAME_SCHEME_SHARE * len(held):
        return tags
    return [tag if all(tag) else pairs.get(tag[0] or tag[1], tag) for tag in tags]


def _extended(known: tuple[Label, ...], seen: Iterable[Label]) -> tuple[Label, ...]:
    counts = Counter(seen)
    if counts and 2 * sum(counts[label] for label in known) <= counts.total():
        known = ()  # another scheme altogether, and the two should not be mixed in one output
    return tuple(dict.fromkeys([*known, *(label for label, _ in counts.most_common())]))


def collect_strings(
    sentences: Sequence[Annotated], config: EmbeddingConfig, pretrained: Iterable[str] = ()
) -> list[str]:
    """Every character, then the commonest longer strings, then the pretrained ones."""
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
    return [string for string in strings if len(string) == 1] + longer[: config.max_strings]


def read_word_list(path: Path, longest: int) -> list[str]:
    """The first field of each line, if it is short enough to look up."""
    words = [fields[0] for line in read_lines(path) if (fields := line.split())]
    usable = sorted(set(fold_strings([word for word in words if 1 < len(word) <= longest])))
    if not usable:
        raise ZhparseError(
            f"{path} holds no word of 2 to {longest} characters; put one on each line"
        )
    return usable
