"""Make the word frequencies that `keras_zhparse.extract` ships with."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_zhparse.extract.frequencies import FREQUENCIES, LONGEST_WORD
from keras_zhparse.extract.reading import fold
from keras_zhparse.files import read_lines, replacing
from keras_zhparse.parsing.base import BaseParser

_LEAST_COUNT = 3  # of a word that no lexicon holds: rarer ones are often wrong cuts
_WORD = re.compile(f"[一-鿿]{{1,{LONGEST_WORD}}}|[a-z]{{2,20}}")


def write_frequencies(
    parser: BaseParser, sentences: Iterable[str], lexicon: Iterable[str], out: Path = FREQUENCIES
) -> None:
    """`parser` should give common words, and needs no other task."""
    counts: Counter[str] = Counter()
    for document in parser.parse_many(sentences):
        counts.update(fold(word.text) for word in document.words)
    known = {*map(fold, lexicon), *(word for word in counts if counts[word] >= _LEAST_COUNT)}
    by_count = defaultdict(list)
    for word in sorted(filter(_WORD.fullmatch, known)):
        by_count[counts[word]].append(word)
    text = "".join(f"{count} {' '.join(words)}\n" for count, words in sorted(by_count.items()))
    with replacing(out) as scratch:
        scratch.write_bytes(gzip.compress(text.encode("utf-8"), mtime=0))


def lexicon_words(data: Path) -> Iterator[str]:
    """The words of CC-CEDICT and THUOCL."""
    for line in read_lines(data / "lexicons/cc-cedict.txt.gz"):
        if not line.startswith("#"):
            yield from line.split()[:2]
    for path in sorted((data / "lexicons/thuocl").glob("THUOCL_*.txt")):
        for line in read_lines(path):
            yield from line.split()[:1]
