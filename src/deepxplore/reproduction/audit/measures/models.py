"""Tables 1, 6 and 7: the models themselves."""

import math

import pandas as pd

from deepxplore.reproduction.audit.estimates import Estimate, of_mean, over_repeats
from deepxplore.reproduction.audit.measures.measure import Measures, Row
from deepxplore.reproduction.audit.results import Results


def _accuracy(mean: float, deviation: float, count: int) -> Estimate:
    """A share lies in 0 to 1. One less a squared error can be below 0, and then says so."""
    return of_mean(mean, deviation, count).within(0 if mean >= 0 else -math.inf, 1)


def table01(results: Results) -> Measures:
    for dataset, trials in results.each("accuracy"):
        for trial in trials.itertuples():
            accuracy = Estimate(text="no labels", note="no labelled inputs could be had")
            if not math.isnan(trial.score):
                accuracy = _accuracy(trial.score, trial.deviation, int(trial.scored)).scaled(100)
            yield from Row("table01", dataset, trial.basis, trial.model)(
                architecture=Estimate(text=str(trial.architecture)),
                neurons=Estimate(trial.neurons),
                accuracy=accuracy.noting("constant output" if trial.constant else accuracy.note),
                trivial=Estimate(100 * trial.trivial),
            )


def _room_below(limit: float, trials: pd.DataFrame) -> Estimate:
    """Of the model that comes nearest. Lines that did not run count against the claim too."""
    room = (limit - trials.coverage).where(trials.lines == 1, trials.lines - 1)
    return over_repeats(100 * room.groupby(trials.repeat).min())


def table06(results: Results) -> Measures:
    for dataset, trials in results.each("code_coverage"):
        basis = trials.basis.iloc[0]
        for model, own in trials.groupby("model", sort=False):
            one, many = own[own.inputs == 1], own[own.inputs == own.inputs.max()]
            yield from Row("table06", dataset, basis, model)(
                code_coverage=Estimate(100 * many.lines.min()),
                neuron_coverage=over_repeats(100 * many.coverage).within(0, 100),
                code_coverage_one_input=Estimate(100 * one.lines.min()),
                neuron_coverage_one_input=over_repeats(100 * one.coverage).within(0, 100),
            )
        single, most = trials[trials.inputs == 1], trials[trials.inputs == trials.inputs.max()]
        yield from Row("table06", dataset, basis)(
            direction_one_input=_room_below(0.1, single), direction_under_34=_room_below(0.34, most)
        )
    for dataset, trials in results.each("whole_test_set"):
        judged = trials[trials.headline]
        for model, own in [*judged.groupby("model", sort=False), ("", judged)]:
            yield from Row("table06", dataset, own.basis.iloc[0], model)(
                whole_test_set=_covered(own).noting(f"at threshold {own.threshold.iloc[0]:g}")
            )
        least = Estimate(100 * (1 - judged.coverage.max()), repeats=1, seeds=_covered(judged).seeds)
        yield from Row("table06", dataset, judged.basis.iloc[0])(direction_uncovered=least)


def _covered(trials: pd.DataFrame) -> Estimate:
    """The mean over the models. Nothing is sampled, so there is no interval."""
    return Estimate(100 * trials.coverage.mean(), repeats=1, seeds=int(trials.inputs.min()))


def whole_test_set(results: Results) -> Measures:
    for dataset, trials in results.each("whole_test_set"):
        for (model, threshold), own in trials.groupby(["model", "threshold"]):
            row = Row("whole_test_set", dataset, own.basis.iloc[0], model, f"t={threshold:g}")
            yield from row(coverage=_covered(own))


def table07(results: Results) -> Measures:
    for dataset, trials in results.each("overlap"):
        basis, model = trials.basis.iloc[0], trials.model.iloc[0]
        ordered = trials.sort_values(
            ["headline", "threshold"], ascending=[False, True], kind="stable"
        )
        for (threshold, classes), own in ordered.groupby(["threshold", "classes"], sort=False):
            setting = f"class={classes}" + ("" if own.headline.all() else f" t={threshold:g}")
            yield from Row("table07", dataset, basis, model, setting)(
                classes=Estimate(text=classes),
                threshold=Estimate(threshold),
                neurons=Estimate(own.neurons.iloc[0]),
                active=over_repeats(own.active, own.pairs.iloc[0]).within(0),
                overlap=over_repeats(own.overlap, own.pairs.iloc[0]).within(0),
            )
        paired = trials[trials.headline].pivot(index="repeat", columns="classes", values="overlap")
        more = over_repeats(paired["same"] - paired["different"], trials.pairs.iloc[0])
        yield from Row("table07", dataset, basis)(direction_same_class=more)
