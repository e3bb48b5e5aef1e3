"""word2vec vectors: making them with gensim, and reading them from any tool."""

import re
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from keras_zhparse.document import without_spacing
from keras_zhparse.errors import ZhparseError, ZhparseWarning
from keras_zhparse.files import read_lines, writing
from keras_zhparse.text.folding import fold_strings

_LINES_AT_ONCE = 2000
_HEADER = re.compile(r"\s*([0-9]{1,18})\s+[0-9]+\s*")
_IF_BINARY = (
    "If it is a binary word2vec file, convert it to text with gensim: "
    'KeyedVectors.load_word2vec_format("in.bin", binary=True).save_word2vec_format("out.txt")'
)


def train_vectors(
    lines: Iterable[str],
    segmented: bool,
    size: int,
    out: str | Path,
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
    # `out` is opened first, so that a wrong name fails before the long work.
    with tempfile.TemporaryDirectory() as folder, writing(out) as output:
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
        vectors = Path(folder) / "vectors.txt"
        model.wv.save_word2vec_format(str(vectors))
        with vectors.open(encoding="utf-8") as stream:
            shutil.copyfileobj(stream, output)


def read_vectors(path: Path, longest: int) -> dict[str, np.ndarray]:
    """word2vec's text format, with or without its header. Of the strings that fold alike, the
    first wins."""
    strings, vectors = [], []
    width = None
    stated_rows = rows = number = 0
    remedy = f"If it is text, save it as UTF-8. {_IF_BINARY}"
    for number, line in enumerate(read_lines(path, remedy=remedy), 1):
        if width is None and (header := _HEADER.fullmatch(line)):
            stated_rows = int(header[1])
            continue
        string, *values = line.replace("\t", " ").rstrip().split(" ")
        values = [value for value in values if value]
        if not values:
            continue
        rows += 1
        width = width or len(values)
        vector = _numbers(values)
        if vector is None or len(vector) != width:
            raise ZhparseError(
                f"{path}, line {number}: expected a string and {width} numbers, "
                f"as in word2vec's text format. {_IF_BINARY}"
            )
        if 0 < len(string) <= longest and string == without_spacing(string):
            strings.append(string)
            vectors.append(vector)
    if not vectors:
        raise ZhparseError(f"{path} holds no vectors in word2vec's text format")
    if rows < stated_rows:
        warnings.warn(
            f"{path}, line {number}: the file ends after {rows} of the {stated_rows} vectors that "
            "its header states. It may have been cut short.",
            ZhparseWarning,
            stacklevel=2,
        )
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
