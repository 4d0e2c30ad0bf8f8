"""Figure 9's numbers and claim: how many more neurons DeepXplore's inputs cover."""

import functools

import numpy as np
import pandas as pd

from deepxplore.reproduction.audit.claims import Claim, Findings, Judge
from deepxplore.reproduction.audit.estimates import Estimate, over_repeats
from deepxplore.reproduction.audit.numbers import Numbers, Row
from deepxplore.reproduction.audit.pooling import datasets_of, pooled
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.audit.wording import NEARLY_ALL, listed, with_interval, written
from deepxplore.reproduction.basis import PAPER, SUBSTITUTE, weakest
from deepxplore.reproduction.experiments.ceilings.judge import out_of_reach

JUDGED_SHARE = 0.01
_RIVALS = {
    "random": "random", "fgsm": "adversarial", "pgd": "pgd", "no_coverage": "no_coverage",
    "brightness": "brightness",
}  # fmt: skip
_OTHER_SHARE = "the inputs are not 1% of the test set"
_NOTHING_FOUND = Estimate(note="the search found no input to measure")


def equally_many(trials: pd.DataFrame) -> pd.DataFrame:
    """Without the sets that fell short of the number of DeepXplore's inputs."""
    return trials[trials.inputs == trials.wanted]


def fewest(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials.share == trials.share.min()]


def _gains(trials: pd.DataFrame, rival: str) -> dict[str, Estimate]:
    """Averaged over models and thresholds."""
    means = equally_many(trials).groupby(["repeat", "method"]).coverage.mean().unstack()
    ours, theirs = means["deepxplore"], means.get(rival, np.nan)
    inputs = int(trials.wanted.min())
    gain = over_repeats(100 * (ours - theirs), inputs)
    return {
        "coverage_gain": gain.unless(trials.share.iloc[0] != JUDGED_SHARE, _OTHER_SHARE),
        "relative_gain": over_repeats(100 * (ours / theirs - 1).replace(np.inf, np.nan), inputs),
        "inputs": Estimate(inputs),
        "runs": Estimate(len(means)),
    }


