"""The published reference run."""

import pandas as pd
from support import ROOT

from deepxplore import files
from deepxplore.cli.main import main
from deepxplore.io import png

REFERENCE = ROOT / "results/reference"


def test_the_audit_passes_and_says_what_it_cannot_check(capsys):
    assert main(["audit", str(REFERENCE)]) == 0
    assert "Suites, weights and data are not part of this copy" in capsys.readouterr().out


def test_it_is_whole_real_and_small():
    models = pd.read_csv(REFERENCE / "tables/table01.csv")
    assert models.model.nunique() == 15
    assert set(models.basis) <= {"paper", "substitute"}
    assert not {"not run", "no verdict"} & set(pd.read_csv(REFERENCE / "audit.csv").verdict)
    assert sum(path.stat().st_size for path in files.visible_files(REFERENCE)) < 15e6


def test_its_only_pictures_are_digits():
    columns = [pd.read_csv(path).filter(like="_png") for path in REFERENCE.glob("trials/*/*.csv")]
    pictures = {each for table in columns for name in table for each in table[name].dropna()}
    assert {png.decode(each).shape[:2] for each in pictures} == {(28, 28)}
