import json
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from keras_zhparse import ZhparseError
from keras_zhparse.cli import main
from keras_zhparse.models.config import override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.storage import load_network
from keras_zhparse.training import loop
from keras_zhparse.training.embeddings import read_vectors
from tests import tiny

EPOCHS = 12


def write_treebank(path, sentences):
    path.write_text("".join(f"{each.brackets}\n" for each in sentences), encoding="utf-8")
    return path


def train_arguments(folder, preset, **settings):
    treebank = write_treebank(folder / "trees.mrg", tiny.sentences()[:24])
    changes = tiny.sizes(preset) | {"training": {"learning_rate": 0.01, **settings}}
    for part, values in changes.items():  # these models are too small to overfit with dropout
        if hasattr(getattr(PRESETS[preset], part), "dropout"):
            values["dropout"] = 0.05
    (folder / "config.json").write_text(json.dumps(changes))
    files = [f"--train={treebank}", f"--dev={treebank}", f"--config={folder / 'config.json'}"]
    return ["train", f"--preset={preset}", *files]


def dev_scores(model):
    return json.loads((model / "model.json").read_text())["dev_scores"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    arguments = [*train_arguments(folder, "joint", average_epochs=1), f"--epochs={EPOCHS}"]
    main([*arguments, f"--out={folder / 'model'}"])
    return arguments, folder / "model"


def test_joint_learns_and_the_saved_model_scores_the_same(trained, capsys):
    _, model = trained
    main(["evaluate", f"--gold={model.parent / 'trees.mrg'}", f"--model={model}", "--json"])
    scores = json.loads(capsys.readouterr().out)
    assert scores == pytest.approx(dev_scores(model))
    assert min(scores["dep"], scores["brackets"]) > 50


@pytest.mark.parametrize("preset", sorted({*tiny.SLOW_TEST_PRESETS, "joint-adapters"} - {"joint"}))
def test_the_other_presets_learn(preset, tmp_path, bert_folder):
    metric = "dep" if PRESETS[preset].finds_arcs else "brackets"
    bert = [f"--bert={bert_folder}"] if preset in ("joint-bert", "joint-adapters") else []
    main([*train_arguments(tmp_path, preset), *bert, "--epochs=20", f"--out={tmp_path / 'model'}"])
    assert dev_scores(tmp_path / "model")[metric] > 50


def test_a_killed_run_resumes_to_the_same_weights(trained, tmp_path):
    arguments, model = trained
    arguments = [*arguments, f"--out={tmp_path}"]
    # An optimised graph would round otherwise than this process's, and training amplifies that.
    program = "import sys, tests.conftest; from keras_zhparse.cli import main; main(sys.argv[1:])"
    command = [sys.executable, "-c", program, *arguments]
    with subprocess.Popen(command, cwd=tiny.ROOT, stderr=subprocess.PIPE) as process:
        assert any(line.startswith(b"Epoch 2/") for line in process.stderr)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    main([*arguments, "--resume"])
    with (
        np.load(model / "checkpoint.npz") as whole,
        np.load(tmp_path / "checkpoint.npz") as resumed,
    ):
        for name in set(whole) - {"progress"}:
            np.testing.assert_allclose(resumed[name], whole[name], atol=1e-3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [([], "already holds a model"), (["--resume", "--seed=1"], "other settings")],
)
def test_a_model_is_not_overwritten_unasked(flags, message, trained, capsys):
    arguments, model = trained
    before = (model / "model.keras").read_bytes()
    with pytest.raises(SystemExit, match="2"):
        main([*arguments, f"--out={model}", *flags])
    assert message in capsys.readouterr().err
    assert (model / "model.keras").read_bytes() == before


def test_tensorboard_has_the_run(trained):
    folder = trained[1] / "tensorboard"
    events = EventAccumulator(str(folder), {"tensors": 0}).Reload()
    wanted = {"loss/arcs", "dev/words", "dev/parses", "train/characters_per_second"}
    assert {len(events.Tensors(tag)) for tag in wanted} == {EPOCHS}
    assert events.PluginTagToContent("hparams")
    strings, vectors = ((folder / f"{n}.tsv").read_bytes() for n in ("strings", "vectors"))
    assert strings.count(b"\n") == vectors.count(b"\n") > 0


def test_init_with_silver_adds_characters_and_labels_and_stops_early(trained, tmp_path, capsys):
    _, teacher = trained
    (tmp_path / "text").write_text("我们去车站。他来了。\n", encoding="utf-8")
    label = ["label", str(tmp_path / "text"), f"--model={teacher}", f"--out={tmp_path / 'silver'}"]
    main(label)
    (shard,) = (tmp_path / "silver").iterdir()
    written = shard.stat().st_mtime_ns
    main(label)
    assert shard.stat().st_mtime_ns == written

    trees = write_treebank(tmp_path / "new.mrg", tiny.sentences()[:4])
    with trees.open("a", encoding="utf-8") as stream:
        stream.write("(TOP (NEW (ANIMAL 鲸) (VV 来) (X a) (X b)))\n")
    changes = {"training": {"learning_rate": 0, "patience": 2, "replay": 9}}
    (tmp_path / "still.json").write_text(json.dumps(changes))
    files = [
        f"--train={trees}",
        f"--dev={teacher.parent / 'trees.mrg'}",
        f"--silver={shard.parent}",
    ]
    still = f"--config={tmp_path / 'still.json'}"
    main(["train", f"--init={teacher}", *files, still, f"--out={tmp_path / 'model'}"])
    assert capsys.readouterr().err.count("Epoch ") == 3
    old, new = load_network(teacher), load_network(tmp_path / "model")
    assert "鲸" in set(new.strings) - set(old.strings)
    assert (None, "ANIMAL") in new.labels.tags[len(old.labels.tags) :]
    assert ("NEW",) in new.labels.phrases[len(old.labels.phrases) :]
    assert dev_scores(tmp_path / "model")["uas"] == pytest.approx(dev_scores(teacher)["uas"])


def test_a_model_continues_in_its_own_folder_and_learns_a_tag(
    trained, tmp_path, monkeypatch, capsys
):
    model = shutil.copytree(trained[1], tmp_path / "model")
    before = (model / "model.keras").read_bytes()
    lines = [
        " ".join(f"{word.text}/{'STOP' if word.text == '。' else '_'}" for word in each.words)
        for each in tiny.sentences()[:24]
    ]
    (tmp_path / "tags").write_text("\n".join(lines), encoding="utf-8")
    (tmp_path / "short.json").write_text('{"training": {"replay": 5, "output_rate": 1000}}')
    arguments = ["train", f"--init={model}", f"--out={model}", f"--train={tmp_path / 'tags'}"]
    arguments += [f"--config={tmp_path / 'short.json'}", "--epochs=2"]

    def interrupt(verdict):
        raise ZhparseError("stopped after an epoch")

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(loop, "_log_effects", interrupt)
        main([*arguments, "--overwrite"])
    assert (model / "model.keras").read_bytes() == before
    main([*arguments, "--resume"])
    log = capsys.readouterr().err
    assert "Resuming after epoch 1" in log
    assert float(re.findall(r"tag STOP ([\d.]+)", log)[-1]) > 90
    assert load_network(model).labels.tags[-1] == (None, "STOP")
    assert {each.name for each in model.iterdir()} == {each.name for each in trained[1].iterdir()}


def test_no_model_is_kept_that_drifts_in_what_was_not_taught(trained, tmp_path, capsys):
    lines = [each.text for each in tiny.sentences()[:24]]
    cut = "\n".join(" ".join(re.findall(r"\w{1,3}|\W", line)) for line in lines)
    (tmp_path / "cut").write_text(cut, encoding="utf-8")
    (tmp_path / "hasty.json").write_text('{"training": {"replay": 0, "learning_rate": 0.05}}')
    files = [f"--train={tmp_path / 'cut'}", f"--config={tmp_path / 'hasty.json'}", "--epochs=1"]
    with pytest.raises(SystemExit, match="2"):
        main(["train", f"--init={trained[1]}", *files, f"--out={tmp_path / 'model'}"])
    assert re.search(
        r"Not kept: its .*arcs drifted.*--replace-labels", capsys.readouterr().err, re.DOTALL
    )
    assert [each.name for each in (tmp_path / "model").iterdir()] == ["tensorboard"]


def test_embed_puts_words_and_characters_in_one_file(trained, tmp_path):
    text = "\n".join(each.text for each in tiny.sentences())
    (tmp_path / "text").write_text(text, encoding="utf-8")
    flags = [f"--model={trained[1]}", "--preset=stack-tree-lstm", f"--out={tmp_path / 'vectors'}"]
    main(["embed", str(tmp_path / "text"), *flags])
    vectors = read_vectors(tmp_path / "vectors", longest=4)
    assert vectors["我"].shape == vectors["妈妈"].shape == (64,)


@pytest.mark.parametrize("header", ["", "\ufeff3 2\r\n"])
def test_vectors_from_other_tools(header, tmp_path):
    (tmp_path / "v").write_bytes(f"{header}書 1 2 \r\n书 3 4\r\n\u3000 5 6\r\n".encode())
    assert {k: v.tolist() for k, v in read_vectors(tmp_path / "v", 4).items()} == {"书": [1, 2]}
    (tmp_path / "v").write_bytes(f"{header}书 1 2\n车 nan 1\n".encode())
    with pytest.raises(ZhparseError, match=f"line {3 if header else 2}"):
        read_vectors(tmp_path / "v", 4)


@pytest.mark.parametrize(
    "changes",
    [
        {"grap": {}},
        {"graph": {"units": 0}},
        {"graph": {"dropout": 1}},
        {"transitions": {}},
        {"ngrams": {}, "bert": {}},
        {"training": {"optimizer": "x"}},
        {"training": None},
    ],
)
def test_a_wrong_setting_is_named(changes):
    with pytest.raises(ZhparseError, match=next(iter(changes))):
        override(PRESETS["joint"], changes)


def test_an_encoder_takes_the_place_of_the_presets():
    config = override(PRESETS["joint"], {"ngrams": {"units": 8}})
    assert (config.ngrams.units, config.convolutions) == (8, None)
    assert override(PRESETS["joint"], {"ngrams": None}) == PRESETS["joint"]
