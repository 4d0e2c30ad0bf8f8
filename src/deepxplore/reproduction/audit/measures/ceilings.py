"""What a search under lighting found, beside what no search from its seeds could beat."""

import math

import pandas as pd

from deepxplore.reproduction.audit.claims import papers_curve, papers_values
from deepxplore.reproduction.audit.estimates import Estimate, share
from deepxplore.reproduction.audit.measures.measure import Key, Measures, Row
from deepxplore.reproduction.audit.measures.searches import PAPERS_SEEDS, agreed
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.basis import PAPER
from deepxplore.reproduction.trials import NEARLY_FLAT

RULES = ("apart", "outvoted", "target", "any")
OUT_OF_REACH = "out of reach"


def _reachable(contrasts: pd.Series) -> dict[str, Estimate]:
    """From each seed's greatest contrast at which the models differ; it is negative if never."""
    least = {"ceiling": 0, "not_flat": 1, "not_nearly_flat": NEARLY_FLAT + 1}
    return {name: share(contrasts >= each).scaled(100) for name, each in least.items()}


def _against(printed: float, highest: float, basis: str) -> dict[str, Estimate]:
    is_beyond = basis == PAPER and printed > highest
    return {"printed": Estimate(printed), "reach": Estimate(text=OUT_OF_REACH if is_beyond else "")}


def _of_table02(results: Results) -> Measures:
    searched = dict(results.each("differences"))
    for dataset, trials in results.each("ceilings"):
        basis, attempts = trials.basis.iloc[0], searched.get(dataset)
        for model, own in trials.groupby("model"):
            for rule in RULES:
                measures = _reachable(own[rule])
                if rule == own.found_when.iloc[0] and attempts is not None:
                    lit = attempts[(attempts.model == model) & (attempts.constraint == "light")]
                    measures["reached"] = share(agreed(lit).valid).scaled(100)
                for printed in papers_values(Key("table02", dataset, model, "differences", "")):
                    rate = 100 * float(printed) / PAPERS_SEEDS
                    measures |= _against(rate, measures["ceiling"].high, basis)
                setting = f"item=table02 rule={rule}"
                yield from Row("ceilings", dataset, basis, model, setting)(**measures)


def _of_table12(results: Results) -> Measures:
    for dataset, trials in results.each("twins"):
        tried = trials[trials.reachable.notna() & trials.outcome.isin(["found", "failed"])]
        for (varied, amount), own in tried.groupby(["varied", "amount"], sort=False):
            setting = f"item=table12 {varied}={amount}"
            yield from Row("ceilings", dataset, own.basis.iloc[0], "MNI_C1", setting)(
                **_reachable(own.reachable), reached=share(own.outcome == "found").scaled(100)
            )


def _of_figure09(results: Results) -> Measures:
    searched = dict(results.each("input_coverage"))
    for dataset, trials in results.each("coverage_ceilings"):
        basis, runs = trials.basis.iloc[0], searched.get(dataset)
        printed = papers_curve("figure09", dataset, "deepxplore")
        for threshold, own in trials.groupby("threshold"):
            ceiling = 100 * own.coverage.mean()
            measures = {"ceiling": Estimate(ceiling, repeats=1, seeds=int(own.seeds.min()))}
            if runs is not None:
                first = runs[(runs.repeat == 0) & (runs.share == runs.share.min())]
                ours = first[(first.method == "deepxplore") & (first.threshold == threshold)]
                measures["reached"] = Estimate(100 * ours.coverage.mean())
            measures |= _against(printed.get(threshold, math.nan), round(ceiling, 1), basis)
            setting = f"item=figure09 t={threshold:g}"
            yield from Row("ceilings", dataset, basis, setting=setting)(**measures)


def ceilings(results: Results) -> Measures:
    for part in (_of_table02, _of_table12, _of_figure09):
        yield from part(results)
