"""`load`: the frozen graph, its cache, pickles and forks."""

import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse import ZhparseError, load
from keras_zhparse.parsing import cache, freezing
from keras_zhparse.parsing.graphs import LiveGraph, Traits
from keras_zhparse.tasks.labels import Labels
from tests import tiny

TRAITS = Traits(("words",), "common", Labels((("N", None),), (), ((), ("NP", "QP"))))
FROZEN = cache.Frozen(b"graph", [np.arange(1000.0)], ["in"], {"starts": "out"}, TRAITS)
KEY = "a" * 64


@pytest.fixture(scope="module")
def loaded(model_folders):
    return load(model_folders("joint"), user_dict=tiny.USER_DICT)


@pytest.fixture
def no_tracing(loaded, monkeypatch):
    def freeze(*_):
        raise RuntimeError("traced again")

    monkeypatch.setattr(freezing, "freeze", freeze)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ZHPARSE_CACHE", str(tmp_path))
    return tmp_path


def test_a_frozen_graph_gives_what_the_networks_own_does(loaded, parsers):
    texts = [each.text for each in tiny.sentences()] + ["", "去云杉岭看art。"]
    expected = list(parsers("joint").parse_many(texts))
    assert list(loaded.parse_many(texts)) == expected
    assert loaded.parse(texts[-1]) == expected[-1]


@pytest.mark.parametrize(
    ("cores", "limit", "serial"), [(1, "", True), (8, "", False), (1, "1", False)]
)
def test_words_keep_to_their_thread_only_if_no_core_is_spare(
    model_folders, monkeypatch, cores, limit, serial
):
    monkeypatch.setenv("ZHPARSE_CACHE", "off")  # other tests count on what it lacks
    loaded = load(model_folders("joint"), tasks="words")
    text = "".join(each.text for each in tiny.sentences()[:30])
    expected, graph, chosen = loaded.parse(text), loaded._graphs.whole(), []
    prepared = graph._callable
    monkeypatch.setattr(
        graph, "_callable", lambda serial: chosen.append(serial) or prepared(serial)
    )
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    monkeypatch.delenv("TF_NUM_INTEROP_THREADS", raising=False)
    if limit:
        monkeypatch.setenv("TF_NUM_INTEROP_THREADS", limit)
    assert loaded.parse(text) == expected
    assert chosen == [serial]


@pytest.mark.parametrize("name", ["joint", "stack-tree-lstm"])
def test_a_graph_that_avoids_onednn_gives_the_same(name, model_folders, parsers, monkeypatch):
    """Their loops hold matrix products, which are rewritten inside functions."""
    monkeypatch.setenv("ZHPARSE_CACHE", "off")
    monkeypatch.setattr(freezing, "uses_onednn", lambda: True)
    texts = [each.text for each in tiny.sentences()[:5]]
    found = load(model_folders(name), user_dict=tiny.USER_DICT).parse_many(texts)
    assert list(found) == list(parsers(name).parse_many(texts))


def test_only_the_same_model_and_options_share_a_graph(loaded, no_tracing, model_folders, tmp_path):
    copy = shutil.copytree(model_folders("joint"), tmp_path / "copy")
    assert load(copy).parse("我来了。") == loaded.parse("我来了。")
    for options in ({"tasks": ["words"]}, {"confidence": True}, {"dict_mode": "force"}):
        with pytest.raises(RuntimeError, match="traced again"):
            load(copy, **options)
    shutil.copy(model_folders("kmcnn") / "model.keras", copy)
    with pytest.raises(RuntimeError, match="traced again"):
        load(copy)


def test_a_bert_is_not_cached(model_folders, folder):
    assert isinstance(
        load(model_folders("joint-adapters"), tasks=["words"])._graphs.whole(), LiveGraph
    )
    assert not list(folder.iterdir())


def test_a_new_dictionary_leaves_the_first_parser_as_it_was(loaded, no_tracing):
    text = "云杉岭车站北门"
    before = loaded.parse(text)
    other = loaded.with_user_dict(["云", "杉岭车站北门 NN"])
    assert [word.text for word in other.parse(text).words] == ["云", "杉岭车站北门"]
    assert other.parse(text).words[1].xpos == "NN"
    assert (loaded.parse(text), before.words[0].text) == (before, "云杉岭")


