"""Tables 2 and 5, and the audit's comparisons of the searches."""

import pandas as pd

from deepxplore.reproduction.audit.estimates import (
    FEWEST_SEEDS,
    Estimate,
    over_repeats,
    over_seeds,
    share,
)
from deepxplore.reproduction.audit.measures.measure import Measures, Row
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.trials import NEARLY_FLAT

PAPERS_SEEDS = 2000


def agreed(trials: pd.DataFrame) -> pd.DataFrame:
    """The attempts on seeds that were not in dispute; `valid` marks the real differences."""
    attempts = trials[trials.outcome != "disputed"]
    return attempts.assign(valid=attempts.survives == 1)


def _coverage(attempts: pd.DataFrame) -> Estimate:
    return Estimate(100 * attempts.new_neurons.sum() / attempts.neurons.iloc[0])


def yield_of(attempts: pd.DataFrame) -> dict[str, Estimate]:
    """A seed counts once, however many of the constraints solve it."""
    solved, found = attempts.groupby("seed_index").valid.any(), attempts[attempts.valid]
    several = attempts.constraint.nunique() > 1
    return {
        "constraint": Estimate(text="any of them" if several else attempts.constraint.iloc[0]),
        "found": Estimate(solved.sum()),
        "differences": share(solved).scaled(PAPERS_SEEDS),
        "steps": over_seeds(found.steps),
        "distance": over_seeds(found.distance),
    }


def _count(found: float, seeds: int) -> Estimate:
    """In place of a count of 2,000, where the seeds are too few to scale up."""
    return Estimate(text=f"{found:.3g} of {seeds}", repeats=1, seeds=seeds)


def _differences(solved: pd.Series) -> Estimate:
    if len(solved) < FEWEST_SEEDS:
        return _count(solved.sum(), len(solved))
    return share(solved).scaled(PAPERS_SEEDS)


def _counted(attempts: pd.DataFrame) -> dict[str, Estimate]:
    found = attempts[attempts.valid]
    return yield_of(attempts) | {
        "differences": _differences(attempts.groupby("seed_index").valid.any()),
        "flat": Estimate(100 * found.flat.mean()),
        "nearly_flat": Estimate(100 * (found.contrast.dropna() <= NEARLY_FLAT).mean()),
    }


def table02(results: Results) -> Measures:
    for dataset, trials in results.each("differences"):
        is_recount = f"differences/{dataset}" in results.replaced  # which has the outcomes alone
        attempts = trials if is_recount else agreed(trials[trials.judged == 1])
        for model, own in attempts.groupby("model"):
            row = Row("table02", dataset, own.basis.iloc[0], model)
            if is_recount:
                outcomes = own.outcome[own.outcome != "disputed"]
                yield from row(differences=_differences(outcomes == "found"))
            else:
                yield from row(**_counted(own))


def constraints(results: Results) -> Measures:
    """Table 2's search under each constraint on pictures, and under any where all were tried."""
    for dataset, trials in results.each("differences"):
        for model, own in agreed(trials).groupby("model"):
            if own.constraint.nunique() > 1:
                tries = own.groupby("seed_index").constraint.transform("nunique")
                for name, part in [*own.groupby("constraint"), ("any", own[tries == tries.max()])]:
                    setting = f"constraint={name}"
                    row = Row("constraints", dataset, own.basis.iloc[0], model, setting)
                    yield from row(**_counted(part))


def table05(results: Results) -> Measures:
    for dataset, stored in results.each("diversity"):
        basis, seeds = stored.basis.iloc[0], int(stored.seeds.min())
        is_scaled = seeds >= FEWEST_SEEDS or results.earlier
        differences = PAPERS_SEEDS * stored.found / stored.seeds if is_scaled else stored.found
        trials = stored.assign(coverage=100 * stored.coverage, differences=differences)
        names = ["diversity", "coverage", "differences"]
        arms = {arm: own.set_index("repeat")[names] for arm, own in trials.groupby("lambda2")}
        for arm, own in arms.items():
            row = Row("table05", dataset, basis, setting=f"lambda2={arm}")
            means = {name: over_repeats(own[name], seeds).within(0) for name in names}
            few = {} if is_scaled else {"differences": _count(own.differences.mean(), seeds)}
            yield from row(**means | few)
        gain = arms[1] - arms[0]
        yield from Row("table05", dataset, basis)(
            direction_diversity=over_repeats(gain.diversity, seeds),
            direction_coverage=over_repeats(gain.coverage, seeds),
            direction_fewer=over_repeats(-gain.differences, seeds).noting(
                "" if is_scaled else f"of {seeds} seeds"
            ),
        )


def _arms(results: Results, item: str, arms: tuple[str, ...]) -> list[tuple[Row, pd.DataFrame]]:
    """The attempts of these arms, for each constraint that all of them ran."""
    found = []
    for dataset, trials in results.each("comparison"):
        for constraint, own in agreed(trials).groupby("constraint"):
            for arm in arms if set(arms) <= set(own.arm) else ():
                setting = f"constraint={constraint} search={arm}"
                found.append(
                    (Row(item, dataset, own.basis.iloc[0], "", setting), own[own.arm == arm])
                )
    return found


def survival(results: Results) -> Measures:
    for row, attempts in _arms(results, "survival", ("released", "paper")):
        claimed = attempts[(attempts.outcome == "found") & (attempts.steps <= attempts.usual_cap)]
        yield from row(
            seeds=Estimate(len(attempts)),
            claimed=Estimate(len(claimed)),
            surviving=Estimate(claimed.valid.sum()),
            surviving_share=share(claimed.valid).scaled(100),
            flat=Estimate(claimed.flat.sum()),
            unchanged=Estimate((claimed.changed == 0).sum()),
            impossible=Estimate((claimed.out_of_range > 0).sum()),
            distance=Estimate(claimed.distance.median()),
        )


def coverage_term(results: Results) -> Measures:
    joint = pd.Series()
    for row, attempts in _arms(results, "coverage_term", ("paper", "no_coverage", "random")):
        solved = attempts.set_index("seed_index").valid.astype(int)
        is_joint = attempts.arm.iloc[0] == "paper"
        joint = solved if is_joint else joint
        yield from row(
            found=share(solved).scaled(100),
            behind_joint=Estimate() if is_joint else over_seeds(100 * (joint - solved)),
            coverage=_coverage(attempts),
            fired=over_seeds(100 * attempts.fired),
        )


def effort_and_yield(results: Results, row: Row, attempts: pd.DataFrame) -> Measures:
    yield from row(
        found=share(attempts.valid).scaled(100),
        budget=Estimate(attempts.step_cap.iloc[0] + 1),
        passes=Estimate(attempts.passes.mean()),
        distance=Estimate(attempts[attempts.valid].distance.median()),
        coverage=_coverage(attempts),
    )
    if (referee := dict(results.each("referee")).get(row.dataset)) is not None:
        first = attempts.iloc[0]
        own = referee[(referee.arm == first.arm) & (referee.constraint == first.constraint)]
        yield from row(keeps_label=share(own.keeps_label).scaled(100))


def searches(results: Results) -> Measures:
    for row, attempts in _arms(results, "searches", ("paper", "released", "strong")):
        yield from effort_and_yield(results, row, attempts)
