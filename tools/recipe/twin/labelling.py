"""A network's own annotation of rows, and its scores. Each word takes its best head, tree or no."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from recipe import rows
from recipe.drafts import mark_drafts
from recipe.rows import (
    COMMON,
    CUTS,
    ENTITY,
    FOUND,
    FOUND_CUT,
    FOUND_ENTITY,
    FOUND_HEAD,
    FOUND_RELATION,
    HEAD,
    TREEBANK,
    UNKNOWN,
    Row,
    Rows,
    entities_of,
    label_bits,
)
from recipe.twin.batches import in_order
from recipe.twin.layers import pick
from recipe.twin.network import Network, Scores, Words
from recipe.twin.precision import quick_products

_BATCH_CHARACTERS = {"cuda": 32_000, "cpu": 1500}


def chosen_rows(raw: Rows, characters: int, treebank_tenths: int, longest: int = 90) -> list[Row]:
    """The first short rows, each with the word standard that it is to be labelled in."""
    chosen = []
    for at, row in enumerate(raw, 1):
        if len(row.cells) <= longest:
            chosen.append(row._replace(standard=TREEBANK if at % 10 < treebank_tenths else COMMON))
            if (characters := characters - len(row.cells)) <= 0:
                break
    return chosen


def labelled(teacher: Network, some: Sequence[Row]) -> Rows:
    done: list[Row] = []
    for standard in (TREEBANK, COMMON):
        part = Rows.of([row for row in some if row.standard == standard])
        found, cells = annotate(teacher, part, standard), part.cells
        ends = found[:, FOUND_CUT] == 1
        cells[:, CUTS[standard]], cells[:, ENTITY] = ends, found[:, FOUND_ENTITY]
        cells[:, CUTS[1 - standard]] = found[:, rows.OTHER_CUT]
        cells[:, rows.OPEN], cells[ends, rows.TAG :] = 0, found[ends, rows.FOUND_TAG :]
        cells[cells[:, HEAD] == 0, rows.RELATION] = UNKNOWN
        done += part
    for row in done:
        mark_drafts(row.cells, ["WORK"])
    return Rows.of(done)


@torch.no_grad()
def annotate(network: Network, some: Rows, standard: int) -> np.ndarray:
    """[characters, FOUND]."""
    device = network.embedding.table.device
    found = torch.zeros(len(some.cells), len(FOUND), dtype=torch.int16, device=device)
    network.eval()
    for batch, places in in_order(some, standard, _BATCH_CHARACTERS[device.type], device):
        with quick_products(device):
            encoded = network.encode(batch.characters)
            words = batch.words(encoded.cuts)
            scores = network.score(encoded, words)
            columns = scores.arcs.argmax(-1)
            relations = network.relations(scores, columns)
        by_word = [
            words.mask,
            words.mask,
            _entity_tags(scores, words),
            scores.tags.argmax(-1),
            (columns + 1) * (columns != words.places),
            relations.argmax(-1),
        ]
        offsets = places - places[:, :1]
        ends = words.lasts.where(words.mask, places.shape[1])
        owners = torch.searchsorted(ends, offsets).clamp(max=len(words.places) - 1)
        cells = pick(torch.stack(by_word, -1), owners)
        other = batch._replace(standards=1 - batch.standards)
        cells[:, :, rows.OTHER_CUT] = other.word_ends(encoded.cuts)
        cells[:, :, FOUND_CUT] = pick(words.lasts, owners) == offsets
        cells[:, :, FOUND_ENTITY] += (
            cells[:, :, FOUND_ENTITY] % 2 * (pick(words.firsts, owners) < offsets)
        )
        found[places[batch.characters > 0]] = cells[batch.characters > 0].short()
    return found.cpu().numpy()


def _entity_tags(scores: Scores, words: Words) -> Tensor:
    best, lasts = scores.entities.max(2)
    likely = best > 0
    later = (words.places[:, None] < words.places) & (words.places <= lasts[:, :, None])
    holds, first_wins = likely[:, :, None] & later, best[:, :, None] >= best[:, None]
    begins = likely & ~(holds & first_wins).any(1) & ~(holds & ~first_wins).any(2)
    continues = (holds & begins[:, :, None]).any(1)
    groups = (~continues).cumsum(1)
    votes = (groups[:, :, None] == groups[:, None]).float() @ scores.labels.log_softmax(-1)
    return (2 * votes.argmax(-1) + 1 + continues) * (begins | continues)


def rough_scores(network: Network, gold: Rows) -> dict[str, float]:
    """F1, to follow a run by. Unlike LAS, `arcs` counts a relation's subtype."""
    standard = gold[0].standard if gold[0].standard != UNKNOWN else COMMON
    found, cells = annotate(network, gold, standard), gold.cells
    scores = {}
    if gold[0].standard != UNKNOWN:
        given = _words(gold, cells[:, [CUTS[standard], HEAD, rows.RELATION]])
        own = _words(gold, found[:, [FOUND_CUT, FOUND_HEAD, FOUND_RELATION]])
        scores["words"] = _f1(*({each[:2] for each in side} for side in (given, own)))
        if cells[-1, HEAD] != UNKNOWN:
            scores["arcs"] = _f1(given, own)
    given, own = (
        {each for each in entities_of(tags) if not label_bits(each[2:]) & cells[each[0], rows.OPEN]}
        for tags in (cells[:, ENTITY], found[:, FOUND_ENTITY])
    )
    return scores | ({"entities": _f1(given, own)} if given else {})


def _words(some: Rows, columns: np.ndarray) -> set[tuple]:
    """Each word's span, its head's and its relation, from columns of cuts and those two."""
    lasts = np.flatnonzero(columns[:, 0] == 1)
    _, heads, relations = columns[lasts].T
    sentence_starts = some.bounds[np.searchsorted(some.bounds, lasts, "right") - 1]
    starts = np.append(0, lasts[:-1] + 1)
    places = np.searchsorted(lasts, sentence_starts) + np.maximum(heads, 1) - 1
    table = [
        starts,
        lasts,
        *(each * (heads > 0) for each in (starts[places], lasts[places], relations)),
    ]
    return set(map(tuple, np.stack(table, 1).tolist()))


def _f1(given: set[tuple], found: set[tuple]) -> float:
    return round(200 * len(given & found) / (len(given) + len(found)), 2)
