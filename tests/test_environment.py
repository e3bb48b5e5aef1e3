"""tools/run's set-up, in a copy whose programs are shell scripts."""

import os
import shutil
import subprocess

import pytest

from tests import tiny


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(tiny.ROOT / "tools", tmp_path / "tools")
    shutil.copy(tiny.ROOT / "pyproject.toml", tmp_path)
    return tmp_path


def run_with_unusable_python(checkout):
    environment = os.environ | {"PYTHON": "false"}
    command = [checkout / "tools/run", "parse"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_an_environment_keeps_its_interpreter_and_is_filled_once(checkout):
    programs = checkout / ".venv/bin"
    programs.mkdir(parents=True)
    for name in ("pip", "zhparse"):
        (programs / name).write_text(f'#!/bin/sh\necho {name} "$1"\n')
        (programs / name).chmod(0o755)

    first, second = run_with_unusable_python(checkout), run_with_unusable_python(checkout)
    assert "pip install" in first.stderr
    assert (first.stdout, second.stdout, second.stderr) == ("zhparse parse\n",) * 2 + ("",)


def test_an_unusable_python_is_named_and_leaves_no_environment(checkout):
    finished = run_with_unusable_python(checkout)
    assert finished.returncode == 1
    assert "false is not Python 3.11 or later" in finished.stderr
    assert not (checkout / ".venv").exists()
