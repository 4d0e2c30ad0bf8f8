"""The measures in which the earlier protocol differs. It left timeouts out of every mean."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np
import pandas as pd

from deepxplore.reproduction.audit.estimates import Estimate, over_repeats, over_seeds, share
from deepxplore.reproduction.audit.measures import coverage_gains, effort, gains, searches
from deepxplore.reproduction.audit.measures.measure import Measures, Row
from deepxplore.reproduction.audit.measures.pooling import pooled
from deepxplore.reproduction.audit.results import Results


def table02(results: Results) -> Measures:
    """The union of the constraints was judged."""
    for dataset, trials in results.each("differences"):
        for model, own in searches.agreed(trials).groupby("model"):
            parts = dict(list(own.groupby("constraint"))) if own.constraint.nunique() > 1 else {}
            for constraint, part in (parts | {"": own}).items():
                setting, found = constraint and f"constraint={constraint}", searches.yield_of(part)
                apart = (part.first_apart > 0).groupby(part.seed_index).any()
                yield from Row("table02", dataset, own.basis.iloc[0], model, setting)(
                    **{name: found.pop(name) for name in ("constraint", "found", "differences")},
                    target_apart=Estimate(apart.mean() * searches.PAPERS_SEEDS),
                    **found,
                )


def _of_finished(values: pd.Series, finished: pd.Series) -> Estimate:
    if not finished.any():
        return Estimate(repeats=len(finished), text="timeout", note=effort.timed_out(finished))
    return over_repeats(values[finished]).within(0).noting(effort.timed_out(finished))


def sweep(item: str, results: Results) -> Measures:
    parameter, name = effort.SWEEPS[item]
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
                steps = effort.NO_TWIN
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


def figure09(results: Results) -> Measures:
    """The printed gains were compared with the plain mean over the datasets."""
    for dataset, trials in results.ran("input_coverage"):
        if trials.empty:
            row = Row("figure09", dataset, results.basis(dataset))
            yield from row(**coverage_gains.directions(trials))
    studied = dict(results.each("input_coverage"))
    rivals = {name: word for name, word in coverage_gains.RIVALS.items() if name != "brightness"}
    for dataset, trials in studied.items():
        basis = trials.basis.iloc[0]
        for part, own in trials.groupby("share"):
            for rival, name in rivals.items():
                row = Row("figure09", dataset, basis, setting=f"over={name} share={part:g}")
                yield from row(**coverage_gains.gains(own, rival))
        fewest = trials[trials.share == trials.share.min()]
        yield from Row("figure09", dataset, basis)(**coverage_gains.directions(fewest))
    judged = {name: own[own.share == coverage_gains.JUDGED_SHARE] for name, own in studied.items()}
    if pool := pooled(results, {name: own for name, own in judged.items() if len(own)}):
        for rival in ("random", "fgsm"):
            row = Row("figure09", "all", pool.basis, setting=f"over={rivals[rival]}")
            yield from row(**coverage_gains.gains(pool.trials, rival, pool.note))


def figure10(results: Results) -> Measures:
    """The gain over the start was judged."""
    for dataset, trials in results.each("retraining"):
        yield from gains.retrained("figure10", dataset, trials)
        added = int(trials.added.min())
        scores = (
            100 * trials.set_index(["epoch", "method", "model", "repeat"]).accuracy.sort_index()
        )
        gain = scores.loc[trials.epoch.max()] - scores.loc[0]
        best = gain["deepxplore"].groupby("model").mean().idxmax()
        largest = over_repeats(gain["deepxplore"][best], added).noting(f"on {best}")
        means = gain.groupby(["repeat", "method"]).mean().unstack()
        yield from Row("figure10", dataset, trials.basis.iloc[0])(
            largest_accuracy_gain=largest,
            vote_keeps_label=gains.vote_keeps_label(trials),
            direction_over_random=over_repeats(means["deepxplore"] - means["random"], added),
            direction_over_fgsm=over_repeats(means["deepxplore"] - means["fgsm"], added),
        )


ITEMS: dict[str, Callable[[Results], Measures]] = {
    **{function.__name__: function for function in (table02, table12, figure09, figure10)},
    **{item: functools.partial(sweep, item) for item in effort.SWEEPS},
    "table08": functools.partial(effort.table08, cost=_of_finished),
}
