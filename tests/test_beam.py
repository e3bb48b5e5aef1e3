import inspect
import json
from pathlib import Path

import apache_beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to

from keras_zhparse import Document, beam, cli, load
from tests import tiny

BAD_TEXTS = {
    "missing": b'{"id": "missing"}',
    "number": b'{"id": "number", "text": 5}',
    "lone": b'{"id": "lone", "text": "\\ud800"}',
    "lone in a list": b'{"id": "lone in a list", "text": ["\\ud800"]}',
    "lone in a key": b'{"id": "lone in a key", "text": {"\\ud800": 1}}',
    "deep": b'{"id": "deep", "text": ' + b"[" * 700 + b"]" * 700 + b"}",
    "\udfff": b'{"id": "\\udfff"}',
}
BAD_LINES = [b"\xff", b"[1]", b'"\\ud800"', b'{"id": NaN, "text": ""}', b"[" * 100_000]


def strict_json(line):
    return json.loads(line, parse_constant=pytest.fail)


def test_equals_the_command_line_and_sets_bad_records_aside(
    model_folders, tmp_path, capsys, monkeypatch
):
    texts = [each.text for each in tiny.sentences()] * 2 + [""]
    ids = [["\ud800"], *range(1, len(texts))]
    first, *rest = (
        json.dumps({"id": key, "text": text}).encode() for key, text in zip(ids, texts, strict=True)
    )
    # Beam encodes a step's first ten values and later ones at random, so the bad ones go early.
    lines = [first, *BAD_TEXTS.values(), b"", *BAD_LINES, *rest]
    (tmp_path / "in.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))
    (tmp_path / "in.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
    loads = []
    monkeypatch.setattr(beam, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    model = f"--model={model_folders('joint')}"
    paths = {"input": "in.jsonl", "output": "parsed", "dead-letter": "failed"}
    flags = [f"--{flag}={tmp_path / name}" for flag, name in paths.items()]
    beam.main([*flags, model, "--direct_num_workers=2"])
    parsed, failed = (
        [strict_json(line) for path in tmp_path.glob(f"{name}-*") for line in path.open("rb")]
        for name in ("parsed", "failed")
    )
    capsys.readouterr()
    cli.main(["parse", str(tmp_path / "in.txt"), model, "--format=json"])
    expected = map(json.loads, capsys.readouterr().out.splitlines())
    assert len(parsed) == len(ids)
    assert {repr(each.pop("id")): each for each in parsed} == dict(
        zip(map(repr, ids), expected, strict=True)
    )
    assert sorted(each["id"] for each in failed if "line" not in each) == sorted(BAD_TEXTS)
    assert sorted(each["line"] for each in failed if "line" in each) == sorted(
        line.decode(errors="backslashreplace") for line in BAD_LINES
    )
    assert len(loads) == 1


def test_the_transform_sets_aside_what_is_not_text(model_folders):
    with apache_beam.Pipeline(options=PipelineOptions(["--runner=FnApiRunner"])) as pipeline:
        records = pipeline | apache_beam.Create([("good", "我来了。"), ("bad", None)])
        parsed, failed = records | beam.ParseText(model_folders("joint"))
        texts = parsed | apache_beam.MapTuple(lambda key, document: (key, document.text))
        assert_that(texts, equal_to([("good", "我来了。")]), label="parsed")
        reason = "text: expected a str, not None"
        assert_that(failed, equal_to([("bad", reason)]), label="failed")


def test_the_options_reach_the_workers_parser_and_controls_stay_escaped(tmp_path, monkeypatch):
    loads = []

    class Blank:
        def parse_many(self, texts):
            return [Document(text, ()) for text in texts]

    monkeypatch.setattr(beam, "load", lambda *a, **k: loads.append((a, k)) or Blank())
    (tmp_path / "in").write_text('{"id": 1, "text": "\\u597d\\u2028\\u009b"}')
    (tmp_path / "words").write_text("art\n")
    paths = {"input": "in", "output": "parsed", "dead-letter": "failed", "user-dict": "words"}
    flags = ["--model=accurate", "--bert=bert", "--words=common", "--confidence", "--tasks=ner"]
    flags += ["--dict-mode=prefer"]
    beam.main([*flags, *(f"--{flag}={tmp_path / name}" for flag, name in paths.items())])
    options = {"bert": Path("bert"), "words": "common", "confidence": True, "tasks": "ner"}
    assert loads == [(("accurate",), options | {"user_dict": ["art"], "dict_mode": "prefer"})]
    assert loads[0][1].keys() == inspect.signature(load).parameters.keys() - {"model"}
    (written,) = (path.read_text(encoding="utf-8") for path in tmp_path.glob("parsed-*"))
    assert written == '{"id": 1, "text": "好\\u2028\\u009b", "sentences": []}\n'
