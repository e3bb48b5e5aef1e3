"""Check the project's own trees, add to them, and write them as CoNLL-U."""

import argparse
import logging
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from fingerprints import SHORTEST, find_sentences, fingerprint, text_blocks
from tree_notation import NotationError, Token, read_tree

from keras_zhparse.files import read_lines

log = logging.getLogger(__name__)
FOLDER = Path(__file__).parent / "trees"
_DEV_EVERY = 10


def written_trees() -> Iterator[list[Token]]:
    for path in sorted(FOLDER.glob("written-*.txt")):
        yield from trees_in(path)


def trees_in(path: Path) -> Iterator[list[Token]]:
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip():
                yield read_tree(line)
        except NotationError as error:
            sys.exit(f"{path}, line {number}: {error}")


def borrowed_trees(texts: Path) -> Iterator[list[Token]]:
    """A row has a source, a fingerprint, and each word's length and labels, but no text."""
    fields = (row.split("\t") for row in read_lines(FOLDER / "borrowed.tsv"))
    rows = [(source, mark, [w.split("/") for w in words.split()]) for source, mark, words in fields]
    found = find_sentences(((mark, sum(int(w[0]) for w in ws)) for _, mark, ws in rows), texts)
    if missing := Counter(source for source, mark, _ in rows if mark not in found):
        log.warning(
            "%d of %d borrowed trees are left out, as %s lacks their sentences: %s",
            *(missing.total(), len(rows), texts),
            ", ".join(f"{count} from {source}" for source, count in missing.most_common()),
        )
    for _, mark, words in rows:
        if text := found.get(mark):
            tokens = []
            for length, tag, head, relation, entity in words:
                tokens.append(Token(text[: int(length)], tag, int(head), relation, entity or "O"))
                text = text[int(length) :]
            yield tokens


def borrowed_row(tokens: list[Token], texts: Path) -> str:
    text = text_of(tokens)
    if len(text) < SHORTEST:
        sys.exit(f"a borrowed sentence needs {SHORTEST} characters, unlike {text}")
    labels = " ".join(
        f"{len(t.text)}/{t.tag}/{t.head}/{t.relation}/{t.entity if t.entity != 'O' else ''}"
        for t in tokens
    )
    for source, block in _blocks(texts):
        if text in block:
            return f"{source}\t{fingerprint(text)}\t{labels}"
    sys.exit(f"no file in {texts} holds {text}")


@cache
def _blocks(texts: Path) -> list[tuple[str, str]]:
    return list(text_blocks(texts))


def text_of(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens)


def is_dev(tokens: list[Token]) -> bool:
    """By the text alone, so that no sentence changes sides as trees are added."""
    return zlib.crc32(text_of(tokens).encode()) % _DEV_EVERY == 0


def to_conllu(tokens: list[Token]) -> str:
    rows = [
        (number, t.text, "_", *t.tags, "_", t.head, t.relation, "_", f"NE={t.entity}")
        for number, t in enumerate(tokens, 1)
    ]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows) + "\n"


def write_treebank(texts: Path, train: Path, dev: Path) -> None:
    trees = {text_of(each): each for each in (*written_trees(), *borrowed_trees(texts))}.values()
    for path, wanted in ((train, False), (dev, True)):
        chosen = (to_conllu(each) for each in trees if is_dev(each) == wanted)
        path.write_text("".join(chosen), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="trees in the notation of trees/README.md")
    parser.add_argument("--dev", action="store_true", help="print only the held-out trees")
    parser.add_argument(
        "--borrowed-from", type=Path, metavar="TEXTS", help="print borrowed.tsv's rows"
    )
    arguments = parser.parse_args()
    for tokens in trees_in(arguments.file):
        texts = arguments.borrowed_from
        if is_dev(tokens) or not arguments.dev:
            print(borrowed_row(tokens, texts) + "\n" if texts else to_conllu(tokens), end="")


if __name__ == "__main__":
    main()
