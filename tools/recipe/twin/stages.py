"""Training the teacher, labelling the raw text, and training a student."""

import json
import logging
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file

from recipe import rows
from recipe.rows import (
    COMMON,
    ENTITY,
    ENTITY_LABELS,
    FOUND_CUT,
    FOUND_ENTITY,
    SIZE_POWER,
    Rows,
    read_folder,
)
from recipe.twin.batches import Rounds, Source
from recipe.twin.encoders import AdaptedBertEncoder, Bert
from recipe.twin.labelling import annotate
from recipe.twin.layers import Settings, keras_weights
from recipe.twin.network import Network
from recipe.twin.training import fit
from recipe.twin.vocabulary import commonest_strings

log = logging.getLogger(__name__)
_SURE_LOGIT = 2.0  # of an entity that others may be swapped in for
_PLENTIFUL = ("PER", "LOC", "DATE", "QUANTITY")  # in encyclopedias


class Workshop:
    _takes_gpu = True

    def __init__(self, work: Path, bert: Path, plans: dict[str, Settings]) -> None:
        self._work, self._bert_folder, self._plans = work, bert, plans
        self._device = torch.device(
            "cuda" if self._takes_gpu and torch.cuda.is_available() else "cpu"
        )
        self._about = json.loads((work / "material/about.json").read_bytes())
        self._train, self._dev, self._pools = (
            read_folder(work / "material" / part) for part in ("train", "dev", "pools")
        )
        torch.set_flush_denormal(True)
        torch.set_float32_matmul_precision("high")
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape

    def run(self, stage: str, out: Path) -> None:
        if stage == "teacher":
            self._train_new(stage, *self._segmented(), [], out)
        elif stage == "labels":
            self._label(out)
        else:
            self._train_student(stage, out)

    def _label(self, out: Path) -> None:
        for name, raw in self._raw.items():
            if not (out / f"{name}.npy").exists():
                np.save(out / "partial.npy", annotate(self._teacher, raw, COMMON, _SURE_LOGIT))
                (out / "partial.npy").replace(out / f"{name}.npy")

    def _train_student(self, name: str, out: Path) -> None:
        found = {each: np.load(self._work / "labels" / f"{each}.npy") for each in self._raw}
        mix = self._plans["mixes"]["student"]
        sources = self._raw_sources(mix["raw"][0])
        characters = np.concatenate([raw.cells[:, rows.CHARACTER] for raw in self._raw.values()])
        whole = np.concatenate(list(found.values()))
        for kind, wanted in (
            ("named", ENTITY_LABELS),
            ("scarce", set(ENTITY_LABELS) - set(_PLENTIFUL)),
        ):
            tags = [2 * ENTITY_LABELS.index(label) + 1 for label in wanted]
            parts = [_with_entities(self._raw[each], found[each], tags) for each in found]
            total = sum(len(part) ** SIZE_POWER for part in parts)
            share, swaps = mix[kind]
            sources += [
                Source(p, share * len(p) ** SIZE_POWER / total, swaps) for p in parts if len(p)
            ]
        more, cuts = self._segmented()
        characters, cuts = np.append(characters, more), np.append(whole[:, FOUND_CUT], cuts)
        self._train_new(name, characters, cuts, sources, out, self._teacher)

    def _raw_sources(self, share: float) -> list[Source]:
        total = sum(len(raw.cells) ** SIZE_POWER for raw in self._raw.values())
        return [
            Source(raw, share * len(raw.cells) ** SIZE_POWER / total) for raw in self._raw.values()
        ]

    def _segmented(self) -> tuple[np.ndarray, np.ndarray]:
        """The characters whose words are given, and the cuts after them."""
        parts = [
            self._train[name].cells[:, [rows.CHARACTER, rows.CUTS[self._train[name][0].standard]]]
            for name in ("gsd", "gsd-common", "own", "gcdt")
        ]
        characters, cuts = np.concatenate(parts).T
        return characters, cuts

    def _train_new(
        self,
        name: str,
        characters: np.ndarray,
        cuts: np.ndarray,
        sources: list[Source],
        out: Path,
        teacher: Network | None = None,
    ) -> None:
        plan = self._plans[name]
        settings, schedule = plan["settings"], plan["schedule"]
        strings = commonest_strings(characters, cuts, settings["embedding"], self._device)
        torch.manual_seed(0)
        network = Network(settings, self._about, strings, None if teacher else self._bert)
        mix = self._plans["mixes"]["student" if teacher else "teacher"]
        sources += [Source(each, *mix[kind]) for kind, each in self._train.items()]
        self._fit(network, sources, schedule, out / "checkpoint.safetensors", teacher)
        self._write(network, out)

    def _fit(
        self,
        network: Network,
        sources: list[Source],
        schedule: Settings,
        checkpoint: Path,
        teacher: Network | None,
    ) -> None:
        rounds = Rounds(sources, self._pools, schedule["batch_characters"])
        fit(network.to(self._device), rounds, schedule, self._dev, checkpoint, teacher)

    def _write(self, network: Network, out: Path) -> None:
        if isinstance(network.encoder, AdaptedBertEncoder):  # it will label, and teach
            own = {key: each.half().cpu().numpy() for key, each in network.state_dict().items()}
            save_file(own, out / "twin.safetensors")
        weights = {key: each.astype(np.float16) for key, each in keras_weights(network).items()}
        save_file(weights, out / "weights.safetensors")
        (out / "strings.json").write_text(
            json.dumps(network.strings, ensure_ascii=False), encoding="utf-8"
        )

    @cached_property
    def _raw(self) -> dict[str, Rows]:
        return read_folder(self._work / "material/raw")

    @cached_property
    def _bert(self) -> Bert:
        return Bert(self._bert_folder, self._work / "material/tokens.npz", self._device)

    @cached_property
    def _teacher(self) -> Network:
        strings = json.loads((self._work / "teacher/strings.json").read_bytes())
        network = Network(self._plans["teacher"]["settings"], self._about, strings, self._bert)
        network.load_state_dict(load_file(self._work / "teacher/twin.safetensors"))
        network.to(self._device).requires_grad_(False).eval()
        assert isinstance(network.encoder, AdaptedBertEncoder)
        network.encoder.settled = network.encoder.adapted_kernels()
        return network


def _with_entities(raw: Rows, found: np.ndarray, tags: list[int]) -> Rows:
    """The rows in which the teacher found one of the `tags`, with all that it found marked."""
    cells, marks = raw.cells.copy(), found[:, FOUND_ENTITY]
    cells[:, ENTITY] = marks
    following = np.roll(marks, -1)
    cells[
        np.flatnonzero((following % 2 == 1) | ((marks > 0) & (following == 0)))[:, None], rows.CUTS
    ] = 1
    return raw.chosen(np.add.reduceat(np.isin(marks, tags), raw.bounds[:-1]) > 0, cells)
