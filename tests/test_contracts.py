"""What holds for every experiment, whichever there are."""

import inspect
import json

import pytest
from made_up_runs import run_with
from support import ROOT, config

from deepxplore.reproduction.audit.claims import judged, judges
from deepxplore.reproduction.audit.numbers import measured, printed_numbers
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.measuring.measurement import measurements, typed
from deepxplore.reproduction.pipeline import drawing
from deepxplore.reproduction.pipeline.plan import Plan
from deepxplore.reproduction.report import shown
from deepxplore.reproduction.report.table import Table

REFERENCE = Results(ROOT / "results/reference")


@pytest.mark.parametrize("experiment", measurements())
def test_its_settings_reach_it_unchanged(experiment):
    plan = Plan(config("counts: {imagenet: {lit_inputs: 1}}"))
    function = measurements()[experiment].measure
    assert plan.datasets_of(experiment)
    for dataset in plan.datasets_of(experiment):
        options = plan.options(experiment, dataset)
        inspect.signature(function).bind_partial(None, **typed(function, options))
        assert json.loads(json.dumps(options)) == options


@pytest.mark.parametrize("experiment", judges())
def test_it_measures_all_that_its_paper_csv_prints(experiment, tmp_path):
    ours = measured(REFERENCE, judges()[experiment].numbers)
    assert [x.id for x in printed_numbers()[experiment] if x.key not in ours] == []
    assert {each.verdict for each in judged(run_with(tmp_path), experiment)} == {"not run"}


@pytest.mark.parametrize("name", shown.tables())
def test_a_table_without_trials_says_what_was_not_run(name, tmp_path):
    texts = drawing.table(run_with(tmp_path), shown.tables()[name], name)
    is_about_mnist = shown.find(shown.tables()[name], name, Table).only == "mnist"
    assert ("not run" in texts[f"tables/{name}.md"]) != is_about_mnist
