"""The last stages, in TensorFlow: each makes one shipped file or model."""

import json
import logging
import os
from pathlib import Path
from typing import Any

import keras_zhparse
from keras_zhparse.document import Sentence
from keras_zhparse.extract.frequencies import FREQUENCIES
from keras_zhparse.models.config import Config, override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.storage import BUNDLED, MANIFEST, load_network, save_narrow, save_network
from keras_zhparse.training.checkpoint import CHECKPOINT
from keras_zhparse.training.corpus import Corpus
from keras_zhparse.training.judging import Judge
from keras_zhparse.training.run import Run, train
from keras_zhparse.treebank import read_treebank
from keras_zhparse.treebank.common_words import to_common_words
from keras_zhparse.treebank.phrases import with_phrases
from recipe.frequencies import lexicon_words, write_frequencies
from recipe.material import gsd_with_entities
from recipe.narrowing import narrow_scorer
from recipe.packing import copy_compactly, unpacked
from recipe.rows import read_folder, text_of
from recipe.silver import silver_trees

log = logging.getLogger(__name__)
# For each joint model, the plan that gives its shape, and the stage that gives its weights.
_TWINS = {"accurate": ("teacher", "refined"), "bundled": ("student", "phrases")}
_SENTENCES_COUNTED = 10_000  # of each set of raw text


class Shipper:
    def __init__(
        self, data: Path, work: Path, package: Path, plans: dict[str, Any], bert: Path | None
    ) -> None:
        self._data, self._work, self._plans, self._bert = data, work, plans, bert
        self._material = work / "material"
        self._models = package / BUNDLED.name
        self._frequencies = package.joinpath(*FREQUENCIES.parts[-2:])

    def run(self, stage: str, folder: Path) -> None:
        if stage == "frequencies":
            return self._count_words()
        (self._calibrate if stage in _TWINS else self._train_head)(stage, folder)
        log.info("%s: %s", stage, json.loads((folder / MANIFEST).read_bytes())["dev_scores"])
        out = self._models / stage.removeprefix("bundled")
        copy_compactly(folder, out, tight=stage not in _TWINS)
        return self._teach_narrow_scorer() if stage == "bundled" else None

    def _config(self, name: str) -> Config:
        config = override(PRESETS[self._plans[name]["preset"]], self._plans[name]["settings"])
        if self._bert and config.adapters:
            return override(config, {"adapters": {"source": os.fspath(self._bert)}})
        return config

    def _own(self, part: str) -> list[Sentence]:
        return read_treebank(self._material / f"own-{part}.conllu")

    def _calibrate(self, stage: str, folder: Path) -> None:
        plan, twin = _TWINS[stage]
        network = unpacked(self._config(plan), self._material, self._work / twin)
        treebank, common = (
            Corpus(dev=list(map(with_phrases, each)))
            for each in (gsd_with_entities(self._data, "dev"), self._own("dev"))
        )
        verdict = Judge(network, Corpus(dev=treebank.dev, common=common)).judge()
        network.calibration = verdict.calibration
        save_network(network, folder, verdict.scores)

    def _train_head(self, stage: str, folder: Path) -> None:
        """A paper's parser, over the encoder that learnt from the teacher."""

        def gsd(part: str) -> list[Sentence]:
            trees = read_treebank(self._data / f"gsdsimp/{part}.conllu")
            return list(map(to_common_words, trees))

        plan, shared = self._plans[stage], self._plans["encoder"]["settings"]
        encoder = {part: shared[part] for part in ("embedding", "convolutions")}
        config = override(override(PRESETS[stage], encoder), plan["settings"])
        donor = unpacked(config, self._material, self._work / "encoder", heads=False)
        silver = list(silver_trees(self._work, plan["every"]))
        common = Corpus(gsd("train") + self._own("train"), gsd("dev"), silver)
        run = Run(folder, plan["epochs"], resume=(folder / CHECKPOINT).exists(), encoder_of=donor)
        train(config, Corpus(common=common), run)

    def _teach_narrow_scorer(self) -> None:
        """It imitates the bundled model as that is stored."""
        sets = [
            rows
            for part in ("raw", "train")
            for rows in read_folder(self._material / part).values()
        ]
        scorer = narrow_scorer(load_network(self._models), sets, **self._plans["narrow"])
        save_narrow(scorer, self._models)

    def _count_words(self) -> None:
        parser = keras_zhparse.load(self._models, tasks=["words"])
        sentences = (
            text_of(raw[at].cells)
            for raw in read_folder(self._material / "raw").values()
            for at in range(min(len(raw), _SENTENCES_COUNTED))
        )
        self._frequencies.parent.mkdir(exist_ok=True)
        write_frequencies(parser, sentences, lexicon_words(self._data), self._frequencies)
