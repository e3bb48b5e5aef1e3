"""The whole build in miniature, on a data folder made of the project's own sentences."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from itertools import islice

import numpy as np
import pytest
from safetensors.numpy import load_file

import keras_zhparse
from keras_zhparse.models.storage import load_network
from keras_zhparse.text.folding import fold_strings
from tests import tiny
from tests.test_invariants import check

sys.path.insert(0, str(tiny.ROOT / "tools"))

import own_trees
from recipe.rows import COMMON_CUT, TAG, Row, Rows, text_of
from recipe.silver import phrased_rows

TOOLS = tiny.ROOT / "tools"
BERT = tiny.DATA / "models/format-2/joint-adapters/bert"
# On busy cores, PyTorch's threads would spend their time waiting for each other.
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
TREES = list(islice(own_trees.trees_in(own_trees.FOLDER / "written-news.txt"), 50))
PARTS = {"train": TREES[:20], "dev": TREES[20:25], "test": TREES[25:30]}
PLACES = [("provinces", "云岭省"), ("cities", "青川市"), ("areas", "南湖区"), ("streets", "石桥镇")]


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def write_data(data):
    for part, trees in PARTS.items():
        write(data / f"gsdsimp/{part}.conllu", map(own_trees.to_conllu, trees))
        write(data / f"gcdt/{part}.txt", (" ".join(t.text for t in each) for each in trees))
        rows = ("".join(f"{t.text}\t{t.entity}\n" for t in each) for each in trees)
        write(data / f"uner/{part}.iob2", rows)
    for name in ("aishell-ner", "xc-translate", "kdconv", "crosswoz"):
        marks = [[0, 2, label] for label in ("PER", "Person", "HOTEL")]
        write(
            data / f"entities/{name}.jsonl.gz",
            [json.dumps({"text": "阿芳来了", "entities": marks})],
        )
    write(data / "lexicons/cc-cedict.txt.gz", ["學校 学校 [xue2 xiao4] /school/"])
    write(data / "lexicons/places.tsv.gz", (f"{level}\t1\t{name}" for level, name in PLACES))
    write(data / "lexicons/brands.tsv", ["云杉茶\tbrands/amenity/cafe"])
    write(data / "text/news.txt", map(own_trees.text_of, TREES[25:50]))
    for source in json.loads((TOOLS / "sources/manifest.json").read_bytes())["downloaded"]:
        for name in source["makes"]:  # so that nothing is left to download
            if not (data / name).exists():
                write(data / name, ["云杉\t1"])


def small_plans():
    plans = json.loads((TOOLS / "recipe/plans.json").read_bytes())
    plans["material"] = {"pool_size": 30, "most_sentences": 20}
    for name, plan in plans.items():
        for part, settings in plan.get("settings", {}).items():
            settings |= tiny.SIZES.get(part, {})
        for phase in plan.get("phases", ()):
            phase["schedule"] |= {"steps": 20, "batch_characters": 200}
        if name in ("kmcnn", "stack-tree-lstm"):
            plan["epochs"] = 1
    for name in ("teacher", "student"):
        plans[name]["settings"]["embedding"]["max_strings"] = 300
    plans["narrow"]["steps"], plans["teacher"]["compiled"] = 20, False
    plans["labels"] = {"": {"characters": 600, "treebank_tenths": 0}}
    student, encoder = (plans[name]["settings"] for name in ("student", "encoder"))
    student["convolutions"]["cut_depth"] = 1
    units = student["graph"]["units"]
    encoder["convolutions"] |= {"lstm_units": units, "lstm_layers": 2, "cut_depth": 0}
    encoder["graph"] |= {"units": 2 * units, "layers": 0}
    encoder["embedding"]["max_strings"] = 100
    return plans


def build(folder, *flags):
    command = [sys.executable, TOOLS / "build_bundled_model", folder / "data", folder / "work"]
    command += ["--out", folder / "out", "--bert", BERT, "--plans", folder / "plans.json"]
    done = subprocess.run(
        [*command, *flags], capture_output=True, text=True, check=False, env=os.environ | ONE_THREAD
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    write_data(folder / "data")
    (folder / "plans.json").write_text(json.dumps(small_plans()))
    build(folder)
    return folder


def test_every_shipped_model_is_written_and_the_bundled_one_parses(built):
    for name in ("accurate", "kmcnn", "stack-tree-lstm"):
        assert json.loads((built / f"out/pretrained/{name}/model.json").read_bytes())["dev_scores"]
    assert list((built / "out/extract").iterdir())
    assert load_network(built / "out/pretrained").narrow
    check(keras_zhparse.load(built / "out/pretrained").parse("他于5月3日去了北京。"))


def test_a_shipped_model_names_the_public_bert_and_not_the_builds_copy(built):
    with zipfile.ZipFile(built / "out/pretrained/accurate/model.keras") as archive:
        settings = json.loads(archive.read("config.json"))["config"]["settings"]
    assert settings["adapters"]["source"] == "google-bert/bert-base-chinese"


def test_no_test_sentence_is_among_the_raw_text(built):
    raw = Rows.read(built / "work/material/raw/news.npz")
    texts = {text_of(raw[at].cells) for at in range(len(raw))}
    assert len(texts & set(fold_strings([own_trees.text_of(each) for each in TREES[30:]]))) > 15
    assert texts.isdisjoint(fold_strings([own_trees.text_of(each) for each in PARTS["test"]]))


IN_FULL_PRECISION = """
import json, pathlib, sys, torch
torch.cpu.get_capabilities = dict
from recipe.twin import stages
stages.Workshop._quickened = lambda _, network, fix_adapters: network
built, bert, out = map(pathlib.Path, sys.argv[1:])
plans = json.loads((built / "plans.json").read_bytes())
for twin in ("teacher", "refined"):
    (work := out / twin).mkdir()
    (work / "material").symlink_to(built / "work/material")
    (work / "teacher").symlink_to(built / "work" / twin)
    stages.Workshop(work, bert, plans).run("labels", work)
