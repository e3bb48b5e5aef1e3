"""The teacher's labels as trees, for the parsers that train in TensorFlow."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

from keras_zhparse.document import Sentence, Word
from recipe.rows import (
    FOUND_CUT,
    FOUND_HEAD,
    FOUND_RELATION,
    FOUND_TAG,
    SIZE_POWER,
    read_folder,
    text_of,
)

_LONGEST = 70


def silver_trees(work: Path, characters: int) -> Iterator[Sentence]:
    """Over folded text, in common words. The teacher's heads are each word's best, so a sentence
    is taken only if they make a tree."""
    about = json.loads((work / "material/about.json").read_bytes())
    sets = read_folder(work / "material/raw")
    total = sum(len(raw.cells) ** SIZE_POWER for raw in sets.values())
    for name, raw in sets.items():
        found = np.load(work / "labels" / f"{name}.npy")
        room = characters * len(raw.cells) ** SIZE_POWER / total
        for at in Random(0).sample(range(len(raw)), len(raw)):
            cells = found[raw.bounds[at] : raw.bounds[at + 1]]
            ends = np.flatnonzero(cells[:, FOUND_CUT]) + 1
            labels = cells[ends - 1][:, [FOUND_TAG, FOUND_HEAD, FOUND_RELATION]]
            if len(cells) > _LONGEST or not _is_tree(labels[:, 1]):
                continue
            text = text_of(raw[at].cells)
            words: list[Word] = []
            for (start, end), (tag, head, relation) in zip(
                pairwise([0, *ends.tolist()]), labels.tolist(), strict=True
            ):
                upos, xpos = about["tags"][tag]
                deprel = about["relations"][relation] if head else "root"
                words.append(
                    Word(len(words) + 1, text[start:end], start, end, upos, xpos, head, deprel)
                )
            yield Sentence(text, 0, len(text), tuple(words))
            if (room := room - len(text)) <= 0:
                break


def _is_tree(heads: np.ndarray) -> bool:
    ancestors = np.append(0, heads)
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return bool((heads == 0).sum() == 1 and not ancestors.any())
