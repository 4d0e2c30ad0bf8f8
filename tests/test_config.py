import json
import shutil

import pytest
import yaml
from snakemake.utils import update_config
from support import ROOT

from deepxplore.errors import InputError
from deepxplore.reproduction.pipeline.code_digest import PACKAGE, code_digest
from deepxplore.reproduction.pipeline.config import checked
from deepxplore.reproduction.pipeline.plan import Plan


def config(*overlays):
    merged = yaml.safe_load((ROOT / "config.yaml").read_text()) | {"offline": True}
    for overlay in overlays:
        update_config(merged, yaml.safe_load(overlay))
    return checked(merged)


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("dataset: [mnist]", "unknown key 'dataset'. Did you mean 'datasets'"),
        ("counts: {mnist: {seed: 3}}", "counts.mnist: unknown key 'seed'. Did you mean 'seeds'"),
        ("counts: {minst: {seeds: 3}}", "'minst'. Did you mean 'mnist'"),
        ("datasets: [cifar]", "unknown dataset"),
        ("counts: {default: {seeds: 0}}", "counts.default.seeds: .* equal to 1, and is 0"),
        ("search: {pdf: {threshold: 2}}", "search.pdf.threshold"),
        ("search: {pdf: {step: .nan}}", "search.pdf.step"),
        ("weights: trained", "'released' or 'train', and is 'trained'"),
        ("seed: true", "seed: give a number"),
        ("datasets: [pdf, pdf]", "stands twice"),
        ("folders: {pfd: x}", "'pfd'. Did you mean 'pdf'"),
        ("studies: {overlap: {pair: 1}}", "studies.overlap: unknown key 'pair'"),
        ("studies: {timing: {sweeps: {step: [0]}}}", "a step of 0"),
        ("search: {mnist: {constraint: lights}}", "Did you mean 'light'"),
        ("own: {x: {models: [a, b]}}", "own.x.inputs: it is missing"),
        ("own: {X: {models: [a, b], inputs: c}}", "own.X: .*pattern"),
        ("own: {x: {models: [a, b], inputs: c, constraints: [fog]}}", "unknown constraint 'fog'"),
        ("generated: true", "its own folder"),
        ("own: {pdf: {models: [a, b], inputs: c}}", "name is taken"),
    ],
)
def test_a_bad_config_says_what_to_change(overlay, message):
    with pytest.raises(InputError, match=message):
        config(overlay)


def test_values_that_arrive_as_text_get_their_types():
    typed = config(
        "{offline: 'false', datasets: 'pdf,mnist', search: {pdf: {step: 1e-3, block: '7'}}}"
    )
    assert (typed.offline, typed.datasets) == (False, ["pdf", "mnist"])
    assert (typed.search["pdf"].step, typed.search["pdf"].block) == (0.001, 7)
    assert config("counts: {imagenet: {scored: 'null'}}").counts["imagenet"].scored is None


def test_an_own_table_steps_in_deviations_unless_told_otherwise():
    own = "own: {t: {models: [a, b], inputs: c, rules: d, tolerance: 3}}"
    search = config(own, "search: {t: {epsilon: 2}}").search["t"]
    assert (search.step, search.epsilon, search.tolerance, search.lambda1) == (0.1, 2, 3, 1)


@pytest.mark.parametrize("dataset", ["mnist", "imagenet", "driving", "pdf", "drebin"])
def test_the_paper_overlay_has_the_papers_counts(dataset):
    plan = Plan(config((ROOT / "workflow/overlays/paper.yaml").read_text()))
    expected = {
        "accuracy": {"scored": None},
        "diversity": {"seeds": 2000, "max_steps": 100, "repeats": 10},
        "code_coverage": {"draws": 100, "inputs": 10},
        "timing": {"repeats": 10, "step_budget": 2000},
        "input_coverage": {"shares": [0.01, 0.1]},
        "twins": {"training_digits": 60000, "repeats": 5, "seeds": 100, "timeout": 1000},
        "retraining": {"training_digits": 60000, "repeats": 5, "added": 100},
        "pollution": {"training_digits": 60000, "repeats": 5},
    }
    for study, counts in expected.items():
        assert counts.items() <= json.loads(plan.study_options(study, dataset)).items()
    assert [seed for shard in plan.shards("differences", dataset) for seed in shard] == [
        *range(2000)
    ]


STAGES = {
    "models": ["pipeline.stages.models", "models.lenet"],
    "search": ["pipeline.stages.generate"],
    "overlap": ["pipeline.stages.study", "studies.overlap"],
    "table": ["pipeline.stages.table"],
    "figure": ["pipeline.stages.figure"],
    "report": ["pipeline.stages.report"],
}


@pytest.mark.parametrize(
    ("file", "old", "new", "affected"),
    [
        ("search/run.py", "# Finds are", "# Inputs found are", set()),
        ("search/run.py", "The state of one search.", "One search.", set()),
        ("search/shrinking.py", "= 0.4", "= 0.5", {"search"}),
        ("reproduction/render/figures/style.py", "#0072B2", "#000000", {"figure", "report"}),
        ("suites/templates/style.css", "72rem", "60rem", {"report"}),
        ("reproduction/audit/claims.csv", "98.33", "98.34", {"table", "figure", "report"}),
        ("reproduction/studies/overlap.py", "20 * count", "30 * count", {"overlap"}),
        ("reproduction/models/lenet.py", "(4, 12)", "(4, 13)", {"models"}),
    ],
)
def test_an_edit_changes_the_digest_of_just_the_stages_that_use_it(
    tmp_path, file, old, new, affected
):
    copy = shutil.copytree(PACKAGE, tmp_path / "deepxplore", ignore=shutil.ignore_patterns("*.pyc"))
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    modules = {
        stage: [f"deepxplore.reproduction.{name}" for name in names]
        for stage, names in STAGES.items()
    }
    assert {s for s, m in modules.items() if code_digest(m) != code_digest(m, copy)} == affected


def test_the_digest_is_the_same_on_every_python(tmp_path):
    """Python 3.11, 3.12 and 3.13 parse and print these lines differently, and all give this."""
    lines = ["def show(x, n): return f\"{x['a']:.{n}f} {', '.join(x)!r}\"", "class Empty: pass"]
    (tmp_path / "sample.py").write_text("\n".join(lines))
    assert code_digest(["deepxplore.sample"], tmp_path) == "b90a94dc4049112b"


def test_an_entry_with_nothing_under_it_is_named():
    with pytest.raises(InputError, match="search: 'pdf' has no settings under it"):
        config("search:\n  pdf:\n")
