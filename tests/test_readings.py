"""The claims in words, and how other readings of the paper bear on them."""

import dataclasses
import math

import numpy as np
import pytest
from made_up_runs import MAYBE, NO, YES, attempts, audited, lenets, run_with, written
from small_models import by_brightness, linear, table_2_trials
from support import config

from deepxplore import Network
from deepxplore.coverage.profile import coverage_at
from deepxplore.errors import InputError
from deepxplore.reproduction.measuring.examples import from_distinct_seeds
from deepxplore.reproduction.measuring.unscaled import unscaled
from deepxplore.reproduction.pipeline.needs import AUDIT
from deepxplore.reproduction.pipeline.plan import Plan


def test_a_claim_gives_ours_beside_the_papers_and_why_it_fails_or_is_open(tmp_path):
    table = written(run_with(tmp_path, differences=lenets(30, 4, 30)), "claims.csv")
    assert list(table)[:4] == ["claim", "page", "verdict", "note"]
    assert table.verdict.drop("thousands").unique().tolist() == ["cannot be judged here"]
    assert table.note["classes"].endswith("Running its experiment would settle it.")
    assert table.rests_on["thousands"] == "3 of the 15 models (MNIST)"
    for part in ("1,500 (1,073) for MNI_C1", "Not reproduced: MNI_C2 (our interval lies below 90%"):
        assert part in table.note["thousands"]


def test_a_planted_dependence_on_a_reading_is_reported(tmp_path):
    readings = {
        "alike": ("differences", lenets(31, 40, 31)),
        "strict": ("differences", lenets(4, 4, 4)),
        "few": ("differences", [x for x in lenets(4, 4, 4) if x["seed_index"] < 10]),
        "later": ("differences", None),
    }
    results = run_with(tmp_path, readings, differences=lenets(30, 40, 30))
    table = written(results, "claims.csv")
    assert table.verdict["thousands"] == "holds"
    assert table.readings["thousands"] == (
        "The verdict turns under 1 of 3 other readings: “strict” (does not hold). "
        "The target `readings` tries 1 more reading."
    )
    assert table.readings["classes"] == "No other reading touches it."
    cells = written(results, "readings.csv").loc["table02.mni_c1.differences"]
    assert list(cells) == ["point", "reading", "ours", "low", "high", "n", "verdict"]
    assert cells[["ours", "verdict"]].to_numpy().tolist() == [
        ["1550", YES],
        ["200", NO],
        ["4 of 10", MAYBE],
    ]


def test_a_reading_that_settles_an_open_claim_is_named(tmp_path):
    few = [x for x in lenets(4, 4, 4) if x["seed_index"] < 10]
    results = run_with(tmp_path, {"strict": ("differences", lenets(4, 4, 4))}, differences=few)
    claim = written(results, "claims.csv").loc["thousands"]
    assert (claim.verdict, claim.readings) == (
        "cannot be judged here",
        "The verdict is settled under 1 of 1 other reading: “strict” (does not hold).",
    )


def test_a_handful_of_seeds_is_never_scaled_up(tmp_path):
    few = [trial for trial in attempts(light=range(3)) if trial["seed_index"] < 10]
    found = audited(tmp_path, differences=few)
    cell = found["table02.mni_c1.differences"]
    assert (cell.ours.text, cell.verdict, math.isnan(cell.ours.value)) == ("3 of 10", MAYBE, True)


@pytest.mark.parametrize(("noisy", "explains"), [(9, True), (6, False)])
def test_a_control_that_explains_a_result_is_named(tmp_path, noisy, explains):
    """Of 10 polluted images, the generated inputs trace 9 and plain 9s trace 5."""
    trials = [
        {"repeat": 0, "image": n, "polluted": int(n < 10), "queries": 5, "clean_model": -n}
        | {
            name: 2 if n < traced else int(n >= 10)
            for name, traced in (("generated", 9), ("plain", 5), ("noisy", noisy))
        }
        for n in range(40)
    ]
    note = written(run_with(tmp_path, pollution=trials), "claims.csv").note["pollution"]
    assert f"plain 9s trace 50.0% and noisy 9s {10 * noisy}.0%" in note
    assert ("noise alone explains" in note) == explains


