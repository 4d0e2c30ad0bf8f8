"""The benchmark: every search with what its finds are worth, and coverage against faults."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from deepxplore.reproduction import faults
from deepxplore.reproduction.audit.estimates import RESAMPLES, Estimate, over_seeds, share
from deepxplore.reproduction.audit.measures import searches as standard
from deepxplore.reproduction.audit.measures.measure import Measures, Row
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.benchmark.options import CONTROLS, STANDARD
from deepxplore.rows import Array


def arms_of(trials: pd.DataFrame) -> list[str]:
    """The default run's first and its controls last, with the config's in between."""
    present = list(trials.arm.unique())
    others = [arm for arm in present if arm not in (*STANDARD, *CONTROLS)]
    return [arm for arm in (*STANDARD, *others, *CONTROLS) if arm in present]


def _worth(attempts: pd.DataFrame) -> dict[str, Estimate]:
    found, estimates = attempts[attempts.valid == 1], {}
    if found.in_distribution.notna().any():
        estimates["in_distribution"] = share(found.in_distribution).scaled(100)
    if "seed_class" in found:
        answers = found.seed_class.to_numpy(), found.filter(like="answer_").to_numpy()
        estimates["faults"] = Estimate(faults.distinct_faults(*answers))
        estimates["evenness"] = Estimate(faults.evenness(*answers, attempts.classes.iloc[0]))
    return estimates


def _judged(results: Results, dataset: str, trials: pd.DataFrame) -> Measures:
    for constraint, own in trials.groupby("constraint"):
        solved = own.pivot(index="seed_index", columns="arm", values="valid")
        for arm in arms_of(own):
            attempts, setting = own[own.arm == arm], f"constraint={constraint} search={arm}"
            row = Row("searches", dataset, own.basis.iloc[0], "", setting)
            yield from standard.effort_and_yield(
                results, row, attempts.assign(valid=attempts.valid == 1)
            )
            lead = Estimate() if arm == "paper" else over_seeds(100 * (solved[arm] - solved.paper))
            yield from row(lead=lead, **_worth(attempts))


def searches(results: Results) -> Measures:
    """A dataset that the benchmark has not run on keeps the default run's lines."""
    judged = dict(results.each("benchmark"))
    others = [each for each in standard.searches(results) if each.key.dataset not in judged]
    for dataset in results.ready:
        if dataset in judged:
            yield from _judged(results, dataset, judged[dataset])
        yield from (each for each in others if each.key.dataset == dataset)


def distribution_check(results: Results) -> Measures:
    for dataset, trials in results.each("distribution_check"):
        for line in trials.to_dict("records"):
            row = Row("distribution_check", dataset, line["basis"], "", f"inputs={line['inputs']}")
            accepted = share(np.arange(line["count"]) < line["accepted"]).scaled(100)
            yield from row(accepted=accepted, intended=Estimate(100 * line["intended"]))


def _spearman(first: Array, second: Array) -> Array:
    """Along the last axis. It is NaN where either does not vary."""
    a, b = (stats.rankdata(x, axis=-1) - (x.shape[-1] + 1) / 2 for x in (first, second))
    with np.errstate(invalid="ignore"):
        return np.asarray((a * b).sum(-1) / np.sqrt((a * a).sum(-1) * (b * b).sum(-1)))


def rank_correlation(first: Array, second: Array) -> Estimate:
    """Spearman's, with a percentile bootstrap over the pairs."""
    value, count = float(_spearman(first, second)), len(first)
    if np.isnan(value):
        return Estimate(text="constant", repeats=count)
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    low, high = np.nanquantile(_spearman(first[draws], second[draws]), [0.025, 0.975])
    return Estimate(value, low, high, count)


def _pools(results: Results) -> Iterator[tuple[Row, pd.DataFrame]]:
    for dataset, trials in results.each("coverage_faults"):
        for (pool, criterion), own in trials.groupby(["pool", "criterion"], sort=False):
            setting = f"pool={pool} criterion={criterion}"
            yield Row("coverage_faults", dataset, own.basis.iloc[0], "", setting), own


def coverage_faults(results: Results) -> Measures:
    for row, suites in _pools(results):
        yield from row(
            correlation=rank_correlation(suites.coverage.to_numpy(), suites.faults.to_numpy()),
            coverage=Estimate(100 * suites.coverage.mean()),
            faults=Estimate(suites.faults.mean()),
            size=Estimate(suites["size"].iloc[0]),
        )
