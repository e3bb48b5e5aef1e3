import json
import re
import shlex
import shutil

from keras_zhparse.cli import main, train
from keras_zhparse.models.storage import load_network, model_folder
from keras_zhparse.training import names
from tests import tiny

BLOCK = re.compile(r"(?:`(\S+)` holds:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def test_the_guide_teaches_a_label_and_words_and_harms_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny.ROOT / "docs/drugs", tmp_path / "docs/drugs")
    if not tiny.ALL_PRESETS:  # a quarter of the work
        monkeypatch.setitem(train._CONTINUED, "replay", 300)
        monkeypatch.setitem(train._CONTINUED, "batch_characters", 300)
        monkeypatch.setattr(names, "_ENOUGH", 300)
    for name, kind, body in BLOCK.findall((tiny.ROOT / "docs/adapting.md").read_text("utf-8")):
        if name:
            (tmp_path / name).write_text(body, "utf-8")
        elif kind == "python":
            exec(body, {})
        elif kind == "sh":
            for line in body.splitlines():
                assert not main(shlex.split(line)[1:])
    out, log = capsys.readouterr()
    assert json.loads(re.search(r'\{[^{}]*"entities"[^{}]*\}', out)[0])["entities"] >= 80
    assert re.search(r"^云杉岭 .* 冰博克 吗$", out, re.MULTILINE)
    assert "cut.txt as common words" in log
    assert float(re.findall(r"entity label DRUG ([\d.]+)", log)[-1]) >= 90
    arcs, entities = re.findall(r"arcs ([\d.]+)%, entities ([\d.]+)%", log)[-1]
    assert float(arcs) < 4
    assert float(entities) < 12

    old, new = load_network(model_folder(None)), load_network(tmp_path / "adapted")
    assert new.labels.entities == (*old.labels.entities, "DRUG")
    assert new.calibration == old.calibration
    added = new.strings[len(old.strings) :]
    assert added == sorted(added, key=lambda string: (len(string) > 1, string))
    words = (tmp_path / "cut.txt").read_text("utf-8").split()
    assert {string for string in added if len(string) > 1} <= set(words)
    events = b"".join(path.read_bytes() for path in tmp_path.glob("adapted/tensorboard/events*"))
    assert b"# text" in events
    assert not any(word.encode() in events for word in ("云杉岭", "阿莫西林"))
    assert (tmp_path / "doubtful.conllu").stat().st_size
    assert list(tmp_path.glob("models/zhparse/*/saved_model.pb"))
