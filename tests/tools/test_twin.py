import json
import os
import subprocess
import sys

import pytest

from tests import tiny


@pytest.mark.parametrize("way", ["plain", pytest.param("compiled", marks=tiny.slowest)])
def test_berts_packed_layer_and_its_gradient_are_those_of_pytorchs_own(way):
    command = [sys.executable, tiny.ROOT / "tests/tools/twin_products.py", way]
    environment = os.environ | {"PYTHONPATH": str(tiny.ROOT / "tools"), "OMP_NUM_THREADS": "1"}
    exact, in_eight_bits = json.loads(subprocess.check_output(command, env=environment))
    assert max(exact) < 1e-5 < min(in_eight_bits)
    assert max(in_eight_bits) < 0.03
