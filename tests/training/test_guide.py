import re
import shlex

from keras_zhparse.cli import main, train
from tests import tiny

BLOCK = re.compile(r"(?:`(\S+)` holds:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def test_the_guide_goes_round_the_loop(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if not tiny.ALL_PRESETS:  # rehearsal is most of the run
        monkeypatch.setitem(train._CONTINUED, "replay", 200)
    for name, kind, body in BLOCK.findall((tiny.ROOT / "docs/adapting.md").read_text("utf-8")):
        if kind == "text":
            (tmp_path / name).write_text(body, "utf-8")
        elif kind == "python":
            exec(body, {})
        else:
            for line in body.splitlines():
                assert not main(shlex.split(line)[1:])
    assert "我明天去北京" not in (tmp_path / "doubtful.conllu").read_text("utf-8")
    assert re.search(r"^云杉岭 .* 冰博克 吗$", capsys.readouterr().out, re.MULTILINE)
    assert (tmp_path / "errors.html").stat().st_size
    assert list(tmp_path.glob("models/zhparse/*/saved_model.pb"))
