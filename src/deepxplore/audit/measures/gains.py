"""Figures 9 and 10, and pollution: what the generated inputs are good for."""

import numpy as np
import pandas as pd

from deepxplore.audit.estimates import Estimate, over_repeats, share
from deepxplore.audit.measures.measure import Measures, Row
from deepxplore.audit.measures.pooling import pooled
from deepxplore.audit.results import Results
from deepxplore.rows import Array

JUDGED_SHARE = 0.01
RIVALS = {"random": "random", "fgsm": "adversarial", "pgd": "pgd", "no_coverage": "no_coverage"}
RANKINGS = ("generated", "plain", "clean_model")


def equally_many(trials: pd.DataFrame) -> pd.DataFrame:
    """Without the sets that fell short of the number of DeepXplore's inputs."""
    return trials[trials.inputs == trials.wanted]


def _gains(trials: pd.DataFrame, rival: str, note: str = "") -> dict[str, Estimate]:
    means = equally_many(trials).groupby(["repeat", "method"]).coverage.mean().unstack()
    ours, theirs = means["deepxplore"], means.get(rival, np.nan)
    inputs = int(trials.wanted.min())
    return {
        "coverage_gain": over_repeats(100 * (ours - theirs), inputs).noting(note),
        "relative_gain": over_repeats(100 * (ours / theirs - 1).replace(np.inf, np.nan), inputs),
        "inputs": Estimate(inputs),
        "runs": Estimate(len(means)),
    }


def figure09(results: Results) -> Measures:
    studied = dict(results.each("input_coverage"))
    for dataset in results.ready:
        if dataset not in studied and results.path("input_coverage", dataset).exists():
            nothing = Estimate(note="the search found no input to measure")
            names = ("direction_over_random", "direction_over_fgsm", "direction_falls")
            yield from Row("figure09", dataset, results.basis(dataset))(
                **dict.fromkeys(names, nothing)
            )
    for dataset, trials in studied.items():
        basis = trials.basis.iloc[0]
        for part, own in trials.groupby("share"):
            for rival, name in RIVALS.items():
                setting = f"over={name} share={part:g}"
                yield from Row("figure09", dataset, basis, setting=setting)(**_gains(own, rival))
        fewest = trials[trials.share == trials.share.min()]
        ours = fewest[fewest.method == "deepxplore"]
        levels = ours.groupby(["repeat", "threshold"]).coverage.mean().unstack()
        yield from Row("figure09", dataset, basis)(
            direction_over_random=_gains(fewest, "random")["coverage_gain"],
            direction_over_fgsm=_gains(fewest, "fgsm")["coverage_gain"],
            direction_falls=over_repeats(-100 * levels.diff(axis=1).max(axis=1), ours.wanted.min()),
        )
    judged = {name: own[own.share == JUDGED_SHARE] for name, own in studied.items()}
    if pool := pooled(results, {name: own for name, own in judged.items() if len(own)}):
        for rival in ("random", "fgsm"):
            row = Row("figure09", "all", pool.basis, setting=f"over={RIVALS[rival]}")
            yield from row(**_gains(pool.trials, rival, pool.note))


def figure10(results: Results) -> Measures:
    for dataset, trials in results.each("retraining"):
        basis, added = trials.basis.iloc[0], int(trials.added.min())
        scores = trials.set_index(["epoch", "method", "model", "repeat"]).sort_index()
        scores = 100 * scores[["accuracy", "on_differences"]]
        before, after = scores.loc[0], scores.loc[trials.epoch.max()]
        gain = (after - before).accuracy
        for model, method in trials[["model", "method"]].drop_duplicates().to_numpy():
            start, end = before.loc[method, model], after.loc[method, model]
            yield from Row("figure10", dataset, basis, model, f"added={method}")(
                runs=Estimate(len(start)),
                before=over_repeats(start.accuracy, added),
                after=over_repeats(end.accuracy, added),
                gain=over_repeats(end.accuracy - start.accuracy, added),
                on_differences_before=over_repeats(start.on_differences, added).within(0, 100),
                on_differences=over_repeats(end.on_differences, added).within(0, 100),
            )
        best = gain["deepxplore"].groupby("model").mean().idxmax()
        means = gain.groupby(["repeat", "method"]).mean().unstack()
        votes = 100 * trials.groupby("repeat").vote_keeps_label.first()
        yield from Row("figure10", dataset, basis)(
            largest_accuracy_gain=over_repeats(gain["deepxplore"][best], added).noting(
                f"on {best}"
            ),
            vote_keeps_label=over_repeats(votes, added).within(0, 100),
            direction_over_random=over_repeats(means["deepxplore"] - means["random"], added),
            direction_over_fgsm=over_repeats(means["deepxplore"] - means["fgsm"], added),
        )


def ranked_hits(trials: pd.DataFrame, ranking: str) -> Array:
    """Whether each image was polluted, from the most suspect to the least."""
    order = np.argsort(-trials[ranking].to_numpy(), kind="stable")
    return np.asarray(trials.polluted.to_numpy()[order])


def pollution(results: Results) -> Measures:
    for dataset, trials in results.each("pollution"):
        for ranking in RANKINGS:
            runs = [own for _, own in trials.groupby("repeat") if own[ranking].notna().all()]
            flagged = [ranked_hits(own, ranking)[: own.polluted.sum()] for own in runs]
            if len(flagged) == 1:
                recall = share(flagged[0])
            else:
                recall = over_repeats([hits.mean() for hits in flagged], sum(map(len, flagged[:1])))
            if lost := trials.repeat.nunique() - len(runs):
                recall = recall.noting(f"no input was generated in {lost} repeats")
            setting = "" if ranking == "generated" else f"ranking={ranking}"
            yield from Row("pollution", dataset, trials.basis.iloc[0], "MNI_C3", setting)(
                identified=recall.within(0, 1).scaled(100),
                polluted=Estimate(trials.groupby("repeat").polluted.sum().mean()),
                suspects=Estimate(trials.groupby("repeat").size().mean()),
                queries=Estimate() if ranking == "clean_model" else Estimate(trials.queries.min()),
            )
