"""Training the teacher, labelling raw text with it, and training the students."""

import json
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file

from recipe.rows import ENTITY, ENTITY_LABELS, TAG, UNKNOWN, Row, Rows, read_folder
from recipe.silver import phrased_rows
from recipe.twin.adapted_bert import AdaptedBertEncoder
from recipe.twin.batches import Rounds, Source
from recipe.twin.bert import Bert
from recipe.twin.first_vectors import start_tables
from recipe.twin.labelling import chosen_rows, labelled
from recipe.twin.layers import Settings, keras_weights
from recipe.twin.network import Network
from recipe.twin.over_characters import over_characters
from recipe.twin.training import fit
from recipe.twin.vocabulary import commonest_strings

_CONTINUES = {"refined": "teacher", "phrases": "student"}
_SWAPPED = ("PER", "ORG", "PRODUCT", "WORK", "TIME", "MONEY")
# A set of raw text is drawn from by this power of its size, so that small genres are heard.
_SIZE_POWER = 0.7


class Workshop:
    def __init__(self, work: Path, bert: Path, plans: dict[str, Settings]) -> None:
        self._work, self._bert_folder, self._plans = work, bert, plans
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._about = json.loads((work / "material/about.json").read_bytes())
        self._train, self._dev, self._pools = (
            read_folder(work / "material" / part) for part in ("train", "dev", "pools")
        )
        torch.set_flush_denormal(True)
        torch.set_float32_matmul_precision("high")
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape

    def run(self, stage: str, out: Path) -> None:
        if stage == "labels":
            return self._label(out)
        plan, guide = self._plans[stage], None
        if stage == "encoder":
            guide = self._trained("student")
            network = over_characters(guide, plan["settings"], self._about, self._labelled())
        elif stage in _CONTINUES:
            network = self._trained(_CONTINUES[stage], learns=True)
        else:
            network = self._untrained(stage)
        if stage == "student" and not any(out.glob("phase-*.safetensors")):
            start_tables(network, self._trained("teacher"))
        first = {name: each.detach().clone() for name, each in network.named_parameters()}
        for number, phase in enumerate(plan["phases"]):
            schedule, checkpoint = phase["schedule"], out / f"phase-{number}.safetensors"
            rounds = Rounds(self._sources(phase["mix"]), self._pools, schedule["batch_characters"])
            fit(network.to(self._device), rounds, schedule, self._dev, checkpoint, guide)
        # A mean with the stage's first weights wins back the arcs that learning phrases costs.
        for name, weights in network.named_parameters():
            if not name.startswith("spans."):
                weights.data.lerp_(first[name].to(self._device), plan.get("step_back", 0))
        return _write(network, out)

    def _untrained(self, stage: str) -> Network:
        sets = [self._train[name] for name in ("gsd", "gsd-common", "own", "gcdt")]
        sets += [self._labelled()] if stage == "student" else []
        settings, bert = self._plans[stage]["settings"], self._bert if stage == "teacher" else None
        strings = commonest_strings(sets, settings["embedding"], self._device)
        torch.manual_seed(0)
        network = Network(settings, self._about, strings, bert).to(self._device)
        return self._quickened(network, fix_adapters=False)

    def _trained(self, stage: str, learns: bool = False) -> Network:
        strings = json.loads((self._work / stage / "strings.json").read_bytes())
        bert = self._bert if stage == "teacher" else None
        network = Network(self._plans[stage]["settings"], self._about, strings, bert)
        network.load_state_dict(load_file(self._work / stage / "twin.safetensors"))
        network.to(self._device).requires_grad_(learns).eval()
        return self._quickened(network, fix_adapters=not learns)

    def _quickened(self, network: Network, fix_adapters: bool) -> Network:
        if isinstance(encoder := network.encoder, AdaptedBertEncoder):
            encoder.multiply(self._device.type == "cpu", fix_adapters)
            if self._plans["teacher"].get("compiled"):
                encoder.compile_layers()
        return network

    def _label(self, out: Path) -> None:
        teacher = self._trained("teacher")
        treeless = {name: self._train[name] for name in ("marked", "aishell-ner")}
        for name, each in (self._raw | treeless).items():
            if not (out / f"{name}.npz").exists():
                genres = self._plans["labels"].items()
                genre = next(plan for start, plan in genres if name.startswith(start))
                scratch = self._work / f"partial-{name}.npz"
                labelled(teacher, chosen_rows(each, **genre)).write(scratch)
                scratch.replace(out / f"{name}.npz")

    def _sources(self, mix: dict[str, list[float]]) -> list[Source]:
        sources = [Source(each, *mix[kind]) for kind, each in self._train.items() if kind in mix]
        for kind in (kind for kind in mix if kind.startswith("raw")):  # or raw-GENRE
            sets = [raw for name, raw in self._raw.items() if f"raw-{name}".startswith(kind)]
            sizes = [len(raw.cells) ** _SIZE_POWER for raw in sets]
            sources += map(Source, sets, (mix[kind][0] * size / sum(sizes) for size in sizes))
        for kind in (kind for kind in mix if kind.startswith("labelled")):  # likewise
            sources.append(Source(self._labelled(kind), *mix[kind]))
        if "phrased" in mix:
            phrased = phrased_rows(self._work, self._plans["phrases"]["every"])
            sources.append(Source(phrased, *mix["phrased"]))
        if "named" in mix:
            tags = [2 * ENTITY_LABELS.index(label) + 1 for label in _SWAPPED]
            named = [
                _without_tree(r)
                for r in self._labelled()
                if np.isin(r.cells[:, ENTITY], tags).any()
            ]
            sources.append(Source(Rows.of(named), *mix["named"]))
        return [each for each in sources if len(each.rows)]  # the raw text may lack a genre

    @cached_property
    def _raw(self) -> dict[str, Rows]:
        return read_folder(self._work / "material/raw")

    def _labelled(self, kind: str = "labelled") -> Rows:
        sets = read_folder(self._work / "labels").items()
        return Rows.of(
            [r for name, each in sets if f"labelled-{name}".startswith(kind) for r in each]
        )

    @cached_property
    def _bert(self) -> Bert:
        return Bert(self._bert_folder, self._work / "material/tokens.npz", self._device)


def _write(network: Network, out: Path) -> None:
    own = {key: each.half().cpu().numpy() for key, each in network.state_dict().items()}
    save_file(own, out / "twin.safetensors")
    weights = {key: each.astype(np.float16) for key, each in keras_weights(network).items()}
    save_file(weights, out / "weights.safetensors")
    strings = json.dumps(network.strings, ensure_ascii=False)
    (out / "strings.json").write_text(strings, encoding="utf-8")


def _without_tree(row: Row) -> Row:
    """Any name can then be swapped in."""
    cells = row.cells.copy()
    cells[:, TAG:] = UNKNOWN
    return Row(cells, row.standard)
