import json
import os
import pty
import select
import subprocess

import pytest

from keras_zhparse.cli import main, options
from tests import tiny


@pytest.fixture
def run(parsers, monkeypatch, capsys):
    """`zhparse parse` in this process, on a parser that is already traced."""
    monkeypatch.setattr(options, "load", lambda model="joint", **_: parsers(model))

    def output(*arguments):
        main(["parse", *map(str, arguments)])
        return capsys.readouterr().out

    return output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_json_has_an_object_for_each_line_however_the_file_was_saved(encoding, run, tmp_path):
    (tmp_path / "text").write_bytes("好。走。\r\n\r\n甲\u2028乙\r丙".encode(encoding))
    output = run(tmp_path / "text", "--format=json", f"--encoding={encoding.removesuffix('-sig')}")
    found = [
        (each["text"], len(each["sentences"])) for each in map(json.loads, output.splitlines())
    ]
    assert found == [("好。走。", 2), ("", 0), ("甲\u2028乙", 2), ("丙", 1)]


def test_flags_and_default_formats(run):
    assert run("--text=好。走。\n来").count("# sent_id = 3") == 1
    assert run("--text=好。走。", "--one-sentence-per-line").count("# sent_id") == 1
    assert "# text = 我们来了\n" in run("--text=我们\n来了", "--join-lines")
    assert "\t我们来\t" in run("--text=我们来 了", "--segmented")
    assert run("--text=\n好", "--model=kmcnn").startswith("(TOP ")
    assert "<script>" not in run("--text=<script>", "--format=html", "--segmented")


def test_a_failed_run_leaves_the_old_output(run, tmp_path, capsys):
    (tmp_path / "text").write_bytes("好\n".encode() + "坏\n".encode("gb18030"))
    (tmp_path / "out").write_text("old")
    with pytest.raises(SystemExit, match="2"):
        run(tmp_path / "text", "--output", tmp_path / "out")
    assert "line 2: not valid utf-8" in capsys.readouterr().err
    assert (tmp_path / "out").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "text"]


def test_a_closed_pipe_ends_quietly_under_an_ascii_locale():
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TF_")}
    environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = tiny.command("parse", "--text", "我来了。\n" * 2000)
    with subprocess.Popen(command, env=environment, **pipes) as process:
        assert "我来了".encode() in process.stdout.read(100)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_typed_line_is_answered_before_the_next():
    keyboard, terminal = pty.openpty()
    command = tiny.command("parse", "--format=json")
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as process:
        os.write(keyboard, "我来了。\n".encode())
        answered = select.select([process.stdout], [], [], 120)[0]
        os.write(keyboard, b"\x04")
        assert answered
        assert json.loads(process.stdout.readline())["text"] == "我来了。"
    os.close(keyboard)
    os.close(terminal)
