"""Make the word frequencies that `keras_zhparse.extract` ships with."""

import argparse
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from select_text import select_sentences

import keras_zhparse
from keras_zhparse.extract.frequencies import FREQUENCIES, LONGEST_WORD
from keras_zhparse.extract.reading import fold
from keras_zhparse.files import read_lines, replacing
from keras_zhparse.parsing.base import BaseParser

CHARACTERS = 5_000_000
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


def general_text(data: Path, characters: int = CHARACTERS) -> Iterator[str]:
    return (sentence for _, sentence in select_sentences(data / "text", characters))


def lexicon_words(data: Path) -> Iterator[str]:
    """The words of CC-CEDICT and THUOCL."""
    for line in read_lines(data / "lexicons/cc-cedict.txt.gz"):
        if not line.startswith("#"):
            yield from line.split()[:2]
    for path in sorted((data / "lexicons/thuocl").glob("THUOCL_*.txt")):
        for line in read_lines(path):
            yield from line.split()[:1]


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("data", type=Path, help="holds lexicons/ and text/")
    flags.add_argument("--model", help="default: the bundled model")
    flags.add_argument("--out", type=Path, default=FREQUENCIES, help="default: the package's own")
    arguments = flags.parse_args()
    parser = keras_zhparse.load(arguments.model, words="common", tasks=["words"])
    data = arguments.data
    write_frequencies(parser, general_text(data), lexicon_words(data), arguments.out)


if __name__ == "__main__":
    main()
