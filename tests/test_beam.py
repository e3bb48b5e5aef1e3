import json

from keras_zhparse import beam, cli
from tests import tiny


def test_equals_the_command_line_and_sets_bad_records_aside(
    model_folders, tmp_path, capsys, monkeypatch
):
    texts = [each.text for each in tiny.sentences()] * 2 + [""]
    good = [json.dumps({"id": n, "text": text}).encode() for n, text in enumerate(texts)]
    bad = [b"\xff", b"[1]", b'{"id": "none"}', b'{"id": ["lone"], "text": "\\ud800"}']
    (tmp_path / "in.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*good, b"", *bad]))
    (tmp_path / "in.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
    loads, load = [], beam.load
    monkeypatch.setattr(beam, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    model = f"--model={model_folders('joint')}"
    paths = {"input": "in.jsonl", "output": "parsed", "dead-letter": "failed"}
    flags = [f"--{flag}={tmp_path / name}" for flag, name in paths.items()]
    beam.main([*flags, model, "--runner=FnApiRunner", "--direct_num_workers=2"])
    parsed, failed = (
        [json.loads(line) for path in tmp_path.glob(f"{name}-*") for line in path.open("rb")]
        for name in ("parsed", "failed")
    )
    capsys.readouterr()
    cli.main(["parse", str(tmp_path / "in.txt"), model, "--format=json"])
    expected = map(json.loads, capsys.readouterr().out.splitlines())
    assert {each.pop("id"): each for each in parsed} == dict(enumerate(expected))
    assert sorted(str(each["id"]) for each in failed) == ["None", "None", "['lone']", "none"]
    assert len(loads) == 1
