import importlib
import re

import pytest

from tests import tiny

PAGE = (tiny.ROOT / "docs/api.md").read_text("utf-8")
ROWS = re.findall(r"^\| `(keras_zhparse[\w.]*)` \| (.+?) \|", PAGE, re.MULTILINE)


@pytest.mark.parametrize(("path", "names"), ROWS, ids=[path for path, _ in ROWS])
def test_each_listed_name_imports_and_each_exported_name_is_listed(path, names):
    module, listed = importlib.import_module(path), set(re.findall(r"`(\w+)`", names))
    assert [name for name in listed if not hasattr(module, name)] == []
    assert set(getattr(module, "__all__", ())) <= listed


def test_no_released_module_has_left_the_list():
    modules = ["document", "client", "beam", "layers", "evaluation", "treebank"]
    parts = ["transforms", "projective", "word_structures", "phrases", "common_words"]
    modules += [f"treebank.{part}" for part in parts]
    assert {"keras_zhparse", *(f"keras_zhparse.{name}" for name in modules)} <= dict(ROWS).keys()