@pytest.mark.parametrize(("brightness", "explains"), [(0.78, True), (0.68, False)])
def test_a_random_brightness_is_named_as_the_cause_where_it_is(tmp_path, brightness, explains):
    levels = {"deepxplore": 0.8, "random": 0.66, "fgsm": 0.7, "brightness": brightness}
    trials = [
        {"share": 0.01, "repeat": run, "model": "MNI_C1", "method": method, "threshold": t}
        | {"wanted": 100, "inputs": 100, "neurons": 52, "coverage": level if t else 1}
        for run in range(3)
        for method, level in levels.items()
        for t in (0, 0.25)
    ]
    note = written(run_with(tmp_path, input_coverage=trials), "claims.csv").note["more-coverage"]
    assert "largest at t = 0.25, with 14.0" in note
    assert ("lighting itself explains" in note) == explains


def test_a_users_reading_changes_what_it_names_and_nothing_else():
    mine = "{point: the step, reading: small, touches: [table02, table12], search: {step: 1}}"
    plan = Plan(config(f"readings: {{mine: {mine}, more_steps: null}}"))
    assert "more_steps" not in plan.readings()
    search = plan.under("readings/mine/").subject("differences", "pdf")["search"]
    assert search == plan.subject("differences", "pdf")["search"] | {"step": 1}
    shard = plan.under("readings/released_stored/").shards("differences", "pdf")["0"]
    assert (shard["last"], shard["max_steps"]) == (1000, 50)
    quick, waiting = ([x for x in files if "/mine/" in x] for files in plan.trials(AUDIT, ()))
    assert quick == [f"trials/readings/mine/differences/{x}.csv" for x in ("mnist", "pdf")] + [
        "trials/readings/mine/twins/mnist.csv"
    ]
    assert waiting == []
    assert plan.trials(AUDIT, {"readings"})[1] == []


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ("touches: [table2]", "readings.x.touches: unknown item 'table2'. Did you mean"),
        ("touches: [table02], search: {stp: 1}", "readings.x.search: unknown key 'stp'"),
        ("touches: [table02], counts: {seeds: 0}", "readings.x.counts.seeds: "),
        ("touches: [table07], studies: {overlap: {pairs: a}}", "readings.x.studies.overlap.pairs"),
        ("touches: [table02], datasets: [minst]", "readings.x.datasets: unknown dataset"),
    ],
)
def test_a_bad_reading_says_what_to_change(reading, message):
    with pytest.raises(InputError, match=message):
        config(f"readings: {{x: {{point: p, reading: r, {reading}}}}}")


@pytest.mark.parametrize(("method", "found"), [("released_claimed", 6), ("released_stored", 0)])
def test_a_released_find_that_is_lost_on_saving_counts_only_as_claimed(method, found):
    """The models differ only between brightnesses of -50 and -150, which no picture has."""
    subject = dataclasses.replace(by_brightness(-50, -150), method=method)
    search = subject.search.model_copy(update={"lambda1": 3})
    trials = table_2_trials(dataclasses.replace(subject, search=search), 6, 50)
    assert (trials.outcome[:6] == "found").sum() == found


def test_with_no_scaling_a_neurons_own_value_meets_the_threshold():
    network, inputs = Network(linear(np.eye(4))), np.array([[0, 1, 2, 4.0]])
    assert coverage_at(network, inputs, [0.75]).tolist() == [0.25]
    assert coverage_at(unscaled(network), inputs, [0.75]).tolist() == [0.75]


def test_figure_8_gives_each_cell_its_own_seed_where_that_can_be_done():
    offers = [
        [{"seed_index": x, "cell": n} for x in own]
        for n, own in enumerate([[1, 2], [1], [], [2, 3], [3]])
    ]
    chosen = from_distinct_seeds(offers[:4])
    assert [(each["cell"], each["seed_index"]) for each in chosen] == [(0, 2), (1, 1), (3, 3)]
    assert sorted(each["seed_index"] for each in from_distinct_seeds(offers)) == [1, 2, 3]
