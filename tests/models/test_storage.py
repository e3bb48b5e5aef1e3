import dataclasses
import json
import shutil
import zipfile

import numpy as np
import pytest

import keras_zhparse
from keras_zhparse import ZhparseError
from keras_zhparse.models.config import override
from keras_zhparse.models.migrations import migrate_config
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.storage import (
    BUNDLED,
    FORMAT_VERSION,
    load_network,
    model_folder,
    save_network,
)
from tests import tiny

MODELS = tiny.DATA / "models"


@pytest.mark.parametrize("folder", sorted(MODELS.glob("*/*")), ids=lambda p: "-".join(p.parts[-2:]))
def test_a_model_of_every_released_format_parses_as_it_did(folder, monkeypatch, untraced):
    """These folders are never rewritten: a new format version adds its own."""
    monkeypatch.chdir(folder)  # a model with adapters names the BERT beside it
    expected = json.loads((folder / "expected.json").read_bytes())
    documents = keras_zhparse.load(folder, words="treebank").parse_many(
        each["text"] for each in expected
    )
    found = [each.to_dict() for each in documents]
    for sentence in (sentence for each in expected for sentence in each["sentences"]):
        sentence.setdefault("entities", None)  # a key that format 1's release lacked
    assert found == expected


def test_format_2_keeps_its_second_standard_and_its_calibration():
    folder = MODELS / "format-2/joint"
    parser = keras_zhparse.load(folder, confidence=True)
    for record in json.loads((folder / "expected-common.json").read_bytes()):
        expected = keras_zhparse.Document.from_dict(record)
        found = parser.parse(expected.text)
        assert (found.words, found.entities) == (expected.words, expected.entities)
        for one, other in zip(found.sentences, expected.sentences, strict=True):
            np.testing.assert_allclose(one.confidences, other.confidences, atol=1e-3)


@pytest.mark.parametrize("folder", sorted(MODELS.glob("*/*")), ids=lambda p: "-".join(p.parts[-2:]))
def test_no_default_reaches_a_saved_model(folder, monkeypatch):
    """So a default may change. A new setting needs its old value in migrations.py."""
    monkeypatch.chdir(folder)
    with zipfile.ZipFile("model.keras") as archive:
        config = json.loads(archive.read("config.json"))["config"]
    migrate_config(config)
    complete = dataclasses.asdict(override(PRESETS["joint"], config["settings"]))
    for section, settings in complete.items():
        if isinstance(settings, dict):
            assert config["settings"][section].keys() == settings.keys()


def test_a_model_with_no_calibration_for_entities_gives_their_chances_and_takes_one(tmp_path):
    def chances(folder):
        parser = keras_zhparse.load(folder, tasks="ner", confidence=True, user_dict=["云杉岭 LOC"])
        documents = parser.parse_many([*(each.text for each in tiny.sentences()), "他去云杉岭"])
        sentences = [each for document in documents for each in document.sentences]
        assert all(len(each.entities) == len(each.entity_confidences) for each in sentences)
        *own, listed = (chance for each in sentences for chance in each.entity_confidences)
        assert (sentences[-1].entities[-1].text, listed) == ("云杉岭", 1)
        return np.array(own)

    network = load_network(MODELS / "format-2/joint")
    network.calibration["entity"] = (1.0, -np.log(2))  # half the odds
    save_network(network, tmp_path, {})
    raw = chances(MODELS / "format-2/joint")
    assert 0 < raw.min() < 0.99
    np.testing.assert_allclose(chances(tmp_path), raw / (2 - raw), atol=2e-4)


def test_the_current_format_has_its_models():
    assert (MODELS / f"format-{FORMAT_VERSION}" / "joint").is_dir()


@pytest.mark.parametrize("name", ["accurate", "kmcnn", "stack-tree-lstm"])
def test_a_folder_wins_over_the_shipped_model_of_its_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert model_folder(name) == BUNDLED / name
    (tmp_path / name).mkdir()
    assert model_folder(name).resolve() == (tmp_path / name).resolve()


def flip_a_byte(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("model.keras", None, "model.keras is missing"),
        ("model.keras", lambda data: data[: len(data) // 2], "truncated"),
        ("model.keras", flip_a_byte, "damaged"),
        ("model.json", lambda data: data[:10], "truncated"),
        ("model.json", lambda _: b'{"format_version": 99}', "99, newer.*Upgrade"),
    ],
)
def test_a_bad_model_says_what_is_wrong(name, spoil, message, model_folders, tmp_path):
    shutil.copytree(model_folders("joint"), tmp_path, dirs_exist_ok=True)
    path = tmp_path / name
    if spoil:
        path.write_bytes(spoil(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(ZhparseError, match=message):
        keras_zhparse.load(tmp_path)
