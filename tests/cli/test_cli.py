import json
import os
import subprocess

import pytest

from keras_zhparse import ZhparseWarning
from keras_zhparse.cli import build_parser, main, options
from keras_zhparse.models.request import Options
from keras_zhparse.parsing.paragraphs import drop_spaces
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
    assert run("--text=我们来 了", "--segmented", "--tasks=words") == "我们来 了\n"
    assert "# text = 我们来\n" in run("--text=我 们\n来", "--join-lines", "--drop-spaces")


def test_markup_stays_text_in_the_page(run):
    page = run("--text=<script>", "--format=html", "--segmented")
    assert ">&lt;script&gt;</text>" in page
    assert "<script" not in page


def test_load_gets_only_the_options_that_were_given(monkeypatch):
    monkeypatch.setattr(options, "load", dict)
    arguments = build_parser().parse_args
    assert options.load_parser(arguments(["parse"])) == {}
    given = arguments(["parse", "--model=./accurate", "--confidence", "--dict-mode=prefer"])
    expected = {"model": "./accurate", "confidence": True, "dict_mode": "prefer", "tasks": "ner"}
    assert options.load_parser(given, "ner") == expected


def test_a_repeated_file_flag_keeps_its_last_value_and_warns():
    with pytest.warns(ZhparseWarning, match="--output is given more than once; using b, not a"):
        assert build_parser().parse_args(["parse", "--output=a", "--output=b"]).output == "b"


def test_a_message_holds_no_control_character(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["parse", "\x1b[2J\x9b"])
    assert capsys.readouterr().err == "zhparse: error: cannot read \\x1b[2J\\x9b: no such file\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我 们\u3000来\t \xa0了 ， 𠮷 野 。", "我们来了，𠮷野。"),
        ("他 说 “ 好 ” 吗", "他说“好”吗"),
        ("葛\U000e0100 城", "葛\U000e0100城"),
        *((text, text) for text in (" 用 New York 的 3 个 ", "안녕 하세요", "“a” “b”", "甲 \n 乙")),
    ],
)
def test_only_spaces_between_chinese_are_dropped(text, expected):
    assert drop_spaces(text) == expected


def test_records_keep_their_keys(run):
    records = [{"id": 2**70, "text": "好。\n走。", "more": {"a": [None, "\ud800"]}}, {"text": ""}]
    output = run("--jsonl", "--text", "\n\n".join(map(json.dumps, records)))
    results = [json.loads(line) for line in output.splitlines()]
    assert [len(result.pop("sentences")) for result in results] == [2, 0]
    assert results == records


def test_a_records_values_come_back_as_they_were_written(run):
    values = '"n": 99999999999999.99, "m": {"a":[1.10, -0, 1e999, "},"]}, "big": ' + "9" * 5000
    output = run("--jsonl", f'--text= {{ {values} ,"text" : "" }} ')
    assert output == f'{{{values}, "text": "", "sentences": []}}\n'


@pytest.mark.parametrize(
    ("flags", "joint", "kmcnn"),
    [
        ([], "tags dep", "tags con"),
        (["--format=conllu"], "tags dep", "tags"),
        (["--format=words"], "words", "words"),
        (["--format=json"], "dep con", "con"),
    ],
)
def test_only_what_a_format_shows_is_predicted(flags, joint, kmcnn, networks, parsers, monkeypatch):
    asked = []
    monkeypatch.setattr(options, "load", lambda tasks=None: asked.append(tasks) or parsers("joint"))
    main(["parse", "--text=", *flags])
    for name, expected in (("joint", joint), ("kmcnn", kmcnn)):
        request = Options.of(*asked).checked(networks(name).settings, networks(name).labels)
        assert request.tasks == tuple(expected.split())


def test_a_records_own_sentences_are_replaced_with_a_warning(run, capsys):
    main(["parse", "--jsonl", '--text={"text": "", "sentences": 3}'])
    output, errors = capsys.readouterr()
    assert json.loads(output)["sentences"] == []
    assert 'line 1: the new parse replaces the key "sentences"' in errors


@pytest.mark.parametrize(
    "line",
    [
        "好",
        "[]",
        '{"id": 1}',
        '{"text": 1}',
        '{"text": "\\ud800"}',
        "[" * 9999,
    ],
    ids=lambda line: line[:20],
)
def test_a_bad_record_is_named_by_its_line(line, run, tmp_path, capsys):
    (tmp_path / "records").write_text(f'{{"text": "好"}}\n\n{line}\n', "utf-8")
    with pytest.raises(SystemExit, match="2"):
        run(tmp_path / "records", "--jsonl")
    output, errors = capsys.readouterr()
    assert json.loads(output)["text"] == "好"
    assert f"{tmp_path / 'records'}, line 3: " in errors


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
