"""Runs exports in a process that never imports keras_zhparse, and has each one loaded once."""

import sys
from functools import cache

from tests.export.stand_in import Servable

_servables = cache(Servable)


def run(folder, signature, rows):
    outputs = _servables(folder).run(signature, rows)
    assert "keras_zhparse" not in sys.modules
    return outputs
