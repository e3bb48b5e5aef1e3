import shutil
import time

import keras_hub
import numpy as np
import pytest
import tensorflow as tf
from safetensors.numpy import load_file, save_file

from keras_zhparse import ZhparseError
from keras_zhparse.models.joint import bert_files
from keras_zhparse.models.joint.bert_files import read_bert
from keras_zhparse.models.joint.transformer import Transformer
from keras_zhparse.models.storage import load_network
from keras_zhparse.training.initialisation import new_network
from tests import tiny


def changed_copy(folder, out, change):
    shutil.copytree(folder, out, dirs_exist_ok=True)
    save_file(change(load_file(out / "model.safetensors")), out / "model.safetensors")
    return out


def test_both_encoders_compute_what_kerashub_does_and_need_no_pooler(
    bert_folder, tmp_path, networks
):
    ids, mask = tf.constant([[2, 7, 9, 3], [2, 8, 3, 0]]), tf.sequence_mask([4, 3])
    inputs = {"token_ids": ids, "segment_ids": 0 * ids, "padding_mask": mask}
    expected = keras_hub.models.BertBackbone.from_preset(str(bert_folder))(inputs)[
        "sequence_output"
    ]
    changed_copy(
        bert_folder, tmp_path, lambda old: {k: v for k, v in old.items() if "pooler" not in k}
    )

    bert = Transformer(read_bert(str(tmp_path), 2), 2)
    states = bert.layer(1, bert.layer(0, bert.embed(ids), mask), mask)
    np.testing.assert_allclose(states[mask], expected[mask], atol=1e-4)
    stored = new_network(tiny.config("joint-bert", tmp_path), networks("joint").labels, ["书"], {})
    states = stored.encoder.backbone(inputs)["sequence_output"]
    np.testing.assert_allclose(states[mask], expected[mask], atol=1e-4)


def test_a_model_with_adapters_takes_only_its_own_bert(model_folders, bert_folder, tmp_path):
    folder = model_folders("joint-adapters")
    assert load_network(
        folder, changed_copy(bert_folder, tmp_path, dict)
    ).settings.adapters.source == str(tmp_path)
    changed = "bert.encoder.layer.1.output.dense.bias"
    changed_copy(bert_folder, tmp_path, lambda old: old | {changed: 2 * old[changed]})
    with pytest.raises(ZhparseError, match="not the BERT"):
        load_network(folder, tmp_path)
    with pytest.raises(ZhparseError, match="needs no BERT"):
        load_network(model_folders("joint"), bert_folder)


def test_a_bert_that_cannot_be_had_names_the_cause(bert_folder, tmp_path, monkeypatch):
    def not_cached(*_, local_files_only, **__):
        assert local_files_only
        raise FileNotFoundError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", not_cached)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", lambda _: time.sleep(5))
    monkeypatch.setattr(bert_files, "_ANSWER_SECONDS", 0.01)
    for source, layers, message in [
        ("google-bert/bert-base-chinese", 1, "no answer.*HF_ENDPOINT.*--bert"),
        (tmp_path, 1, "lacks config.json"),
        (bert_folder, 3, "fewer than the 3 layers"),
    ]:
        with pytest.raises(ZhparseError, match=message):
            read_bert(str(source), layers)
