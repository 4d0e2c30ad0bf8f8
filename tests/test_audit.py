import csv
import math

import numpy as np
import pytest
from support import GOLDEN, needs_mirror

from deepxplore import files
from deepxplore.audit import estimates
from deepxplore.audit.claims import claims
from deepxplore.audit.estimates import Estimate
from deepxplore.audit.findings import findings
from deepxplore.audit.results import Results
from deepxplore.audit.verdicts import judge
from deepxplore.errors import InputError
from deepxplore.pipeline.recheck import compare
from deepxplore.trials import read_trials, write_trials

CLAIMS = {claim.id: claim for claim in claims()}
YES, NO, MAYBE = "reproduced", "not reproduced", "inconclusive"


def ours(value, low=math.nan, high=math.nan, repeats=5, **others):
    return Estimate(value, low, high, repeats, **others)


@pytest.mark.parametrize(
    ("claim", "estimate", "verdict"),
    [
        ("table01.mni_c1.neurons", Estimate(52), YES),
        ("table01.mni_c1.neurons", Estimate(53), NO),
        ("table12.mni_c1.iterations.samples_0", Estimate(text="timeout"), YES),
        ("table12.mni_c1.iterations.samples_0", Estimate(40), NO),
        ("table01.mni_c1.accuracy", Estimate(97.83), YES),  # the paper has 98.33
        ("table01.mni_c1.accuracy", Estimate(98.84), NO),
        ("table01.mni_c1.accuracy", Estimate(text="no labels"), "not run"),
        ("table06.app_c2.neuron_coverage", ours(20, spread=(9, 30)), YES),  # 10
        ("table06.app_c2.neuron_coverage", ours(11, spread=(10.9, 11.1)), YES),
        ("table06.app_c2.neuron_coverage", ours(12, 9, 15, spread=(11, 13)), NO),
        ("table06.app_c2.neuron_coverage", ours(10, repeats=2, seeds=29), MAYBE),
        ("table06.app_c2.neuron_coverage", ours(10, repeats=2, seeds=30), YES),
        ("table12.mni_c1.iterations.samples_100", Estimate(seeds=30, text="timeout"), NO),
        ("table02.app_c1.differences", ours(1900, 1800, 2000), YES),  # 2,000
        ("table02.app_c1.differences", ours(1900, 1799, 2000), MAYBE),
        ("table02.app_c1.differences", ours(1700, 1600, 1799), NO),
        ("table02.app_c1.differences", ours(1900, repeats=1, seeds=50), MAYBE),
        ("abstract.all.time_per_difference", ours(0.5, 0.1, 1), YES),
        ("abstract.all.time_per_difference", ours(0.9, 0.5, 1.3), MAYBE),
        ("abstract.all.time_per_difference", ours(2, 1.1, 3), NO),
        ("table07.mnist.direction_same_class", ours(2, 0.1, 4), YES),
        ("table07.mnist.direction_same_class", ours(2, 0, 4), MAYBE),
        ("table07.mnist.direction_same_class", ours(-2, -4, -0.1), NO),
        ("table08.mni_c1.time", ours(6.6, 6, 7), "not comparable"),
    ],
)
def test_each_rule_reaches_each_outcome(claim, estimate, verdict):
    assert judge(CLAIMS[claim], estimate, "paper").verdict == verdict


def test_the_basis_limits_the_verdict():
    number, direction = (
        CLAIMS["table02.app_c1.differences"],
        CLAIMS["table05.mnist.direction_fewer"],
    )
    estimate = ours(2000, 1990, 2000)
    assert judge(number, estimate, "substitute").verdict == "not comparable"
    assert judge(direction, estimate, "substitute").verdict == YES
    assert {judge(each, estimate, "generated").verdict for each in (number, direction)} == {
        "no verdict"
    }


@pytest.mark.parametrize(
    ("estimate", "draw", "truth"),
    [
        (estimates.over_repeats, lambda rng: rng.normal(5, 2, 3), 5),
        (estimates.over_seeds, lambda rng: rng.poisson(20, 100), 20),
        (estimates.share, lambda rng: rng.random(200) < 0.6, 0.6),
        (estimates.share, lambda rng: rng.random(30) < 0.97, 0.97),
        (lambda x: estimates.of_mean(x.mean(), x.std(), len(x)), lambda r: r.random(500), 0.5),
    ],
)
def test_intervals_hold_the_truth_about_95_times_in_100(estimate, draw, truth, rng):
    intervals = [estimate(draw(rng)) for _ in range(400)]
    held = np.mean([each.low <= truth <= each.high for each in intervals])
    # With 30 seeds and a share near 1 the outcomes are too few for the interval to be tight.
    assert 0.92 <= held <= (1 if truth == 0.97 else 0.98)


