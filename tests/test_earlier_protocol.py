"""Runs that were stored under the earlier protocol, as the first reference run was."""

import hashlib
import io
import json
import shutil
import subprocess
import tarfile

import pandas as pd
import pytest
from made_up_runs import attempts
from support import ROOT

from deepxplore.cli.main import main
from deepxplore.reproduction.trials import write_trials

RELEASE = "10a47c9"


@pytest.fixture
def stored(tmp_path):
    """The reference run, exactly as that release has it."""
    command = ["git", "archive", RELEASE, "results/reference"]
    done = shutil.which("git") and subprocess.run(command, cwd=ROOT, capture_output=True)
    if not done or done.returncode:
        pytest.skip("needs the git history")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "results/reference"


def edit(folder, name, old, new, record=None):
    """With `record`, the edit is hidden from the checksums."""
    path = folder / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    if record:
        provenance = folder / f"provenance/{record}.json"
        job = json.loads(provenance.read_text())
        job["outputs"][name] = hashlib.sha256(path.read_bytes()).hexdigest()
        provenance.write_text(json.dumps(job))


def test_it_passes_and_is_called_what_it_is(stored, capsys):
    assert main(["audit", str(stored)]) == 0
    assert "made under an earlier protocol" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "old", "new", "record", "complaint"),
    [
        ("tables/table02.md", "1,073", "1,074", None, "edited"),
        ("tables/table02.csv", "1073", "1074", "tables/table02", "does not follow"),
        ("audit.csv", "not reproduced", "reproduced", "audit/audit", "does not follow"),
    ],
)
def test_an_edited_cell_is_caught(stored, capsys, name, old, new, record, complaint):
    edit(stored, name, old, new, record)
    assert main(["audit", str(stored)]) == 1
    (failure,) = (line for line in capsys.readouterr().out.splitlines() if "FAILED" in line)
    assert name in failure
    assert complaint in failure


def test_redrawing_marks_it_and_changes_no_number(stored):
    numbers = {path: path.read_bytes() for path in stored.rglob("*.csv")}
    assert main(["redraw", str(stored)]) == 0
    assert {path: path.read_bytes() for path in stored.rglob("*.csv")} == numbers
    for path in [stored / "report.html", *stored.glob("tables/*.md"), *stored.glob("tables/*.tex")]:
        assert "EARLIER PROTOCOL" in path.read_text(), path
    assert main(["audit", str(stored)]) == 0


def test_its_trials_are_not_judged_beside_new_ones(stored, capsys):
    write_trials(stored / "trials/differences/mnist.csv", attempts(light=range(30)), "paper")
    assert main(["redraw", str(stored)]) == 0
    audit = pd.read_csv(stored / "audit.csv", index_col="id")
    judged = audit[audit.verdict != "not run"]
    assert judged.index.tolist() == ["table02.mni_c1.differences"]
    assert "earlier protocol" in audit.note["figure09.mnist.direction_over_random"]
    assert main(["audit", str(stored)]) == 1
    assert "trials/twins/mnist.csv: trials of the earlier protocol" in capsys.readouterr().out
