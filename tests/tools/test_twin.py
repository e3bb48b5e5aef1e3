import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tests import tiny


def printed(script, argument):
    command = [sys.executable, tiny.ROOT / "tests/tools" / script, argument]
    environment = os.environ | {"PYTHONPATH": str(tiny.ROOT / "tools"), "OMP_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output(command, env=environment))


@pytest.mark.parametrize("way", ["plain", pytest.param("compiled", marks=tiny.slowest)])
def test_berts_packed_layer_and_its_gradient_are_those_of_pytorchs_own(way):
    exact, in_eight_bits = printed("twin_products.py", way)
    assert max(exact) < 1e-5 < min(in_eight_bits)
    assert max(in_eight_bits) < 0.03


def test_the_students_tables_start_as_the_main_components_of_the_teachers_readings():
    strings = [*"abcdefg", "ab", "cde", "ga", "fb", "abc", "dd", "gfb"]
    vectors, *tables = map(np.array, printed("twin_vectors.py", json.dumps(strings)))
    readings = np.array([[*vectors[ord(each[0])], *vectors[ord(each[-1])]] for each in strings])
    lengths = np.array(list(map(len, strings)))
    for length in (1, 2, 3):
        readings[lengths == length] -= readings[lengths == length].mean(0)
    for table in tables:
        components = np.linalg.svd(readings[: len(table) - 1])[0][:, : table.shape[1]]
        found = table[1:, ::-1] / np.linalg.norm(table[:, ::-1], axis=0)
        np.testing.assert_allclose(abs((found * components).sum(0)), 1, atol=1e-3)
        assert not table[0].any()  # the unknown string's is left alone
