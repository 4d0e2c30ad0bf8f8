"""Nothing of ours decides a claim: no substitute, no budget, and no size of a sample."""

import shutil

import pandas as pd
import pytest
from made_up_runs import MAYBE, NO, PRINTED, YES, attempts, lenets, run_with, verdicts, written
from support import ROOT

from deepxplore import files
from deepxplore.reproduction.audit.claims import UNJUDGED, all_judged, tally, verdict_of
from deepxplore.reproduction.audit.numbers import Judged
from deepxplore.reproduction.audit.results import Results

REFERENCE = ROOT / "results/reference"


@pytest.mark.parametrize(
    ("numbers", "verdict"),
    [
        ([YES, "not run", "not comparable"], "holds"),
        ([YES, NO], "holds in part"),
        ([YES, NO, MAYBE], "holds in part"),
        ([NO, NO, "not comparable"], "does not hold"),
        ([YES, MAYBE], UNJUDGED),
        ([NO, MAYBE], UNJUDGED),
        (["not comparable", "no verdict"], UNJUDGED),
    ],
)
def test_the_rule_for_a_claim(numbers, verdict):
    printed, given = PRINTED["figure10.mnist.lead.over_random"], PRINTED["table01.mni_c1.neurons"]
    found = [Judged(None, printed=printed, verdict=each, note="") for each in numbers]
    by_construction = Judged(None, printed=given, verdict=YES, note="")
    assert verdict_of(found) == verdict_of([*found, by_construction]) == verdict


def coverage(prefix, share, basis):
    return [
        {"model": f"{prefix}_C1", "repeat": draw, "inputs": inputs, "lines": 1, "basis": basis}
        | {"coverage": share + draw / 1000}
        for draw in range(5)
        for inputs in (1, 10)
    ]


@pytest.mark.parametrize(("ours", "verdict"), [(0.2, "holds"), (0.5, "does not hold")])
def test_a_substitute_that_says_the_opposite_changes_no_verdict(tmp_path, ours, verdict):
    papers, substitute = coverage("MNI", ours, "paper"), coverage("APP", 0.7 - ours, "substitute")
    both = run_with(tmp_path / "a", code_coverage={"mnist": papers, "drebin": substitute})
    assert verdicts(both) == verdicts(run_with(tmp_path / "b", code_coverage=papers))
    assert verdicts(both)["line-coverage"] == verdict
    note = written(both, "claims.csv").note["line-coverage"]
    assert "1 of the 15 models (MNIST). Substitutes, which decide nothing, bear it out in" in note
    alone = run_with(tmp_path / "c", code_coverage={"drebin": substitute})
    assert set(verdicts(alone).values()) == {UNJUDGED}


def test_deleting_the_references_substitutes_changes_no_verdict(tmp_path):
    shutil.copytree(REFERENCE / "trials", tmp_path / "trials")
    run, whole = files.read_record(REFERENCE / "run.json", 1), Results(REFERENCE)
    for name in [x for x in whole.ready if whole.basis(x) != "paper"]:
        del run["datasets"][name]
    files.write_record(tmp_path / "run.json", run | {"readings": {}}, 1)
    assert len(run["datasets"]) == 2
    assert verdicts(Results(tmp_path)) == verdicts(whole)
    assert not written(Results(tmp_path), "claims.csv").note.str.contains("Substitutes").any()


def full_coverage(needed, budget):
    return [
        {"model": "MNI_C1", "repeat": run, "seeds": min(seeds, budget), "reached": seeds <= budget}
        | {"coverage": 0.9, "seconds": 1, "run_seconds": 1, "run_found": 4}
        for run, seeds in enumerate(needed)
    ]


