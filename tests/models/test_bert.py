import shutil
import time

import numpy as np
import pytest
import tensorflow as tf
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

from keras_zhparse import ZhparseError
from keras_zhparse.models.joint import bert_files
from keras_zhparse.models.joint.bert_files import read_bert
from keras_zhparse.models.joint.transformer import Transformer
from keras_zhparse.models.storage import load_network, save_network
from keras_zhparse.training.initialisation import continued_network
from tests import tiny


def changed_copy(folder, out, change):
    shutil.copytree(folder, out, dirs_exist_ok=True)
    save_file(change(load_file(out / "model.safetensors")), out / "model.safetensors")
    return out


def bert_in_numpy(weights, ids, layers=2, heads=2):
    """Devlin et al. 2019, over one sentence, by Hugging Face's names."""

    def dense(name, inputs):
        return inputs @ weights[f"bert.{name}.weight"].T + weights[f"bert.{name}.bias"]

    def norm(name, inputs):
        standard = (inputs - inputs.mean(1, keepdims=True)) / inputs.std(1, keepdims=True)
        scale, offset = (weights[f"bert.{name}.LayerNorm.{part}"] for part in ("gamma", "beta"))
        return standard * scale + offset

    rows = {"word": ids, "position": range(len(ids)), "token_type": 0}
    tables = (weights[f"bert.embeddings.{name}_embeddings.weight"][at] for name, at in rows.items())
    states = norm("embeddings", sum(tables))
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        parts = (dense(f"{layer}.attention.self.{n}", states) for n in ("query", "key", "value"))
        attended = [
            softmax(query @ key.T / np.sqrt(key.shape[1]), axis=1) @ value
            for query, key, value in zip(*(np.hsplit(each, heads) for each in parts), strict=True)
        ]
        states += dense(f"{layer}.attention.output.dense", np.hstack(attended))
        states = norm(f"{layer}.attention.output", states)
        inner = dense(f"{layer}.intermediate.dense", states)
        states += dense(f"{layer}.output.dense", inner * (1 + erf(inner / np.sqrt(2))) / 2)
        states = norm(f"{layer}.output", states)
    return states


def test_the_transformer_is_bert_and_needs_no_pooler(bert_folder, tmp_path, networks):
    rows, weights = [[2, 7, 9, 3], [2, 8, 3]], load_file(bert_folder / "model.safetensors")
    expected = np.vstack([bert_in_numpy(weights, row) for row in rows])
    changed_copy(
        bert_folder, tmp_path, lambda old: {k: v for k, v in old.items() if "pooler" not in k}
    )
    files = read_bert(str(tmp_path), 2)
    ids, mask = tf.ragged.constant(rows).to_tensor(), tf.sequence_mask([4, 3])
    constant = Transformer(files.heads, list(map(tf.constant, files.arrays)))
    for bert in (constant, networks("joint-bert").encoder.bert):
        states = bert.layer(1, bert.layer(0, bert.embed(ids), mask), mask)
        np.testing.assert_allclose(states[mask], expected, atol=2e-3)  # GELU is approximated


def test_a_stored_bert_needs_no_files_and_is_carried_on(bert_folder, tmp_path):
    source = changed_copy(bert_folder, tmp_path / "bert", dict)
    network = tiny.untrained(tiny.config("joint-bert", source))
    save_network(network, tmp_path, {})
    shutil.rmtree(source)
    loaded = load_network(tmp_path)
    continued = continued_network(loaded.settings, loaded.labels, [], loaded)
    batch, _ = tiny.batch_and_gold(network, tiny.sentences()[:2])
    for other in (loaded, continued):
        np.testing.assert_array_equal(
            other.features(batch).vectors, network.features(batch).vectors
        )


def test_a_sampled_digest_still_refuses_another_bert(tmp_path):
    folder = tiny.DATA / "models/format-2/joint-adapters"
    words = "bert.embeddings.word_embeddings.weight"
    changed_copy(folder / "bert", tmp_path, lambda old: old | {words: 2 * old[words]})
    with pytest.raises(ZhparseError, match="not the BERT"):
        load_network(folder, tmp_path)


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