def test_a_pickle_holds_the_dictionary_but_no_weights(loaded, no_tracing, parsers):
    pickled = pickle.dumps(loaded.with_user_dict(["杉岭车站"]))
    assert len(pickled) < 3000
    assert [w.text for w in pickle.loads(pickled).parse("云杉岭车站").words] == ["云", "杉岭车站"]
    with pytest.raises(ZhparseError, match="load"):
        pickle.dumps(parsers("joint"))


def test_cut_runs_only_the_words_task_and_survives_a_pickle(loaded):
    texts = [each.text for each in tiny.sentences()] + ["", " 去云杉岭。\n看 art😀。"]
    expected = [[word.text for word in each.words] for each in loaded.parse_many(texts)]
    assert list(loaded.cut_many(texts)) == expected
    assert loaded._graphs.words().traits.tasks == ("words",)
    cut = pickle.loads(pickle.dumps(loaded.cut))
    assert cut(texts[-1]) == expected[-1]


def test_cut_keeps_to_the_model_that_was_loaded(loaded, no_tracing, model_folders, tmp_path):
    parser = load(shutil.copytree(model_folders("joint"), tmp_path / "copy"))
    shutil.rmtree(tmp_path / "copy")
    assert parser.cut("我们来了") == [word.text for word in parser.parse("我们来了").words]


def test_a_programs_checks_on_numbers_stay_out_of_the_cache(model_folders, folder):
    tf.debugging.enable_check_numerics()
    try:
        load(model_folders("joint"), tasks=["words"])
    finally:
        tf.debugging.disable_check_numerics()
    assert [b"CheckNumerics" in path.read_bytes() for path in folder.iterdir()] == [False]


def test_a_damaged_entry_is_a_miss(folder):
    cache.write(KEY, FROZEN)
    [path] = folder.iterdir()
    whole = path.read_bytes()
    np.testing.assert_equal(cache.read(KEY), FROZEN)
    reshaped = whole.replace(b"(1000,)", b"(0000,)")  # NumPy then stops short of the zip's checksum
    for damaged in (b"", whole[:-100], whole[:5000] + b"\xff" + whole[5001:], reshaped):
        path.write_bytes(damaged)
        assert cache.read(KEY) is None


@pytest.mark.parametrize("place", ["off", "file/below"])
def test_a_cache_that_is_off_or_unwritable_keeps_nothing(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    monkeypatch.setenv("ZHPARSE_CACHE", place)
    cache.write(KEY, FROZEN)
    assert (cache.read(KEY), [path.name for path in tmp_path.iterdir()]) == (None, ["file"])


def test_a_full_cache_drops_its_least_used_graph_and_no_other_file(folder, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_BYTES", 20_000)
    (folder / "mine.graph").write_bytes(bytes(30_000))
    for age, letter in enumerate("ab"):
        cache.write(letter * 64, FROZEN)
        os.utime(folder / f"{letter * 64}.graph", (age, age))
    cache.read(KEY)
    cache.write("c" * 64, FROZEN)
    assert sorted(path.name[0] for path in folder.iterdir()) == ["a", "c", "m"]


HOST_PROGRAM = """
import multiprocessing, os, sys
import tensorflow as tf, tensorflow_text
from keras_zhparse import ZhparseError, load

def sizes(parser, text):
    return len(parser.parse(text).sentences)

def loaded_sizes(text):
    return sizes(load(sys.argv[1]), text)

fork = multiprocessing.get_context("fork")
with fork.Pool(1) as pool:
    assert pool.apply_async(loaded_sizes, ["好。对。"]).get(120) == 2

environment = dict(os.environ)
parser = load(sys.argv[1])
assert sizes(parser, "好。") == 1
assert dict(os.environ) == environment
assert tf.config.threading.get_intra_op_parallelism_threads() == 0

with fork.Pool(1) as pool:
    try:
        pool.apply_async(sizes, [parser, "好。"]).get(60)
    except ZhparseError as error:
        print(error)
"""


def test_a_program_keeps_its_settings_and_may_fork_only_before_loading(loaded, model_folders):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    plain["TF_ENABLE_ONEDNN_OPTS"] = "1"  # TensorFlow's default on some CPUs and not on others
    command = [sys.executable, "-c", HOST_PROGRAM, model_folders("joint")]
    done = subprocess.run(command, env=plain, capture_output=True, text=True, timeout=300)
    assert (done.returncode, '"spawn"' in done.stdout) == (0, True), done.stderr
    assert "CUDA error" not in done.stderr
