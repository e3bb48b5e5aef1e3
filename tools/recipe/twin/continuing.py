"""The short way, for two CPU cores: a release's teacher and student learn the recipe's data.

Only the teacher's heads move. It labels a little raw text. The student learns those labels, and
where a row has none, the chances that it gave before.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from safetensors.torch import load_file

from recipe import rows
from recipe.drafts import mark_drafts
from recipe.rows import COMMON, ENTITY, ENTITY_LABELS, TAG, TREEBANK, UNKNOWN, Row, Rows
from recipe.twin.batches import Source
from recipe.twin.eight_bit import EightBitStates
from recipe.twin.encoders import AdaptedBertEncoder
from recipe.twin.inheriting import inherited
from recipe.twin.labelling import annotate
from recipe.twin.network import Network
from recipe.twin.stages import Workshop

_LONGEST, _SIZE_POWER = 90, 0.6
_SWAPPED = ("PER", "ORG", "PRODUCT", "WORK", "TIME", "MONEY")


class ShortWorkshop(Workshop):
    _takes_gpu = False

    def run(self, stage: str, out: Path) -> None:
        if stage == "labels":
            return self._label(out)
        plan, guide = self._plans[stage], None
        if stage == "teacher":
            network = self._first_teacher(remember=True)
        else:
            network, guide = self._first(stage), self._first(stage, own_lists=True)
            guide.requires_grad_(False).eval().teaches_entities = False
        first = {name: each.detach().clone() for name, each in network.named_parameters()}
        for number, phase in enumerate(plan["phases"]):
            sources = self._sources(phase["mix"])
            self._fit(
                network, sources, phase["schedule"], out / f"phase-{number}.safetensors", guide
            )
        # A step back towards the first weights undoes forgetting, and costs the new labels little.
        for name, weights in network.named_parameters():
            if ".entities." not in name:
                weights.data.lerp_(first[name], plan["step_back"])
        return self._write(network, out)

    def _first(self, name: str, own_lists: bool = False) -> Network:
        stem, bert = self._work / "first" / name, self._bert if name == "teacher" else None
        return inherited(stem, self._plans[name]["settings"], self._about, bert, own_lists)

    def _first_teacher(self, remember: bool) -> Network:
        network = self._first("teacher")
        assert isinstance(network.encoder, AdaptedBertEncoder)
        network.encoder.adapters.requires_grad_(False)
        network.encoder.stand_in = EightBitStates(network.encoder, remember)
        return network

    def _sources(self, mix: dict[str, list[float]]) -> list[Source]:
        sources = [Source(each, *mix[kind]) for kind, each in self._train.items()]
        if "raw" in mix:
            sources += self._raw_sources(mix["raw"][0])
        if "labelled" in mix:
            shards = rows.read_folder(self._work / "labels").values()
            labelled = [shard[at] for shard in shards for at in range(len(shard))]
            tags = [2 * ENTITY_LABELS.index(label) + 1 for label in _SWAPPED]
            named = [_without_tree(r) for r in labelled if np.isin(r.cells[:, ENTITY], tags).any()]
            for kind, some in (("labelled", labelled), ("named", named)):
                sources += [Source(Rows.of(some), *mix[kind])] if some else []
        return sources

    def _label(self, out: Path) -> None:
        teacher, marked = self._first_teacher(remember=False), self._train["marked"]
        teacher.load_state_dict(load_file(self._work / "teacher/twin.safetensors"))
        numbers = map(str, range(self._plans["labels"]["shards"]))
        shards = dict(zip(numbers, self._shards(), strict=False))
        own = [marked[at]._replace(standard=COMMON) for at in range(len(marked))]
        for name, some in {"marked": own, **shards}.items():
            if not (out / f"{name}.npz").exists():
                _labelled(teacher, some).write(scratch := self._work / "partial.npz")
                scratch.replace(out / f"{name}.npz")

    def _shards(self) -> Iterator[list[Row]]:
        """Each holds every genre. A genre is known by how its files' names begin."""
        plan = self._plans["labels"]
        genres = {
            name: next(each for start, each in plan["genres"].items() if name.startswith(start))
            for name in self._raw
        }
        sizes = {
            name: genres[name]["weight"] * len(raw.cells) ** _SIZE_POWER
            for name, raw in self._raw.items()
        }
        taken = dict.fromkeys(self._raw, 0)
        while True:
            shard = []
            for name, raw in self._raw.items():
                room = plan["shard_characters"] * sizes[name] / sum(sizes.values())
                while room > 0 and taken[name] < len(raw):
                    row, taken[name] = raw[taken[name]], taken[name] + 1
                    if len(row.cells) <= _LONGEST:
                        room -= len(row.cells)
                        as_treebank = taken[name] % 10 < genres[name]["treebank_tenths"]
                        shard.append(row._replace(standard=TREEBANK if as_treebank else COMMON))
            yield shard


def _labelled(teacher: Network, some: Sequence[Row]) -> Rows:
    done: list[Row] = []
    for standard in (TREEBANK, COMMON):
        part = Rows.of([row for row in some if row.standard == standard])
        found, cells = annotate(teacher, part, standard), part.cells
        ends = found[:, rows.FOUND_CUT] == 1
        cells[:, rows.CUTS[standard]], cells[:, ENTITY] = ends, found[:, rows.FOUND_ENTITY]
        cells[:, rows.OPEN], cells[ends, TAG:] = 0, found[ends, rows.FOUND_TAG :]
        cells[cells[:, rows.HEAD] == 0, rows.RELATION] = UNKNOWN
        done += (part[at] for at in range(len(part)))
    for row in done:
        mark_drafts(row.cells, ["WORK"])
    return Rows.of(done)


def _without_tree(row: Row) -> Row:
    """Any name can then be swapped in."""
    cells = row.cells.copy()
    cells[:, TAG:] = UNKNOWN
    return Row(cells, row.standard)
