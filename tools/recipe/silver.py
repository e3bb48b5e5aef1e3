"""The teacher's labels as trees, for the parsers that train in TensorFlow."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from keras_zhparse.document import Sentence, Word
from keras_zhparse.treebank.common_words import to_common_words
from recipe.rows import COMMON, CUTS, HEAD, RELATION, TAG, read_folder, text_of


def silver_trees(work: Path) -> Iterator[Sentence]:
    """Over folded text, in common words. The teacher's heads are each word's best, so a sentence
    is taken only if they make a tree."""
    about = json.loads((work / "material/about.json").read_bytes())
    for row in (row for each in read_folder(work / "labels").values() for row in each):
        ends = np.flatnonzero(row.cells[:, CUTS[row.standard]] == 1) + 1
        labels = row.cells[ends - 1][:, [TAG, HEAD, RELATION]]
        if not _is_tree(labels[:, 1]):
            continue
        text = text_of(row.cells)
        words: list[Word] = []
        for (start, end), (tag, head, relation) in zip(
            pairwise([0, *ends.tolist()]), labels.tolist(), strict=True
        ):
            upos, xpos = about["tags"][tag]
            deprel = about["relations"][relation] if head else "root"
            words.append(
                Word(len(words) + 1, text[start:end], start, end, upos, xpos, head, deprel)
            )
        sentence = Sentence(text, 0, len(text), tuple(words))
        yield sentence if row.standard == COMMON else to_common_words(sentence)


def _is_tree(heads: np.ndarray) -> bool:
    ancestors = np.append(0, heads)
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return bool((heads == 0).sum() == 1 and not ancestors.any())
