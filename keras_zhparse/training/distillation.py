"""Model-labelled trees for a student, written in shards so that the work can resume."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from tqdm import tqdm

from keras_zhparse.document import Document
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import replacing
from keras_zhparse.parsing.base import BaseParser
from keras_zhparse.results.interchange import to_conllu
from keras_zhparse.training.corpus import follows_ud

log = logging.getLogger(__name__)
_SHARD_LINES = 500


def fingerprint(files: Iterable[Path]) -> str:
    return "".join(hashlib.sha256(path.read_bytes()).hexdigest() for path in files)


def label_text(
    teacher: BaseParser, run: str, lines: Iterable[str], out: Path, one_sentence: bool
) -> None:
    """`run` stands for the teacher and its options."""
    run += str(one_sentence)
    out.mkdir(parents=True, exist_ok=True)
    shards = dict(_missing_shards((line for line in lines if line.strip()), out, run))
    # One stream for all shards keeps several batches in flight.
    documents = teacher.parse_many(chain(*shards.values()), one_sentence=one_sentence)
    for name, shard in tqdm(shards.items(), unit=" shards", disable=None):
        _write_shard(list(islice(documents, len(shard))), out / name)
    log.info("The model-labelled trees are in %s", out)


def _missing_shards(lines: Iterator[str], out: Path, run: str) -> Iterator[tuple[str, list[str]]]:
    """A shard's name holds a digest of its teacher and text, so stale ones are noticed."""
    number = -1
    for number, shard in enumerate(iter(lambda: list(islice(lines, _SHARD_LINES)), [])):
        digest = hashlib.sha256("\n".join([run, *shard]).encode()).hexdigest()[:12]
        existing = next(out.glob(f"{number:05d}-*"), None)
        if existing is None:
            yield f"{number:05d}-{digest}", shard
        elif digest not in existing.name:
            raise ZhparseError(f"{existing} is from another text or model; use a new --out")
    for path in sorted(out.glob("[0-9]*-*")):
        if (place := path.name.partition("-")[0]).isdecimal() and int(place) > number:
            raise ZhparseError(f"{path} is from a longer text; remove it, or use a new --out")


def _write_shard(documents: list[Document], stem: Path) -> None:
    sentences = [sentence for document in documents for sentence in document.sentences]
    if all(each.words[0].head is not None or not each.brackets for each in sentences):
        # A student converts UD trees to phrases itself; other trees must bring theirs.
        with_trees = not follows_ud(sentences)
        suffix, parts = ".conllu", [to_conllu(each, 1, with_trees) for each in documents]
    else:
        suffix, parts = ".mrg", [f"{sentence.brackets}\n" for sentence in sentences]
    with replacing(stem.with_suffix(suffix)) as scratch:
        scratch.write_text("".join(parts), encoding="utf-8")
