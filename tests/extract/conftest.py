import sys

import pytest

import keras_zhparse
from tests import tiny

sys.path.insert(0, str(tiny.ROOT / "tools"))


@pytest.fixture(scope="session")
def bundled():
    return keras_zhparse.load()
