"""The published reference run, and what the manual says of it."""

import re
import runpy

import pandas as pd
import pytest
from support import ROOT

from deepxplore import files
from deepxplore.cli.main import main
from deepxplore.io import png
from deepxplore.reproduction.audit.claims import all_judged
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.report.reference import is_reference, references_verdicts
from deepxplore.reproduction.report.sentences import in_all
from deepxplore.reproduction.report.verdict_files import verdict_files

REFERENCE = ROOT / "results/reference"


@pytest.fixture
def claims():
    table = pd.read_csv(REFERENCE / "claims.csv", dtype=str)
    assert len(table) == 17
    return table.assign(claim=table.claim.str.removesuffix("."))


def test_the_audit_passes_and_says_what_it_cannot_check(capsys):
    assert main(["audit", str(REFERENCE)]) == 0
    assert "Suites, weights and data are not part of this copy" in capsys.readouterr().out


def test_its_verdicts_are_those_of_todays_rules():
    for name, text in verdict_files(Results(REFERENCE)).items():
        assert (REFERENCE / name).read_text() == text, "run `deepxplore redraw results/reference`"


@pytest.mark.parametrize("page", ["README.md", "docs/findings.md"])
def test_the_manual_has_its_tally(page):
    assert in_all(all_judged(Results(REFERENCE))) in " ".join((ROOT / page).read_text().split())


def test_the_package_has_its_verdicts(claims):
    assert references_verdicts() == dict(zip(claims.id, claims.verdict, strict=True))
    assert is_reference(Results(REFERENCE))


def test_it_is_whole_real_small_and_from_one_commit():
    models = pd.read_csv(REFERENCE / "tables/table01.csv")
    assert models.model.nunique() == 15
    assert set(models.basis) <= {"paper", "substitute"}
    audit = pd.read_csv(REFERENCE / "audit.csv")
    assert "not run" not in set(audit.verdict)
    assert sum(path.stat().st_size for path in files.visible_files(REFERENCE)) < 25e6
    jobs = Results(REFERENCE).provenance().values()
    measuring = [job for job in jobs if any(x.startswith("trials/") for x in job["outputs"])]
    assert len({job["commit"] for job in measuring}) == 1


def test_its_only_pictures_are_digits():
    trials = files.visible_files(REFERENCE / "trials")
    columns = [pd.read_csv(path, usecols=lambda name: name.endswith("_png")) for path in trials]
    pictures = {each for table in columns for name in table for each in table[name].dropna()}
    assert {png.decode(each).shape[:2] for each in pictures} == {(28, 28)}


def test_the_readme_has_its_claims_and_verdicts(claims):
    page = (ROOT / "README.md").read_text().partition("\n## ")[0]
    shown = re.findall(r"^\| (.*) \| (\d+) \| (.*) \| (.*) \|(?: (\d+) of (\d+))? \|$", page, re.M)
    claims["of"] = claims.readings.str.extract(r"^Of (\d+) combinations")
    held = claims.readings.str.extract(r"\bholds under (\d+)")[0].fillna("0")
    claims["held"] = held.where(claims.of.notna())
    stored = claims[["claim", "page", "verdict", "rests_on", "held", "of"]].fillna("")
    assert shown == list(stored.itertuples(index=False))


def test_the_findings_have_its_numbers():
    maker = runpy.run_path(str(ROOT / "docs/make_findings.py"))
    assert maker["page"]() == maker["PAGE"].read_text(), "run docs/make_findings.py"


def test_the_findings_have_its_claims_and_verdicts(claims):
    page = (ROOT / "docs/findings.md").read_text()
    shown = re.findall(r"^### (.*) \(p\. (\d+)\)\n\n\*\*It (.*?)\.\*\*", page, re.M)
    assert sorted(shown) == sorted(claims[["claim", "page", "verdict"]].itertuples(index=False))
