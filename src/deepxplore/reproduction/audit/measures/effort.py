"""Tables 8 to 12: time and steps. A timeout counts as all that it spent."""

import dataclasses
import math
from collections.abc import Callable
from typing import TypeAlias

import pandas as pd

from deepxplore.reproduction.audit.claims import MARKED_FASTEST, marked_cells
from deepxplore.reproduction.audit.estimates import Estimate, over_repeats
from deepxplore.reproduction.audit.measures.measure import Measures, Row
from deepxplore.reproduction.audit.measures.pooling import pooled
from deepxplore.reproduction.audit.results import Results

SWEEPS = {"table09": ("step", "s"), "table10": ("lambda1",) * 2, "table11": ("lambda2",) * 2}
NO_TWIN = Estimate(text="not run", note="the twin needs more digits than there are")
NOT_TIMED = Estimate(text="not timed", note="only the steps were counted")
# From what each run spent, and whether it finished, to an estimate.
Cost: TypeAlias = Callable[[pd.Series, pd.Series], Estimate]


def timed_out(finished: pd.Series) -> str:
    return "" if finished.all() else f"{(~finished).sum()} of {len(finished)} timed out"


def _cost(values: pd.Series, finished: pd.Series) -> Estimate:
    """A run that timed out would have cost more than it did, so the interval has no upper end."""
    estimate = over_repeats(values).within(0).noting(timed_out(finished))
    return estimate if finished.all() else dataclasses.replace(estimate, high=math.inf)


def table08(results: Results, cost: Cost = _cost) -> Measures:
    for dataset, trials in results.each("full_coverage"):
        basis = trials.basis.iloc[0]
        for model, own in trials.groupby("model", sort=False):
            yield from Row("table08", dataset, basis, model)(
                time=cost(own.seconds, own.reached),
                seeds=cost(own.seeds, own.reached),
                coverage=over_repeats(100 * own.coverage).within(0, 100),
            )
        runs = trials.groupby("repeat").agg(seeds=("seeds", "max"), reached=("reached", "all"))
        yield from Row("table08", dataset, basis)(
            seeds=cost(runs.seeds, runs.reached),
            seeds_tried=over_repeats(runs.seeds).within(0),
        )


def abstract(results: Results) -> Measures:
    """Seconds for each difference in Table 8's runs."""
    if pool := pooled(results, dict(results.each("full_coverage"))):
        runs = pool.trials.drop_duplicates(["dataset", "repeat"]).groupby("repeat")
        seconds, found = runs.run_seconds.sum(), runs.run_found.sum()
        estimate = over_repeats(seconds / found.clip(lower=1)).within(0).noting(pool.note)
        if not found.all():
            estimate = Estimate(text="timeout", note=f"{pool.note}; a run found no difference")
        yield from Row("abstract", "all", pool.basis)(time_per_difference=estimate)


def marked_lead(steps: pd.DataFrame, marked: str) -> Estimate:
    """The steps that the marked setting saves against the one that decides its verdict.

    `steps` has a line for each run and a column for each setting. A clearly faster setting
    decides; else one that is faster on average; else the slowest.
    """
    leads = {name: over_repeats(steps[name] - steps[marked]) for name in steps if name != marked}
    if not leads or not any(lead.value or lead.low < lead.high for lead in leads.values()):
        tie = over_repeats(0 * steps[marked])
        return tie.noting("every setting takes the same steps")
    clearly_faster = [name for name, lead in leads.items() if lead.high < 0]
    faster = clearly_faster or [name for name, lead in leads.items() if lead.value < 0]
    rival = (min if faster else max)(faster or leads, key=lambda name: leads[name].value)
    role = "which takes fewer steps" if faster else "the slowest"
    return leads[rival].noting(f"{marked} against {rival}, {role}")


def sweep(item: str, results: Results) -> Measures:
    parameter, name = SWEEPS[item]
    runs: dict[str, list[pd.DataFrame]] = {}
    for kind in ("sweep_steps", "sweeps"):
        for dataset, own in results.each(kind):
            if kind == "sweeps" and f"sweep_steps/{dataset}" in results.replaced:
                continue  # the timed runs are the first reading's
            runs.setdefault(dataset, []).append(own.assign(timed=kind == "sweeps"))
    for dataset, parts in runs.items():
        trials = pd.concat(parts[::-1])
        basis = trials.basis.iloc[0]
        steps = {}
        for value, own in trials[trials.parameter == parameter].groupby("value"):
            setting, clocked = f"{name}={value:g}", own[own.timed]
            steps[setting] = own.set_index(["timed", "repeat"]).steps
            yield from Row(item, dataset, basis, setting=setting)(
                time=_cost(clocked.seconds, clocked.found > 0) if len(clocked) else NOT_TIMED,
                runs=Estimate(len(clocked)),
                steps=over_repeats(own.steps).within(0).noting(timed_out(own.found > 0)),
            )
        if (marked := marked_cells().get((item, dataset))) in steps:
            lead = marked_lead(pd.DataFrame(steps), marked)
            yield from Row(item, dataset, basis)(**{MARKED_FASTEST: lead})


def table09(results: Results) -> Measures:
    return sweep("table09", results)


def table10(results: Results) -> Measures:
    return sweep("table10", results)


def table11(results: Results) -> Measures:
    return sweep("table11", results)


def _steps_by_training(attempts: pd.DataFrame) -> pd.Series:
    counted = attempts.count_timeouts | (attempts.outcome == "found")
    return attempts.steps.where(counted).groupby(attempts.repeat).mean()


def _twin(attempts: pd.DataFrame) -> dict[str, Estimate]:
    found = attempts.outcome == "found"
    steps = over_repeats(_steps_by_training(attempts)).within(0, attempts.steps.max())
    steps = dataclasses.replace(steps, text="" if found.any() else "timeout", note=timed_out(found))
    return {
        "iterations": steps,
        "when_found": Estimate(attempts.steps[found].mean()),
        "timed_out": over_repeats(100 * (~found).groupby(attempts.repeat).mean()).within(0, 100),
        "seeds": Estimate(attempts.groupby("repeat").size().min()),
    }


def table12(results: Results) -> Measures:
    """Intervals are over trainings."""
    for dataset, trials in results.each("twins"):
        basis = trials.basis.iloc[0]
        for varied, twins in trials.groupby("varied", sort=False):
            steps = {}
            for amount, own in twins.groupby("amount"):
                attempts = own[own.outcome.isin(["found", "failed"])]
                row = Row("table12", dataset, basis, "MNI_C1", f"{varied}={amount}")
                yield from row(**_twin(attempts)) if len(attempts) else row(iterations=NO_TWIN)
                if amount and len(attempts):
                    steps[amount] = _steps_by_training(attempts)
            if steps:
                near, far = min(steps), max(steps)
                saved = over_repeats(steps[near] - steps[far])
                saved = saved.noting(f"steps saved by {far} against {near}")
                yield from Row("table12", dataset, basis)(**{f"direction_{varied}": saved})