@pytest.mark.parametrize(
    ("budget", "said"), [(9, "give 7 (seeds)"), (5, "ran out of our budget in 1 of 1 case")]
)
def test_a_substitutes_unfinished_runs_are_not_given_as_its_result(tmp_path, budget, said):
    cut = [x | {"model": "APP_C1", "basis": "substitute"} for x in full_coverage([7] * 3, budget)]
    results = run_with(tmp_path, full_coverage={"mnist": full_coverage([2] * 3, 9), "drebin": cut})
    assert written(results, "claims.csv").note["few-seeds"].endswith(f"decide nothing, {said}.")


def sweeps(needed, budget):
    return [
        {"parameter": name, "value": value, "repeat": run}
        | {"steps": min(steps, budget), "found": int(steps <= budget)}
        for name, marked, rival in (("step", 0.01, 1), ("lambda1", 3, 1), ("lambda2", 0.5, 1))
        for value, runs in zip((marked, rival), needed, strict=True)
        for run, steps in enumerate(runs)
    ]


def differences(solved, budget):
    """Every find takes 50 steps."""
    return [x | {"step_cap": budget} for x in lenets(*(solved if budget >= 50 else [0] * 3))]


# In the last case the marked setting is quicker in most runs, and far slower in the rest.
@pytest.mark.parametrize(
    ("kind", "make", "needed", "claim", "verdict"),
    [
        ("full_coverage", full_coverage, [2] * 9 + [11], "few-seeds", "holds"),
        ("full_coverage", full_coverage, range(30, 40), "few-seeds", "does not hold"),
        ("differences", differences, [30, 40, 30], "thousands", "holds"),
        ("differences", differences, [30, 4, 30], "thousands", "holds in part"),
        ("sweep_steps", sweeps, [range(5, 35), range(20, 50)], "settings", "holds"),
        ("sweep_steps", sweeps, [[2, 2, 900] * 20, [40] * 60], "settings", "does not hold"),
    ],
)
def test_a_budget_can_only_leave_a_claim_open(tmp_path, kind, make, needed, claim, verdict):
    seen = [
        verdicts(run_with(tmp_path / str(budget), **{kind: make(needed, budget)}))[claim]
        for budget in (1, 3, 10, 45, 100, 1000)
    ]
    assert (seen[0], seen[-1], set(seen)) == (UNJUDGED, verdict, {UNJUDGED, verdict})


def test_trials_that_are_yet_to_come_leave_a_claim_open(tmp_path):
    results = run_with(tmp_path, differences=attempts(light=range(30)))
    row = written(results, "claims.csv").loc["thousands"]
    assert row.verdict == UNJUDGED
    assert "Reproduced: MNI_C1. Open: MNI_C2 and MNI_C3 (the run has no trials for it)" in row.note


@pytest.mark.parametrize(("errs", "verdict"), [(40, "holds"), (9, "does not hold")])
def test_an_error_is_not_nearly_flat_and_leaves_the_label(tmp_path, errs, verdict):
    """The first seven seeds give nearly flat pictures."""
    trials = [x | {"errs": int(x["seed_index"] < errs)} for x in lenets(40, 40, 40)]
    results = run_with(tmp_path, differences=trials)
    assert float(written(results, "audit.csv").ours["table02.mni_c2.own_errors"]) == 2.5 * (
        errs - 7
    )
    assert verdicts(results)["erroneous"] == verdict


def test_the_tally_has_as_many_numbers_whatever_was_run(tmp_path):
    whole, empty = (tally(all_judged(x)) for x in (Results(REFERENCE), run_with(tmp_path)))
    assert sum(whole.values()) == sum(empty.values())


def test_the_tally_counts_table_5s_six_numbers_once(tmp_path):
    trials = pd.DataFrame({"repeat": [0, 1, 2] * 2, "lambda2": [0] * 3 + [1] * 3})
    trials = trials.assign(seeds=2000, found=760, diversity=999, coverage=0.69)
    counts = tally(all_judged(run_with(tmp_path, diversity=trials.to_dict("records"))))
    assert (counts[YES], counts[NO], counts[MAYBE]) == (4, 2, 0)
