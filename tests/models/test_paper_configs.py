"""The configurations that docs/papers.md gives, read from that page."""

import json
import re

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.config import override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.storage import load_network, save_network
from keras_zhparse.parsing.local import Parser
from keras_zhparse.training.stepper import Stepper
from tests import tiny
from tests.test_invariants import check

PAGE = (tiny.ROOT / "docs/papers.md").read_text(encoding="utf-8")
CONFIGS = dict(re.findall(r"`--preset (\S+)`[^`]*`--config`[^`]*```json(.*?)```", PAGE, re.DOTALL))
NEITHER_HAS = {
    "training": {"clip_norm": 0, "decay": False, "embedding_rate": 1},
    "embedding": {"forget": 0},
    "convolutions": None,
}
# The first paper's Table 1, and the second's sections 3.5 and 5.1.
PUBLISHED = {
    "kmcnn": [
        {"kmcnn": {"windows": [5, 3], "k": [5, 3], "filters": 200, "hidden": 300, "kappa": 0.05}},
        {"embedding": {"size": 50}, "training": {"learning_rate": 0.02, "l2": 0.0001}},
    ],
    "stack-tree-lstm": [
        {"embedding": {"size": 200}, "ngrams": {"units": 200, "orders": 4, "dropout": 0.5}},
        {"transitions": {"units": 200, "tag_size": 32, "hidden": 400, "dropout": 0.5}},
        {"training": {"optimizer": "adam", "learning_rate": 0.001, "beta_2": 0.999}},
    ],
}


@pytest.mark.parametrize("preset", PUBLISHED)
def test_a_papers_config_has_its_published_values(preset):
    config = override(PRESETS[preset], json.loads(CONFIGS[preset]))
    for values in (NEITHER_HAS, *PUBLISHED[preset]):
        assert override(config, values) == config


@pytest.mark.parametrize("preset", PUBLISHED)
def test_a_papers_config_takes_a_step_saves_and_parses(preset, tmp_path):
    config = override(PRESETS[preset], json.loads(CONFIGS[preset]))
    sizes = {part: size for part, size in tiny.SIZES.items() if getattr(config, part)}
    network = tiny.untrained(override(config, sizes))
    sentences = tiny.sentences()[:3]
    examples, before = tiny.examples(network, sentences), network.embedding.table.numpy()
    Stepper(network, tf.distribute.get_strategy(), examples[0]).step(examples, 0.001, 1, 1.0)
    assert all(np.isfinite(each).all() for each in network.get_weights())
    assert not np.array_equal(network.embedding.table.numpy(), before)

    save_network(network, tmp_path, {})
    loaded = load_network(tmp_path)
    assert loaded.settings == network.settings
    parser = Parser(loaded, user_dict=["云杉岭 NR"])
    texts = [*(each.text for each in sentences), "好", "哈" * 9, "云杉岭有 cartoon 1.5。"]
    documents = list(parser.parse_many(texts))
    assert documents == [parser.parse(text) for text in texts]
    for document in documents:
        check(document)
    assert ("云杉岭", "NR") in [(word.text, word.xpos) for word in documents[-1].words]
