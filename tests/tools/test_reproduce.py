import json
import subprocess
import sys

from tests import tiny

SYSTEMS = {"recursive-nn": "71.12", "ngram-4": "79.03"}


@tiny.slowest
def test_the_ctb_path_writes_our_figures_beside_the_papers_and_resumes(tmp_path):
    (tmp_path / "sizes.json").write_text(json.dumps(tiny.SIZES))
    out = tmp_path / "out"
    command = [sys.executable, tiny.ROOT / "tools/reproduce", "--ctb", tiny.DATA / "ldc"]
    command += ["--out", out, "--config", tmp_path / "sizes.json", "--only", *SYSTEMS]

    def run(epochs):
        return subprocess.run([*command, f"--epochs={epochs}"], capture_output=True, text=True)

    first = run(1)
    assert first.returncode == 0, first.stderr
    assert (out / "tables.md").read_text() == first.stdout
    rows = [line for line in first.stdout.splitlines() if line.startswith("| `")]
    for (system, published), row in zip(SYSTEMS.items(), rows, strict=True):
        words = json.loads((out / system / "test.json").read_text())["words"]
        assert row.startswith(f"| `{system}` | {words:.2f} |")
        assert row.endswith(f"{published} |")

    again = run(1)
    assert (again.stdout, again.stderr) == (first.stdout, "")
    assert "other options" in run(2).stderr
