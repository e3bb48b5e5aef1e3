"""The first stage: all that the teacher and the students learn from, as arrays."""

import dataclasses
import json
import logging
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import tensorflow as tf
from own_trees import FOLDER, write_treebank

from keras_zhparse.document import Sentence
from keras_zhparse.files import read_lines
from keras_zhparse.models.joint.adapters import PLAIN_SENTENCE
from keras_zhparse.models.joint.bert_tokens import BertTokens
from keras_zhparse.treebank import read_treebank
from keras_zhparse.treebank.common_words import to_common_words
from keras_zhparse.treebank.phrases import with_phrases
from recipe import amounts, corpora, names
from recipe.encoding import TreeEncoder, blank_rows, marked_rows, name_rows
from recipe.raw_text import HeldOut, text_files, varied_sentences
from recipe.rows import COMMON, COMMON_CUT, ENTITY_LABELS, TREEBANK, TREEBANK_CUT, Row, Rows

log = logging.getLogger(__name__)
# GCDT keeps a date's number with its unit, and GSD does not.
_GCDT_DATE = re.compile(
    r"(?<!\S)([0-9０-９〇一二三四五六七八九十]+)(年代|世纪|[年月日号时点分])(?!\S)"
)
_HELD_OUT = ("gsdsimp/dev.conllu", "gsdsimp/test.conllu", "gcdt/dev.txt", "other-genres/*.conllu")
_LAST_TOKEN = 0x10000  # BERT knows next to no character above it


def write_material(
    data: Path, text: Path, bert: Path, out: Path, pool_size: int, most_sentences: int | None
) -> None:
    """`most_sentences` shortens each set of the project's own, and of raw text, for a trial."""
    write_treebank(text, out / "own-train.conllu", out / "own-dev.conllu")
    for part in ("train", "dev"):
        path = out / f"own-{part}.conllu"
        blocks = path.read_text("utf-8").split("\n\n")[:most_sentences]
        path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
        lines = (_GCDT_DATE.sub(r"\1 \2", line) for line in read_lines(data / f"gcdt/{part}.txt"))
        (out / f"gcdt-{part}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    trees = TreeEncoder()
    _write(out / "train", _labelled(data, out, trees, "train", most_sentences))
    about = {
        "tags": list(trees.tags),
        "relations": list(trees.relations),
        "phrases": list(trees.phrases),
        "word_lists": names.word_lists(data / "lexicons"),
    }
    (out / "about.json").write_text(json.dumps(about, ensure_ascii=False), encoding="utf-8")
    _write(out / "dev", _labelled(data, out, trees, "dev", most_sentences))
    _write(out / "pools", _pools(data / "lexicons", pool_size))
    _write_tokens(bert, out / "tokens.npz")

    scored = [*(path for each in _HELD_OUT for path in data.glob(each)), out / "own-dev.conllu"]
    texts = [sentence.text for path in scored for sentence in read_treebank(path)]
    held_out = HeldOut([*texts, *(each for each, _ in corpora.own_marked(dev=True))])
    own = {f"own-{path.stem}": path for path in sorted(FOLDER.glob("raw-*.txt"))}
    for name, path in (text_files(text) | own).items():
        cells = blank_rows(list(islice(varied_sentences(path, held_out), most_sentences)))
        _write(out / "raw", {name: list(map(Row, cells))})


def _write(folder: Path, sets: dict[str, list[Row]]) -> None:
    folder.mkdir(exist_ok=True)
    for name, each in sets.items():
        if rows := Rows.of(each):
            rows.write(folder / f"{name}.npz")
            log.info("%s/%s: %d rows, %d characters", folder.name, name, len(rows), len(rows.cells))


def _labelled(
    data: Path, out: Path, trees: TreeEncoder, part: str, most: int | None
) -> dict[str, list[Row]]:
    def encoded(sentences: Sequence[Sentence], standard: int) -> list[Row]:
        return trees.rows([with_phrases(each) for each in sentences], standard)

    gsd = gsd_with_entities(data, part)
    plain, common = encoded(gsd, TREEBANK), encoded(list(map(to_common_words, gsd)), COMMON)
    for one, other in zip(plain, common, strict=True):
        one.cells[:, COMMON_CUT] = other.cells[:, COMMON_CUT]
        other.cells[:, TREEBANK_CUT] = one.cells[:, TREEBANK_CUT]
    sets = {
        "gsd": plain,
        "gsd-common": common,
        "own": encoded(read_treebank(out / f"own-{part}.conllu"), COMMON),
        "gcdt": trees.rows(read_treebank(out / f"gcdt-{part}.txt"), COMMON),
        "marked": marked_rows(corpora.own_marked(part == "dev")[:most], ENTITY_LABELS),
    }
    for name, (_, complete) in corpora.PUBLIC.items():
        marked = corpora.public_marked(data, name)
        # Only a corpus that marks every mention can be scored on.
        chosen = [m for m in marked if (bool(complete) and corpora.is_dev(m[0])) == (part == "dev")]
        sets[name] = marked_rows(chosen, complete)
    return sets


def gsd_with_entities(data: Path, part: str) -> list[Sentence]:
    """Universal NER marks GSDSimp's own words, in their order."""
    trees = read_treebank(data / f"gsdsimp/{part}.conllu")
    joined = []
    for tree, marked in zip(trees, read_treebank(data / f"uner/{part}.iob2"), strict=True):
        if [word.text for word in tree.words] == [word.text for word in marked.words]:
            entities = []
            for entity in marked.entities or ():
                words = tree.words[entity.words[0].id - 1 : entity.words[-1].id]
                entities.append(
                    entity._replace(start=words[0].start, end=words[-1].end, words=words)
                )
            tree = dataclasses.replace(tree, entities=tuple(entities))
        joined.append(tree)
    return joined


def _pools(lexicons: Path, size: int) -> dict[str, list[Row]]:
    random = Random(0)
    inventor = names.Inventor(lexicons, random)
    texts = {kind: [write() for _ in range(size)] for kind, write in inventor.writers.items()}
    for kind, write_amount in amounts.WRITERS.items():
        texts[kind] = [write_amount(random) for _ in range(size // 3)]
    return {kind: name_rows(each, kind.partition("-")[0]) for kind, each in texts.items()}


def _write_tokens(bert: Path, path: Path) -> None:
    """Each code point's token alone and after a letter, as the model itself finds them."""
    points = np.arange(_LAST_TOKEN, dtype=np.int32)
    points[0] = _LAST_TOKEN
    rows = np.stack([points, np.full_like(points, ord("a")), points], 1)
    ids = (
        BertTokens(list(read_lines(bert / "vocab.txt"))).ids_and_mask(tf.constant(rows))[0].numpy()
    )
    plain = list(map(ord, PLAIN_SENTENCE))
    np.savez_compressed(
        path, alone=ids[:, 1], after=ids[:, 3], markers=ids[0, [0, -1]], plain=plain
    )