def _as_substitute(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.assign(basis=weakest(SUBSTITUTE, trials.basis.iloc[0]))


def _judged(trials: pd.DataFrame) -> pd.DataFrame:
    """The paper's share of the test set; failing that the smallest."""
    papers = trials[trials.share == JUDGED_SHARE]
    return papers if len(papers) else fewest(trials)


def _of_dataset(trials: pd.DataFrame) -> Numbers:
    judged = _judged(trials)
    basis, usual = judged.basis.iloc[0], judged.share.iloc[0]
    for part, runs in trials.groupby("share"):
        for rival, name in _RIVALS.items():
            if (runs.method == rival).any():
                setting = {"over": name} | ({} if part == usual else {"share": part})
                both = runs[runs.method.isin(["deepxplore", rival])]
                row = Row("figure09", both, setting=setting, basis=basis)
                yield from row(**_gains(runs, rival))
    ours = judged[judged.method == "deepxplore"]
    levels = ours.groupby(["repeat", "threshold"]).coverage.mean().unstack()
    yield from Row("figure09", judged)(
        direction_over_random=_gains(judged, "random")["coverage_gain"],
        direction_over_fgsm=_gains(judged, "fgsm")["coverage_gain"],
        direction_falls=over_repeats(-100 * levels.diff(axis=1).max(axis=1), ours.wanted.min()),
    )


def _of_all(results: Results) -> Numbers:
    """Weighted by each dataset's neurons, as the printed numbers are. That is 95% ImageNet."""
    judged = {dataset: _judged(trials) for dataset, trials in results.each("input_coverage")}
    is_comparable = "imagenet" in judged and judged["imagenet"].basis.iloc[0] == PAPER
    if not is_comparable:
        judged = {dataset: _as_substitute(trials) for dataset, trials in judged.items()}
    # A run that found nothing has no trials. Datasets are independent, so any runs may be joined.
    judged = {name: x.assign(repeat=x.repeat.rank(method="dense")) for name, x in judged.items()}
    if (pool := pooled(results, judged)) is None:
        return
    note = f"weighted by neurons on {datasets_of(pool)}"
    note += "" if is_comparable else "; the paper's number is 95% its own ImageNet models"
    neurons = pool.drop_duplicates(["dataset", "model"]).groupby("dataset").neurons.sum()
    coverage = pool.groupby(["method", "repeat", "dataset"]).coverage.mean().unstack()

    def weighted(method: str) -> pd.Series:
        return 100 * coverage.loc[method] @ (neurons / neurons.sum())

    for rival in ("random", "fgsm"):
        gain = over_repeats(weighted("deepxplore") - weighted(rival)).noting(note)
        gain = gain.unless((pool.share != JUDGED_SHARE).any(), _OTHER_SHARE)
        row = Row("figure09", pool, setting={"over": _RIVALS[rival]}, dataset="all")
        yield from row(coverage_gain=gain, runs=Estimate(gain.repeats))
    covered = over_repeats(weighted("fgsm")).within(0, 100).noting(note)
    yield from Row("figure09", pool, dataset="all")(adversarial_coverage=covered)


def numbers(results: Results) -> Numbers:
    for dataset, trials in results.ran("input_coverage"):
        if len(trials):
            yield from _of_dataset(trials)
            continue
        row = functools.partial(
            Row, "figure09", trials, dataset=dataset, basis=results.basis(dataset)
        )
        for name in ("random", "adversarial"):
            yield from row(setting={"over": name})(coverage_gain=_NOTHING_FOUND, inputs=Estimate(0))
        directions = ("direction_over_random", "direction_over_fgsm", "direction_falls")
        yield from row()(**dict.fromkeys(directions, _NOTHING_FOUND))
    yield from _of_all(results)


def _brightness_explains(results: Results) -> str:
    """At the threshold where the search leads random inputs most."""
    for dataset, trials in results.each("input_coverage"):
        means = (
            equally_many(fewest(trials)).groupby(["threshold", "method"]).coverage.mean().unstack()
        )
        if "brightness" in means and results.basis(dataset) == PAPER:
            leads = 100 * means[["deepxplore", "brightness"]].sub(means.random, axis=0)
            ours, control = leads.loc[level := leads.deepxplore.idxmax()]
            if ours > 0:
                explains = control >= NEARLY_ALL * ours
                cause = "so lighting itself explains" if explains else "which does not explain"
                return (
                    f" On {title(dataset)} the lead is largest at t = {level:g}, with "
                    f"{written(ours, 1)}; a random brightness with no search gives "
                    f"{written(control, 1)}, {cause} it."
                )
    return ""


def _leads(found: Findings, measure: str, **setting: str) -> str:
    return listed(
        f"{with_interval(each.ours)} on {title(each.key.dataset)} "
        f"({each.printed.difference if each.printed.is_direction else each.printed.value})"
        for each in found(measure=measure, **setting)
    )


def _more_coverage(found: Findings) -> str:
    random, fgsm = (_leads(found, f"direction_over_{rival}") for rival in ("random", "fgsm"))
    return (
        f"In points, with the paper's in parentheses, it leads random inputs by {random}, and "
        f"adversarial ones by {fgsm}.{_brightness_explains(found.results)}"
    )


def _coverage_lead(found: Findings) -> str:
    beyond = out_of_reach(found.results, "figure09")
    levels = listed(str(key.part("t")) for key in beyond if key.dataset == "mnist")
    ceiling = f" No brightness of these MNIST seeds gives the paper's coverage at t = {levels}."
    return (
        "In points, with the paper's in parentheses, it leads random inputs by "
        f"{_leads(found, 'coverage_gain', over='random')}. The paper's plots give its average of "
        "34.4 when they are weighted by neurons, of which its ImageNet models have 95%."
        f"{levels and ceiling}"
    )


CLAIMS = [
    Claim(
        "more-coverage",
        12,
        "DeepXplore covers more neurons than random and adversarial inputs.",
        lambda key: key.measure in ("direction_over_random", "direction_over_fgsm"),
        _more_coverage,
    ),
    Claim(
        "coverage-lead",
        12,
        "Its coverage leads by as much as Figure 9 shows, 34 points on average.",
        lambda key: key.measure == "coverage_gain",
        _coverage_lead,
    ),
]
JUDGE = Judge("Figure 9: coverage", 130, numbers, CLAIMS)
