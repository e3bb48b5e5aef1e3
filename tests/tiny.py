"""Small models of every preset, and the texts to try them on."""

import dataclasses
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import keras
import numpy as np
import pytest
from safetensors.numpy import save_file

import keras_zhparse
from keras_zhparse.models.config import override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.training.annotation import annotate, annotate_forms
from keras_zhparse.training.batching import pad, unpack
from keras_zhparse.training.examples import make_examples
from keras_zhparse.training.initialisation import new_network
from keras_zhparse.training.inventory import collect_labels, collect_strings
from keras_zhparse.treebank import read_treebank

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests/data"
DEMO = Path(keras_zhparse.__file__).parent / "treebank" / "demo.mrg"
CASES = [json.loads(line) for line in (DATA / "cases/raw-text.jsonl").read_bytes().splitlines()]
USER_DICT = ["art", "云杉岭 NR"]
# One preset of each system, to keep the suite short. ZHPARSE_ALL_PRESETS=1 trains and exports all.
ALL_PRESETS = bool(os.environ.get("ZHPARSE_ALL_PRESETS"))
slowest = pytest.mark.skipif(not ALL_PRESETS, reason="slow; set ZHPARSE_ALL_PRESETS=1")
SLOW_TEST_PRESETS = list(PRESETS) if ALL_PRESETS else ["joint", "kmcnn", "stack-tree-lstm"]
SIZES = {
    "embedding": {"size": 16},
    "ngrams": {"units": 16},
    "convolutions": {"width": 32, "dilations": [1, 2]},
    "bert": {"frozen_layers": 2, "width": 32},
    "adapters": {"frozen_layers": 1, "adapted_layers": 1, "rank": 4, "width": 32},
    "kmcnn": {"filters": 24, "hidden": 64},
    "recursive": {"units": 24},
    "tagger": {"hidden": 24, "tag_size": 4},
    "transitions": {"units": 16, "hidden": 32, "tag_size": 4},
    "graph": {"units": 24, "layers": 1, "arc_size": 24, "label_size": 24},
    "spans": {"size": 24},
}


def sizes(name):
    return {part: dict(size) for part, size in SIZES.items() if getattr(PRESETS[name], part)}


def config(name, bert_folder=None):
    changes = sizes(name)
    for part in {"bert", "adapters"} & changes.keys():
        changes[part]["source"] = str(bert_folder)
    return override(PRESETS[name], changes)


@cache
def sentences():
    """The demo treebank, with made-up UPOS and relations so that every column is in play."""

    def labelled(word):
        relation = f"of-{word.xpos.lower()}" if word.head else "root"
        return word._replace(upos=word.xpos[0], deprel=relation)

    return [
        dataclasses.replace(each, words=tuple(map(labelled, each.words)))
        for each in read_treebank(DEMO)
    ]


def untrained(settings):
    keras.utils.set_random_seed(0)
    annotated = annotate(sentences(), settings, {})
    strings = collect_strings(annotated, settings.embedding)
    network = new_network(settings, collect_labels(annotated), strings, {})
    random = np.random.default_rng(0)
    for weight in network.trainable_weights:  # so that no score is a tie at zero
        weight.assign_add(random.normal(0, 0.2, weight.shape).astype("float32"))
    return network


def examples(network, chosen):
    forms = annotate_forms(chosen, (), network.settings, {})
    return [each for each, *_ in make_examples(forms, network.labels, network.settings)]


def batch_and_gold(network, chosen):
    return unpack(pad(examples(network, chosen)))


def write_bert(folder, width=32, layers=2):
    """A BERT with random weights, in Hugging Face's layout."""
    characters = sorted({character for each in sentences() for character in each.text})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "##a", *characters]
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n", encoding="utf-8")
    settings = {"model_type": "bert", "vocab_size": len(tokens), "num_hidden_layers": layers}
    settings |= {"num_attention_heads": 2, "hidden_size": width, "intermediate_size": width}
    settings |= {"max_position_embeddings": 512, "type_vocab_size": 2, "hidden_dropout_prob": 0.1}
    (folder / "config.json").write_text(json.dumps(settings))
    rows = {"word": len(tokens), "position": 512, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (size, width) for name, size in rows.items()}
    dense, norms = ["pooler.dense"], ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        dense += [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        dense += [
            f"{layer}.{name}.dense" for name in ("attention.output", "intermediate", "output")
        ]
        norms += [f"{layer}.{name}.LayerNorm" for name in ("attention.output", "output")]
    for name in dense:
        shapes |= {f"{name}.weight": (width, width), f"{name}.bias": (width,)}
    shapes |= {f"{name}.{part}": (width,) for name in norms for part in ("gamma", "beta")}
    random = np.random.default_rng(0)
    # Scales near 1 and small mixing let a character's identity reach the top, as in a real BERT.
    weights = {
        f"bert.{name}": random.normal(
            name.endswith("gamma"), 1.0 if "word_embeddings" in name else 0.1, shape
        ).astype("float32")
        for name, shape in shapes.items()
    }
    save_file(weights, folder / "model.safetensors")
    return folder


def command(*arguments):
    return [sys.executable, "-m", "keras_zhparse", *map(str, arguments)]


def run_in_new_process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, timeout=300, **options)
