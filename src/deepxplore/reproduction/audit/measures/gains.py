"""Figure 10 and pollution: what the generated inputs are good for."""

import numpy as np
import pandas as pd

from deepxplore.reproduction.audit.estimates import Estimate, over_repeats, share
from deepxplore.reproduction.audit.measures.measure import Measures, Row
from deepxplore.reproduction.audit.results import Results
from deepxplore.rows import Array

RIVALS = {"random": "random", "fgsm": "adversarial", "control": "control"}
RANKINGS = ("generated", "plain", "noisy", "clean_model")


def retrained(item: str, dataset: str, trials: pd.DataFrame) -> Measures:
    """Each model's accuracy before and after, for each kind of addition."""
    added, last = int(trials.added.min()), trials.epoch.max()
    for (model, method), own in trials.groupby(["model", "method"], sort=False):
        scores = 100 * own.set_index(["epoch", "repeat"])[["accuracy", "on_differences"]]
        start, end = scores.loc[0], scores.loc[last]
        yield from Row(item, dataset, own.basis.iloc[0], model, f"added={method}")(
            runs=Estimate(len(start)),
            before=over_repeats(start.accuracy, added).within(0, 100),
            after=over_repeats(end.accuracy, added).within(0, 100),
            gain=over_repeats(end.accuracy - start.accuracy, added),
            on_differences_before=over_repeats(start.on_differences, added).within(0, 100),
            on_differences=over_repeats(end.on_differences, added).within(0, 100),
        )


def vote_keeps_label(trials: pd.DataFrame) -> Estimate:
    votes = 100 * trials.groupby("repeat").vote_keeps_label.first()
    return over_repeats(votes, int(trials.added.min())).within(0, 100)


def retraining(results: Results) -> Measures:
    for dataset, trials in results.each("retraining"):
        yield from retrained("retraining", dataset, trials)
        row = Row("retraining", dataset, trials.basis.iloc[0])
        yield from row(vote_keeps_label=vote_keeps_label(trials))


def figure10(results: Results) -> Measures:
    """DeepXplore's lead over the other additions, from epoch 1 on. Intervals are over trainings."""
    for dataset, trials in results.each("retraining"):
        basis, later = trials.basis.iloc[0], trials[trials.epoch > 0]
        accuracy = 100 * later.pivot(
            index="repeat", columns=["method", "model", "epoch"], values="accuracy"
        )
        leads = {rival: accuracy["deepxplore"] - accuracy[rival] for rival in RIVALS}
        means = {rival: over_repeats(lead.mean(axis=1)) for rival, lead in leads.items()}
        for rival, name in RIVALS.items():
            yield from Row("figure10", dataset, basis, setting=f"over={name}")(lead=means[rival])
        points = pd.concat({rival: leads[rival] for rival in ("random", "fgsm")}, axis=1)
        rival, model, epoch = largest = points.mean().idxmax()
        where = f"the lead over {RIVALS[rival]} additions on {model}, after epoch {epoch}"
        yield from Row("figure10", dataset, basis)(
            largest_accuracy_gain=over_repeats(points[largest]).noting(where),
            direction_over_random=means["random"],
            direction_over_fgsm=means["fgsm"],
        )


def rankings(trials: pd.DataFrame) -> list[str]:
    """Runs of the earlier protocol have no noisy 9s."""
    return [ranking for ranking in RANKINGS if ranking in trials]


def ranked_hits(trials: pd.DataFrame, ranking: str) -> Array:
    """Whether each image was polluted, from the most suspect to the least."""
    order = np.argsort(-trials[ranking].to_numpy(), kind="stable")
    return np.asarray(trials.polluted.to_numpy()[order])


def pollution(results: Results) -> Measures:
    for dataset, trials in results.each("pollution"):
        for ranking in rankings(trials):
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