@needs_mirror
def test_the_ledger_holds_the_papers_numbers():
    with (GOLDEN.parent / "claims.csv").open() as file:
        printed = {row["id"]: row["paper"] for row in csv.DictReader(file)}
    assert len(printed) == 202
    for name, value in printed.items():
        assert CLAIMS[name].paper == (value if value == "timeout" else float(value))


def run_with(folder, **studies):
    status = {"status": "ready", "basis": "paper", "weights_basis": "paper"}
    datasets = {"mnist": status, "pdf": {"status": "not run", "reason": "get the tables"}}
    files.write_record(folder / "run.json", {"datasets": datasets}, 1)
    for name, trials in studies.items():
        write_trials(folder / f"trials/{name}/mnist.csv", trials, "paper")
    return Results(folder)


def audited(results):
    return {each.claim.id: each for each in findings(results)}


def attempts(solved):
    """40 seeds under two constraints; `solved` gives the seeds that each finds."""
    return [
        {"model": "MNI_C1", "constraint": constraint, "seed_index": seed, "first_apart": -1}
        | {"outcome": "found" if seed in seeds else "failed", "steps": 3, "distance": 1.0}
        | {"survives": 1 if seed in seeds else None}
        for constraint, seeds in zip(("light", "dirt"), solved, strict=True)
        for seed in range(40)
    ]


def test_table_2_is_the_union_as_a_rate_and_missing_data_says_why(tmp_path):
    found = audited(run_with(tmp_path, differences=attempts([range(20), range(10, 30)])))
    claim = found["table02.mni_c1.differences"]
    assert (claim.ours.value, claim.ours.n, claim.verdict) == (1500, 40, YES)
    missing = found["table02.pdf_c1.differences"]
    assert (missing.verdict, missing.note) == ("not run", "get the tables")


def test_two_runs_are_compared_by_verdict_and_interval(tmp_path):
    many, alike, few = (
        run_with(tmp_path / str(count), differences=attempts([range(count), ()]))
        for count in (30, 31, 4)
    )
    assert list(compare(many, alike)) == []
    assert [line.split()[1] for line in compare(many, few)] == ["verdict", "value"]


def test_timeouts_are_counted_and_not_averaged_in(tmp_path):
    twin = {"varied": "samples", "amount": 100}
    steps = [10, 20, 1000, 1000]
    trials = [
        twin | {"seed_index": seed, "steps": n, "outcome": "found" if n < 1000 else "failed"}
        for seed, n in enumerate(steps)
    ]
    claim = audited(run_with(tmp_path, twins=trials))["table12.mni_c1.iterations.samples_100"]
    assert claim.ours.value == 15
    assert "2 of 4 timed out" in claim.note


@pytest.mark.parametrize(("seeds", "verdict"), [(5, MAYBE), (50, NO)])
def test_a_timeout_refutes_table_8_only_past_the_papers_nine_seeds(tmp_path, seeds, verdict):
    run = {"model": "MNI_C1", "reached": False, "coverage": 0.9, "seconds": 1, "seeds": seeds}
    trials = [run | {"repeat": n, "run_seconds": 1, "run_found": 4} for n in range(3)]
    found = audited(run_with(tmp_path, full_coverage=trials))
    assert found["table08.mnist.seeds"].verdict == verdict
    assert found["abstract.all.time_per_difference"].ours.value == 0.25


def test_figure_9_gains_by_hand(tmp_path):
    trials = [
        {"share": 0.01, "repeat": repeat, "model": "MNI_C1", "method": method, "wanted": 100}
        | {"inputs": 100, "threshold": threshold, "coverage": top - threshold / 2}
        for repeat in range(3)
        for method, top in (("deepxplore", 0.9), ("random", 0.5), ("fgsm", 0.95))
        for threshold in (0, 0.5)
    ]
    found = audited(run_with(tmp_path, input_coverage=trials))
    gain = found["figure09.all.coverage_gain.over_random"]
    assert (gain.ours.value, gain.verdict) == (pytest.approx(40), YES)
    assert "on MNIST" in gain.note
    assert found["figure09.mnist.direction_over_fgsm"].verdict == NO
    assert found["figure09.mnist.direction_falls"].ours.value == pytest.approx(25)


def test_trials_from_a_newer_format_are_refused_by_name(tmp_path):
    (tmp_path / "mnist.csv").write_text("value,format_version\n1,2\n")
    with pytest.raises(InputError, match=r"mnist\.csv: it has format version 2"):
        read_trials(tmp_path / "mnist.csv")
