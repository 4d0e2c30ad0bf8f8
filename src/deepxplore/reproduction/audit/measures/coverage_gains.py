"""Figure 9: how many more neurons DeepXplore's inputs cover than as many others."""

import numpy as np
import pandas as pd

from deepxplore.reproduction.audit.estimates import Estimate, over_repeats
from deepxplore.reproduction.audit.measures.measure import Measures, Row
from deepxplore.reproduction.audit.measures.pooling import pooled
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.basis import PAPER, SUBSTITUTE, weakest

JUDGED_SHARE = 0.01
RIVALS = {
    "random": "random", "fgsm": "adversarial", "pgd": "pgd", "no_coverage": "no_coverage",
    "brightness": "brightness",
}  # fmt: skip
NOTHING_FOUND = Estimate(note="the search found no input to measure")


def equally_many(trials: pd.DataFrame) -> pd.DataFrame:
    """Without the sets that fell short of the number of DeepXplore's inputs."""
    return trials[trials.inputs == trials.wanted]


def gains(trials: pd.DataFrame, rival: str, note: str = "") -> dict[str, Estimate]:
    """Averaged over models and thresholds."""
    means = equally_many(trials).groupby(["repeat", "method"]).coverage.mean().unstack()
    ours, theirs = means["deepxplore"], means.get(rival, np.nan)
    inputs = int(trials.wanted.min())
    return {
        "coverage_gain": over_repeats(100 * (ours - theirs), inputs).noting(note),
        "relative_gain": over_repeats(100 * (ours / theirs - 1).replace(np.inf, np.nan), inputs),
        "inputs": Estimate(inputs),
        "runs": Estimate(len(means)),
    }


def directions(trials: pd.DataFrame) -> dict[str, Estimate]:
    if trials.empty:
        over_random = over_fgsm = falls = NOTHING_FOUND
    else:
        over_random, over_fgsm = (gains(trials, x)["coverage_gain"] for x in ("random", "fgsm"))
        ours = trials[trials.method == "deepxplore"]
        levels = ours.groupby(["repeat", "threshold"]).coverage.mean().unstack()
        falls = over_repeats(-100 * levels.diff(axis=1).max(axis=1), ours.wanted.min())
    return {
        "direction_over_random": over_random,
        "direction_over_fgsm": over_fgsm,
        "direction_falls": falls,
    }


def _judged(trials: pd.DataFrame) -> pd.DataFrame:
    """The paper's share of the test set; failing that the smallest, as a substitute."""
    if (trials.share == JUDGED_SHARE).any():
        return trials[trials.share == JUDGED_SHARE]
    fewest = trials[trials.share == trials.share.min()]
    return fewest.assign(basis=weakest(SUBSTITUTE, trials.basis.iloc[0]))


def _of_dataset(dataset: str, trials: pd.DataFrame) -> Measures:
    judged = _judged(trials)
    basis, usual = judged.basis.iloc[0], judged.share.iloc[0]
    note = "" if usual == JUDGED_SHARE else "the inputs are not 1% of the test set"
    for part, own in trials.groupby("share"):
        for rival, name in RIVALS.items():
            if rival != "brightness" or (own.method == rival).any():
                setting = f"over={name}" + ("" if part == usual else f" share={part:g}")
                row = Row("figure09", dataset, basis, setting=setting)
                yield from row(**gains(own, rival, note if part == usual else ""))
    yield from Row("figure09", dataset, basis)(**directions(judged))


def _of_all(results: Results, judged: dict[str, pd.DataFrame]) -> Measures:
    """Weighted by each dataset's neurons, as the printed numbers are. That is 95% ImageNet."""
    is_comparable = "imagenet" in judged and judged["imagenet"].basis.iloc[0] == PAPER
    if not is_comparable:
        judged = {
            name: own.assign(basis=weakest(SUBSTITUTE, own.basis.iloc[0]))
            for name, own in judged.items()
        }
    # A run that found nothing has no trials. Datasets are independent, so any runs may be joined.
    judged = {name: x.assign(repeat=x.repeat.rank(method="dense")) for name, x in judged.items()}
    pool = pooled(results, judged)
    if pool is None or pool.trials.empty:
        return
    note = f"weighted by neurons {pool.note}"
    note += "" if is_comparable else "; the paper's number is 95% its own ImageNet models"
    neurons = pool.trials.drop_duplicates(["dataset", "model"]).groupby("dataset").neurons.sum()
    coverage = pool.trials.groupby(["method", "repeat", "dataset"]).coverage.mean().unstack()

    def weighted(method: str) -> pd.Series:
        return 100 * coverage.loc[method] @ (neurons / neurons.sum())

    for rival in ("random", "fgsm"):
        gain = over_repeats(weighted("deepxplore") - weighted(rival)).noting(note)
        row = Row("figure09", "all", pool.basis, setting=f"over={RIVALS[rival]}")
        yield from row(coverage_gain=gain, runs=Estimate(gain.repeats))
    covered = over_repeats(weighted("fgsm")).within(0, 100).noting(note)
    yield from Row("figure09", "all", pool.basis)(adversarial_coverage=covered)


def figure09(results: Results) -> Measures:
    for dataset, trials in results.ran("input_coverage"):
        if len(trials):
            yield from _of_dataset(dataset, trials)
            continue
        basis = results.basis(dataset)
        for name in ("random", "adversarial"):
            row = Row("figure09", dataset, basis, setting=f"over={name}")
            yield from row(coverage_gain=NOTHING_FOUND, inputs=Estimate(0))
        yield from Row("figure09", dataset, basis)(**directions(trials))
    studied = results.each("input_coverage")
    yield from _of_all(results, {dataset: _judged(trials) for dataset, trials in studied})
