from functools import cache

import pytest

from keras_zhparse.export.saved_model import export
from tests import tiny


@pytest.fixture(scope="session")
def exports(networks, tmp_path_factory):
    """Each preset's version folder, with the user dictionary baked in."""
    words = tmp_path_factory.mktemp("dictionary") / "words.txt"
    words.write_text("\n".join(tiny.USER_DICT), encoding="utf-8")
    return cache(lambda name: export(networks(name), tmp_path_factory.mktemp("export"), words))
