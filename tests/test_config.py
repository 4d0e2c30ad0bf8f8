import json
import shutil

import pytest
import yaml
from snakemake.utils import update_config
from support import ROOT

from deepxplore.code_digest import PACKAGE, code_digest
from deepxplore.errors import InputError
from deepxplore.pipeline.config import checked
from deepxplore.pipeline.plan import Plan


def config(*overlays):
    merged = yaml.safe_load((ROOT / "config.yaml").read_text()) | {"offline": True}
    for overlay in overlays:
        update_config(merged, yaml.safe_load(overlay))
    return checked(merged, ROOT / "workflow/schemas/config.schema.yaml")


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("dataset: [mnist]", "unknown key 'dataset'. Did you mean 'datasets'"),
        ("counts: {mnist: {seed: 3}}", "counts.mnist: 'seed'. Did you mean 'seeds'"),
        ("counts: {minst: {seeds: 3}}", "'minst'. Did you mean 'mnist'"),
        ("datasets: [cifar]", "unknown dataset"),
        ("counts: {default: {seeds: 0}}", "counts.default.seeds: 0 is less than the minimum"),
        ("search: {pdf: {threshold: 2}}", "search.pdf.threshold"),
        ("search: {pdf: {step: .nan}}", "search.pdf.step"),
        ("weights: trained", "not one of"),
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
    assert (typed["offline"], typed["datasets"]) == (False, ["pdf", "mnist"])
    assert (typed["search"]["pdf"]["step"], typed["search"]["pdf"]["block"]) == (0.001, 7)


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
        assert (
            counts.items()
            <= json.loads(plan.study_spec(study, dataset))["settings"]["options"].items()
        )
    shards = [
        json.loads(plan.shard_spec("differences", dataset, n))
        for n in plan.shards("differences", dataset)
    ]
    assert [i for each in shards for i in range(*each["settings"]["seeds"])] == list(range(2000))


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
        ("search/climb.py", "1e-5", "1e-6", {"search"}),
        ("render/figures.py", "#0072B2", "#000000", {"figure"}),
        ("render/templates/style.css", "72rem", "60rem", {"report"}),
        ("audit/claims.csv", "98.33", "98.34", {"table", "figure", "report"}),
        ("studies/overlap.py", "20 * count", "30 * count", {"overlap"}),
        ("models/lenet.py", "(4, 12)", "(4, 13)", {"models"}),
    ],
)
def test_an_edit_changes_the_digest_of_just_the_stages_that_use_it(
    tmp_path, file, old, new, affected
):
    copy = shutil.copytree(PACKAGE, tmp_path / "deepxplore", ignore=shutil.ignore_patterns("*.pyc"))
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    modules = {stage: [f"deepxplore.{name}" for name in names] for stage, names in STAGES.items()}
    assert {s for s, m in modules.items() if code_digest(m) != code_digest(m, copy)} == affected