"""


def test_the_keras_teacher_gives_the_labels_that_its_twin_gave(built, tmp_path):
    command = [sys.executable, "-c", IN_FULL_PRECISION, built, BERT, tmp_path]
    subprocess.run(command, cwd=TOOLS, env=os.environ | ONE_THREAD, check=True)
    tags = json.loads((built / "work/material/about.json").read_bytes())["tags"]
    parser = keras_zhparse.load(built / "work/accurate", tasks=["tags"])
    raw = Rows.read(tmp_path / "refined/news.npz")
    expected = {
        (int(last), *tags[raw.cells[last, TAG]])
        for last in np.flatnonzero(raw.cells[:, COMMON_CUT])
    }
    texts = [text_of(raw[at].cells) for at in range(len(raw))]
    words = {
        (int(start) + word.end - 1, word.upos, word.xpos)
        for start, document in zip(
            raw.bounds, parser.parse_many(texts, one_sentence=True), strict=False
        )
        for word in document.words
    }
    # The text rules may cut a folded text otherwise.
    assert len(words & expected) > 0.97 * len(words | expected)
    in_few_bits = Rows.read(built / "work/labels/news.npz").cells[:, COMMON_CUT]
    exact = Rows.read(tmp_path / "teacher/news.npz").cells[:, COMMON_CUT]
    assert (in_few_bits == exact).mean() > 0.9


def test_a_killed_stage_resumes_and_ends_where_it_would_have(built, tmp_path):
    for part in ("material", "teacher", "labels"):
        shutil.copytree(built / "work" / part, tmp_path / "work" / part)
    shutil.copy(built / "plans.json", tmp_path)
    command = [
        sys.executable,
        TOOLS / "build_bundled_model",
        "-",
        tmp_path / "work",
        "--bert",
        BERT,
    ]
    command += ["--plans", tmp_path / "plans.json", "--only", "student"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD
    ) as process:
        next(line for line in process.stderr if line.startswith("Step 10/20"))
        process.kill()
    steps = re.findall(r"Step (\d+)/", build(tmp_path, "--only", "student"))
    assert steps == ["20", "10", "20"]  # the rest of the first phase, and the second
    first, second = (each / "work/student/weights.safetensors" for each in (built, tmp_path))
    assert first.read_bytes() == second.read_bytes()


def test_the_papers_parsers_keep_the_students_convolutions_and_its_most_used_strings(built):
    student = load_file(built / "work/student/weights.safetensors")
    strings = json.loads((built / "work/student/strings.json").read_bytes())
    rows = {string: row for row, string in enumerate(strings, 1)}
    for name in ("kmcnn", "stack-tree-lstm"):
        network = load_network(built / "work" / name)
        assert sum(len(each) > 1 for each in network.strings) == 100 < len(rows)
        kept = [0, *map(rows.get, network.strings)]
        assert np.array_equal(network.embedding.table, student["embedding.table"][kept])
        assert np.array_equal(
            network.encoder.windows[0].kernel, student["encoder.windows.0.kernel"]
        )


def test_labelled_rows_get_the_phrases_that_the_same_trees_have_as_gold(built, tmp_path):
    gold = Rows.read(built / "work/material/train/gsd.npz")
    (tmp_path / "material").symlink_to(built / "work/material")
    (tmp_path / "labels").mkdir()
    Rows.of([Row(row.cells, row.standard) for row in gold]).write(tmp_path / "labels/gsd.npz")
    found = [row.phrases.tolist() for row in phrased_rows(tmp_path, every=2)]
    assert found == [row.phrases.tolist() for row in gold][::2]
    assert all(found)


def test_the_bundled_model_is_a_step_back_from_its_last_phase_but_for_the_phrase_head(built):
    first, shipped, last = (
        load_file(built / f"work/{name}.safetensors")
        for name in ("student/twin", "phrases/twin", "phrases/phase-0")
    )
    for name, back in (("graph.as_head.weight", 0.3), ("spans.as_last.weight", 0)):
        expected = (1 - back) * last[name] + back * first[name]
        assert abs(last[name] - first[name]).max() > 0.002
        np.testing.assert_allclose(shipped[name], expected, atol=0.0004)
