"""The teacher's labels as trees, and the phrases that the rules make of them."""

import json
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from keras_zhparse.document import Sentence, Word
from keras_zhparse.treebank.common_words import to_common_words
from keras_zhparse.treebank.phrases import with_phrases
from recipe.phrases import phrase_array
from recipe.rows import COMMON, CUTS, HEAD, RELATION, TAG, Row, Rows, read_folder, text_of


def silver_trees(work: Path, every: int) -> Iterator[Sentence]:
    """Over folded text, in common words."""
    for row, sentence in _trees(work, every):
        yield sentence if row.standard == COMMON else to_common_words(sentence)


def phrased_rows(work: Path, every: int) -> Rows:
    """Without those that have a chain of phrases which no labelled tree has."""
    chains = json.loads((work / "material/about.json").read_bytes())["phrases"]
    numbers = {tuple(chain): at for at, chain in enumerate(chains)}
    found = (
        row._replace(phrases=phrase_array(with_phrases(tree), lambda key: numbers.get(key, -1)))
        for row, tree in _trees(work, every)
    )
    return Rows.of([row for row in found if row.phrases.min() >= 0])


def _trees(work: Path, every: int) -> Iterator[tuple[Row, Sentence]]:
    """Of one row in `every`. The teacher's heads are each word's best, so some make no tree."""
    about = json.loads((work / "material/about.json").read_bytes())
    rows = (row for each in read_folder(work / "labels").values() for row in each)
    for row in islice(rows, 0, None, every):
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
        yield row, Sentence(text, 0, len(text), tuple(words))


def _is_tree(heads: np.ndarray) -> bool:
    ancestors = np.append(0, heads)
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    return bool((heads == 0).sum() == 1 and not ancestors.any())
