"""word2vec vectors: making them with gensim, and reading them from any tool."""

import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from keras_zhparse.document import without_spacing
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import read_lines, replacing
from keras_zhparse.text.folding import fold_strings

_LINES_AT_ONCE = 2000


def train_vectors(
    lines: Iterable[str],
    segmented: bool,
    size: int,
    out: Path,
    *,
    epochs: int,
    min_count: int,
    seed: int,
    workers: int,
) -> None:
    """Each line is seen as characters and, if `segmented` by spaces, as words too, so that both
    share one space (Liu et al. 2018, section 4)."""
    from gensim.models import Word2Vec

    lines = iter(lines)
    with tempfile.TemporaryDirectory() as folder, replacing(out) as scratch:
        scratch.touch()  # a wrong --out should fail before the long work
        corpus = Path(folder) / "corpus.txt"
        with corpus.open("w", encoding="utf-8") as stream:
            while chunk := list(islice(lines, _LINES_AT_ONCE)):
                for line in fold_strings(chunk):
                    print(*without_spacing(line), file=stream)
                    if segmented:
                        print(*map(without_spacing, line.split()), file=stream)
        model = Word2Vec(
            vector_size=size, window=3, sg=1, min_count=min_count, seed=seed, workers=workers
        )
        model.build_vocab(corpus_file=str(corpus))
        if not len(model.wv):
            raise ZhparseError(f"nothing occurs {min_count} times; add text or lower --min-count")
        model.train(corpus_file=str(corpus), total_words=model.corpus_total_words, epochs=epochs)
        model.wv.save_word2vec_format(str(scratch))


def read_vectors(path: Path, longest: int) -> dict[str, np.ndarray]:
    """word2vec's text format, with or without its header. Of the strings that fold alike, the
    first wins."""
    strings, vectors = [], []
    width = None
    for number, line in enumerate(read_lines(path), 1):
        string, *values = line.replace("\t", " ").rstrip().split(" ")
        values = [value for value in values if value]
        if not values or (width is None and len(values) == 1 and string.isdigit()):
            continue
        width = width or len(values)
        vector = _numbers(values)
        if vector is None or len(vector) != width:
            raise ZhparseError(
                f"{path}, line {number}: expected a string and {width} numbers, "
                "as in word2vec's text format"
            )
        if 0 < len(string) <= longest and string == without_spacing(string):
            strings.append(string)
            vectors.append(vector)
    if not vectors:
        raise ZhparseError(f"{path} holds no vectors in word2vec's text format")
    folded: dict[str, np.ndarray] = {}
    for string, vector in zip(fold_strings(strings), vectors, strict=True):
        folded.setdefault(string, vector)
    return folded


def _numbers(values: Sequence[str]) -> np.ndarray | None:
    try:
        vector = np.array(values, np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
