import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from keras_zhparse.export.versions import add_version


def write(folder, text="model"):
    (folder / "variables").mkdir()
    (folder / "variables/data").write_text(text)


def test_versions_count_up(tmp_path):
    for name in ("9", "notes"):
        (tmp_path / "out" / name).mkdir(parents=True)
    assert add_version(tmp_path / "out", write) == tmp_path / "out/10"
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["10", "9", "notes"]


def test_exports_that_choose_the_same_number_each_get_their_own(tmp_path, monkeypatch):
    all_have_chosen, rename = threading.Barrier(4, timeout=60), Path.rename

    def rename_together(source, target):
        if target.name == "1":
            all_have_chosen.wait()
        return rename(source, target)

    def add(text):
        return add_version(tmp_path, lambda folder: write(folder, text))

    monkeypatch.setattr(Path, "rename", rename_together)
    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(add, "abcd"))
    assert [(each / "variables/data").read_text() for each in folders] == list("abcd")
    assert sorted(path.name for path in tmp_path.iterdir()) == list("1234")


def test_a_failed_export_leaves_no_version(tmp_path):
    with pytest.raises(ZeroDivisionError):
        add_version(tmp_path / "out", lambda folder: write(folder) or 1 / 0)
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("umask", [0o077, 0o027, 0o022])
def test_a_version_follows_the_umask(umask, tmp_path):
    before = os.umask(umask)
    try:
        add_version(tmp_path / "models/out", write)
    finally:
        os.umask(before)
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    folders = dict.fromkeys(["models", "out", "1", "variables"], 0o777 & ~umask)
    assert modes == folders | {"data": 0o666 & ~umask}
