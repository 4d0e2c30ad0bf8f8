"""Today's code measures a small slice of the reference run again, and gets its trials."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from released import released_subject
from small_models import table_2_trials
from support import MIRROR, ROOT, config, slow

from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.measuring.measurement import measurement, typed
from deepxplore.reproduction.pipeline.plan import Plan

# Without the mirror they download.
pytestmark = [pytest.mark.xdist_group("golden"), *[slow] * (not MIRROR.is_dir())]
REFERENCE = Results(ROOT / "results/reference")
OVERLAYS = [(ROOT / f"workflow/overlays/{x}.yaml").read_text() for x in ("paper", "reference")]
PLAN = Plan(config(*OVERLAYS))
ONE_SWEEP = {"sweeps": {"lambda2": [1]}, "runs": 100}


def subject_of(dataset):
    return dataclasses.replace(released_subject(dataset), search=PLAN.setting("search", dataset))


def assert_stored(ours, kind, dataset, keys, values):
    """Another processor rounds otherwise, which now and then changes an attempt or a neuron."""
    both = ours.merge(REFERENCE.of(kind, dataset), on=keys.split(), suffixes=("", " stored"))
    assert len(both) == len(ours) > 0
    for name in values.split():
        alike = np.isclose(both[name], both[f"{name} stored"], rtol=2e-3, equal_nan=True)
        assert alike.mean() >= 0.95, name


@pytest.mark.parametrize("dataset", ["mnist", "pdf"])
def test_the_first_block_of_table_2(dataset):
    ours = table_2_trials(subject_of(dataset), 100, PLAN.setting("counts.max_steps", dataset))
    keys = "model constraint seed_index"
    assert_stored(ours, "differences", dataset, keys, "steps survives distance")


@pytest.mark.parametrize(
    ("experiment", "dataset", "fewer", "keys", "values"),
    [
        ("accuracy", "pdf", {}, "model", "neurons score"),
        ("code_coverage", "mnist", {"draws": 3}, "model repeat inputs", "lines coverage"),
        ("whole_test_set", "pdf", {}, "model threshold", "coverage"),
        ("overlap", "mnist", {"repeats": 2}, "repeat classes threshold", "active overlap"),
        ("input_coverage", "mnist", {"repeats": 1}, "repeat model method threshold", "coverage"),
        ("sweep_steps", "pdf", ONE_SWEEP, "parameter value repeat", "steps"),
    ],
)
def test_an_experiments_first_trials(experiment, dataset, fewer, keys, values):
    measure = measurement(experiment).measure
    ours = measure(subject_of(dataset), **typed(measure, PLAN.options(experiment, dataset) | fewer))
    assert_stored(pd.DataFrame(ours), experiment, dataset, keys, values)
