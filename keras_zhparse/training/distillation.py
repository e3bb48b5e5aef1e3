"""Model-labelled trees for a student, written in shards so that the work can resume."""

import hashlib
import logging
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from keras_zhparse.base_parser import BaseParser
from keras_zhparse.errors import ZhparseError
from keras_zhparse.files import replacing
from keras_zhparse.interchange import to_conllu
from keras_zhparse.training.corpus import follows_ud

log = logging.getLogger(__name__)
_SHARD_LINES = 500


def label_text(
    teacher: BaseParser, weights: Path, lines: Iterable[str], out: Path, one_sentence: bool
) -> None:
    """A shard's name holds a digest of its teacher and text, so stale ones are noticed."""
    with weights.open("rb") as stream:
        run = hashlib.file_digest(stream, "sha256").hexdigest() + str(one_sentence)
    out.mkdir(parents=True, exist_ok=True)
    lines = (line for line in lines if line.strip())
    shards = iter(lambda: list(islice(lines, _SHARD_LINES)), [])
    for number, shard in enumerate(tqdm(shards, unit=" shards", disable=None)):
        digest = hashlib.sha256("\n".join([run, *shard]).encode()).hexdigest()[:12]
        if existing := list(out.glob(f"{number:05d}-*")):
            if digest in existing[0].name:
                continue
            raise ZhparseError(f"{existing[0]} is from another text or model; use a new --out")
        documents = list(teacher.parse_many(shard, one_sentence=one_sentence))
        sentences = [sentence for document in documents for sentence in document.sentences]
        if all(sentence.words[0].head is not None for sentence in sentences):
            # A student converts UD trees to phrases itself; other trees must bring theirs.
            with_trees = not follows_ud(sentences)
            suffix, parts = "conllu", [to_conllu(each, 1, with_trees) for each in documents]
        else:
            suffix, parts = "mrg", [f"{sentence.brackets}\n" for sentence in sentences]
        with replacing(out / f"{number:05d}-{digest}.{suffix}") as scratch:
            scratch.write_text("".join(parts), encoding="utf-8")
    log.info("The model-labelled trees are in %s", out)
