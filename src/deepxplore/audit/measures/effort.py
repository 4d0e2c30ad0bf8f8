"""Tables 8 to 12: time and steps. A timeout is counted, and never averaged in."""

import dataclasses

import numpy as np
import pandas as pd

from deepxplore.audit.estimates import Estimate, over_repeats, over_seeds, share
from deepxplore.audit.measures.measure import Measures, Row
from deepxplore.audit.measures.pooling import pooled
from deepxplore.audit.results import Results

SWEEPS = {"table09": ("step", "s"), "table10": ("lambda1",) * 2, "table11": ("lambda2",) * 2}


def _of_finished(values: pd.Series, finished: pd.Series) -> Estimate:
    note = "" if finished.all() else f"{(~finished).sum()} of {len(finished)} timed out"
    if not finished.any():
        return Estimate(repeats=len(finished), text="timeout", note=note)
    return over_repeats(values[finished]).within(0).noting(note)


def table08(results: Results) -> Measures:
    for dataset, trials in results.each("full_coverage"):
        basis = trials.basis.iloc[0]
        for model, own in trials.groupby("model", sort=False):
            yield from Row("table08", dataset, basis, model)(
                time=_of_finished(own.seconds, own.reached),
                seeds=_of_finished(own.seeds, own.reached),
                coverage=over_repeats(100 * own.coverage).within(0, 100),
            )
        runs = trials.groupby("repeat").agg(seeds=("seeds", "max"), reached=("reached", "all"))
        yield from Row("table08", dataset, basis)(
            seeds=_of_finished(runs.seeds, runs.reached),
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


def sweep(item: str, results: Results) -> Measures:
    parameter, name = SWEEPS[item]
    for dataset, trials in results.each("sweeps"):
        for value, own in trials[trials.parameter == parameter].groupby("value"):
            yield from Row(item, dataset, own.basis.iloc[0], setting=f"{name}={value:g}")(
                time=_of_finished(own.seconds, own.found > 0),
                steps=_of_finished(own.steps, own.found > 0),
                runs=Estimate(len(own)),
            )


def table12(results: Results) -> Measures:
    for dataset, trials in results.each("twins"):
        basis = trials.basis.iloc[0]
        ran = trials[trials.outcome.isin(["found", "failed"])]
        for (varied, amount), own in trials.groupby(["varied", "amount"], sort=False):
            found = own[own.outcome.isin(["found", "failed"])].outcome == "found"
            if found.empty:
                steps = Estimate(text="not run", note="the twin needs more digits than there are")
            else:
                steps = over_seeds(own.steps[own.outcome == "found"])
                note = f"{(~found).sum()} of {len(found)} timed out"
                text = "" if found.any() else "timeout"
                steps = dataclasses.replace(steps, seeds=len(found), text=text, note=note)
            row = Row("table12", dataset, basis, "MNI_C1", f"{varied}={amount}")
            yield from row(iterations=steps, timed_out=share(~found).scaled(100))
        for varied, own in ran[ran.amount > 0].groupby("varied", sort=False):
            yield from Row("table12", dataset, basis)(**{f"direction_{varied}": _sooner(own)})


def _sooner(trials: pd.DataFrame) -> Estimate:
    """The least similar twin's wins less its losses against the most similar, seed by seed."""
    effort = trials.assign(steps=trials.steps.where(trials.outcome == "found", np.inf))
    steps = effort.pivot(index="seed_index", columns="amount", values="steps")
    near, far = steps.columns.min(), steps.columns.max()
    both = steps.dropna(subset=[near, far])
    wins = (both[far] < both[near]).astype(int) - (both[far] > both[near])
    return over_seeds(100 * wins).noting(f"{far} against {near}; a timeout ranks last")
