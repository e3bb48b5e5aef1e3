"""What commands do to the files that they read and write."""

import bz2
import gzip
import lzma
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from keras_zhparse import ZhparseError, ZhparseWarning
from keras_zhparse.cli import main
from keras_zhparse.files import read_lines, writing
from keras_zhparse.training.embeddings import read_vectors


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("我们来了\n", "utf-8")


@pytest.mark.parametrize("command", ["parse text --output", "embed text --out"])
@pytest.mark.parametrize("name", ["text", "soft", "hard"])
def test_an_input_is_never_the_output(command, name, capsys):
    Path("soft").symlink_to("text")
    Path("hard").hardlink_to("text")
    with pytest.raises(SystemExit, match="2"):
        main([*command.split(), name])
    assert f"cannot write {name}: it is the same file as an input" in capsys.readouterr().err
    assert Path("text").read_text("utf-8") == "我们来了\n"


@pytest.mark.parametrize(
    ("stream", "mode", "command"),
    [("stdin", "r", "parse --output text"), ("stdout", "a", "parse text")],
)
def test_nor_through_a_redirection(stream, mode, command, capsys, monkeypatch):
    with Path("text").open(mode) as file, monkeypatch.context() as patch:
        patch.setattr(sys, stream, file)
        with pytest.raises(SystemExit, match="2"):
            main(command.split())
    assert "same file as an input" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "library"), [("a.gz", gzip), ("a.bz2", bz2), ("a.xz", lzma)])
def test_the_name_chooses_the_compression(name, library):
    with writing(name) as stream:
        stream.write("好\n")
    assert library.decompress(Path(name).read_bytes()) == "好\n".encode()
    assert list(read_lines(name)) == ["好"]
    Path(name).write_bytes(b"not compressed at all")
    with pytest.raises(ZhparseError, match=f"cannot read {name}"):
        list(read_lines(name))


def test_an_open_descriptor_is_appended_to():
    with Path("text").open("a") as file:
        Path("link").symlink_to(f"/dev/fd/{file.fileno()}")
        with writing("link") as stream:
            stream.write("好\n")
        file.write("end\n")
    assert Path("text").read_text("utf-8") == "我们来了\n好\nend\n"


def test_dev_stdout_keeps_what_was_written_before(capfd):
    os.write(1, b"old\n")
    with writing("/dev/stdout") as stream:
        stream.write("new\n")
    assert capfd.readouterr().out == "old\nnew\n"


def test_embed_writes_to_standard_output(capsys):
    main(["embed", "text", "--out=-", "--min-count=1", "--size=3", "--epochs=1"])
    header, *rows = capsys.readouterr().out.splitlines()
    assert (header, {row[0] for row in rows}) == ("4 3", set("我们来了"))
    assert not Path("-").exists()


def test_the_advice_on_encodings_is_one_that_applies():
    Path("text").write_bytes("好".encode("gb18030"))
    with pytest.raises(ZhparseError, match=r"line 1: not valid utf-8\. Save the file as UTF-8"):
        list(read_lines("text"))
    with pytest.raises(ZhparseError, match="--encoding gb18030"):
        list(read_lines("text", "utf-8"))


@pytest.mark.parametrize("value", [-0.7, 0.5])  # the bytes of 0.5 are valid UTF-8
def test_the_advice_on_binary_vectors_works(value):
    vectors = KeyedVectors(2)
    vectors.add_vectors(["书"], np.full((1, 2), value))
    vectors.save_word2vec_format("in.bin", binary=True)
    with pytest.raises(ZhparseError, match="binary word2vec") as refusal:
        read_vectors(Path("in.bin"), 4)
    KeyedVectors.load_word2vec_format("in.bin", binary=True).save_word2vec_format("out.txt")
    assert str(refusal.value).endswith('binary=True).save_word2vec_format("out.txt")')
    assert read_vectors(Path("out.txt"), 4)["书"] == pytest.approx([value, value])


def test_vectors_cut_short_are_read_with_a_warning(recwarn):
    Path("v").write_text("2 2\n书 1 2\n太长太长太长 3 4\n", "utf-8")
    read_vectors(Path("v"), 4)
    assert not [each for each in recwarn if each.category is ZhparseWarning]
    Path("v").write_text("3 2\n书 1 2\n车 3 4\n", "utf-8")
    with pytest.warns(ZhparseWarning, match="v, line 3: the file ends after 2 of the 3 vectors"):
        assert set(read_vectors(Path("v"), 4)) == {"书", "车"}
