import sys

import pytest

import keras_zhparse
from tests import tiny

sys.path.insert(0, str(tiny.ROOT / "tools"))


@pytest.fixture(scope="session")
def bundled():
    return keras_zhparse.load()


@pytest.fixture(scope="session")
def knows_amounts(bundled):
    if "MONEY" not in {each.label for each in bundled.parse("这本书卖35元。").entities}:
        pytest.skip("the bundled model has no MONEY label")
