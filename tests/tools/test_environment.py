"""tools/run's set-up, in a copy whose programs are shell scripts."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests import tiny


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(tiny.ROOT / "tools", tmp_path / "tools")
    shutil.copy(tiny.ROOT / "pyproject.toml", tmp_path)
    return tmp_path


def run_with(python, checkout):
    environment = os.environ | {"PYTHON": str(python)}
    command = [checkout / "tools/run", "parse"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_an_environment_keeps_its_interpreter_and_is_filled_once(checkout):
    programs = checkout / ".venv/bin"
    programs.mkdir(parents=True)
    for name in ("pip", "zhparse"):
        (programs / name).write_text(f'#!/bin/sh\necho {name} "$1"\n')
        (programs / name).chmod(0o755)

    first, second = run_with("false", checkout), run_with("false", checkout)
    assert "pip install" in first.stderr
    assert (first.stdout, second.stdout, second.stderr) == ("zhparse parse\n",) * 2 + ("",)


def test_a_missing_python_is_named_in_one_line_and_leaves_no_environment(checkout):
    finished = run_with(checkout / "python", checkout)
    assert finished.returncode == 1
    assert f"{checkout}/python is not Python 3.11, 3.12 or 3.13" in finished.stderr
    assert len(finished.stderr.splitlines()) == 1
    assert not (checkout / ".venv").exists()


@pytest.mark.parametrize("minor", range(10, 15))
def test_the_script_takes_the_pythons_that_the_package_does(minor, checkout):
    python = checkout / "python"
    python.write_text(
        f'#!/bin/sh\n[ "$1" = -c ] || exec echo accepted\n'
        f'exec "{sys.executable}" -c "import sys; sys.version_info = (3, {minor}, 1); $2"\n'
    )
    python.chmod(0o755)
    project = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    supported = f"3.{minor}.1" in SpecifierSet(project["requires-python"])
    assert ("accepted" in run_with(python, checkout).stdout) == supported
    assert (f"Programming Language :: Python :: 3.{minor}" in project["classifiers"]) == supported
