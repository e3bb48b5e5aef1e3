"""The known words, folded, and how often each occurs in general text."""

import gzip
from functools import cache
from pathlib import Path

# Each line is a count, then the words that have it. tools/recipe/frequencies.py writes it.
FREQUENCIES = Path(__file__).with_name("frequencies.txt.gz")
LONGEST_WORD = 8


@cache
def word_counts() -> dict[str, int]:
    """A word that only a lexicon holds has a count of 0."""
    counts: dict[str, int] = {}
    for line in gzip.decompress(FREQUENCIES.read_bytes()).decode("utf-8").splitlines():
        count, *words = line.split(" ")
        counts.update(dict.fromkeys(words, int(count)))
    return counts
