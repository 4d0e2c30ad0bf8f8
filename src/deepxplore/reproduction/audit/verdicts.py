"""The rules that turn a measured value into a verdict. They were fixed before any run."""

import math
from collections.abc import Callable
from typing import NamedTuple

from deepxplore.reproduction.audit.claims import UNCOVERED, Claim, papers_values
from deepxplore.reproduction.audit.estimates import FEWEST_SEEDS, Estimate
from deepxplore.reproduction.basis import GENERATED, PAPER

REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE = "reproduced", "not reproduced", "inconclusive"
NOT_COMPARABLE, NOT_RUN, NO_VERDICT = "not comparable", "not run", "no verdict"
VERDICTS = (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_COMPARABLE, NOT_RUN, NO_VERDICT)
TOO_FEW = "fewer than 3 repeats"  # how the reason starts where the sample allows no verdict
RULES_IN_WORDS = {
    "count": "Reproduced if our count equals the paper's.",
    "accuracy": "Reproduced if our accuracy is within 0.5 points of the paper's.",
    "sampled": "Reproduced if the paper's value is inside the central 95% of our repeats, or "
    "within 10% of our mean.",
    "three runs": "Reproduced if our 95% interval meets the range of the paper's three runs.",
    "yield": "Reproduced if our 95% interval lies at or above 90% of the paper's value.",
    "cost": "Reproduced if our 95% interval lies at or below 110% of the paper's value.",
    "direction": "Reproduced if the difference, with its 95% interval, lies above zero.",
    "seconds": "Seconds on another machine are not comparable.",
}


class Verdict(NamedTuple):
    verdict: str
    reason: str


def _count(paper: float | str, ours: Estimate) -> Verdict:
    if (ours.text or ours.value) == paper:
        return Verdict(REPRODUCED, "equal")
    return Verdict(NOT_REPRODUCED, "not equal")


def _accuracy(paper: float, ours: Estimate) -> Verdict:
    if round(abs(ours.value - paper), 9) <= 0.5:
        return Verdict(REPRODUCED, "within 0.5 points")
    return Verdict(NOT_REPRODUCED, f"{ours.value - paper:+.2f} points from the paper's")


def _sampled(paper: float, ours: Estimate) -> Verdict:
    if ours.spread[0] <= paper <= ours.spread[1]:
        return Verdict(REPRODUCED, "the paper's value is inside the central 95% of our repeats")
    if abs(paper - ours.value) <= 0.1 * abs(ours.value):
        return Verdict(REPRODUCED, "the paper's value is within 10% of our mean")
    return Verdict(NOT_REPRODUCED, "outside the central 95% of our repeats, and over 10% off")


def against(holds: bool, fails: bool, side: str, other_side: str, mark: str) -> Verdict:
    if holds:
        return Verdict(REPRODUCED, f"our interval lies {side} {mark}")
    if fails:
        return Verdict(NOT_REPRODUCED, f"our interval lies {other_side} {mark}")
    return Verdict(INCONCLUSIVE, f"our interval holds {mark}")


def _yield(paper: float, ours: Estimate) -> Verdict:
    mark = "90% of the paper's value"
    return against(ours.low >= 0.9 * paper, ours.high < 0.9 * paper, "at or above", "below", mark)


def _cost(paper: float, ours: Estimate) -> Verdict:
    most, mark = 1.1 * paper, "110% of the paper's value"
    return against(ours.high <= most, ours.low > most, "at or below", "above", mark)


def _three_runs(printed: list[float], ours: Estimate) -> Verdict:
    if ours.low <= max(printed) and ours.high >= min(printed):
        return Verdict(REPRODUCED, "our interval meets the range of the paper's three runs")
    return Verdict(NOT_REPRODUCED, "our interval misses the range of the paper's three runs")


def _direction(_: str, ours: Estimate) -> Verdict:
    return against(ours.low > 0, ours.high < 0, "above", "below", "zero")


RULES: dict[str, Callable[..., Verdict]] = {
    "count": _count, "accuracy": _accuracy, "sampled": _sampled, "three runs": _three_runs,
    "yield": _yield, "cost": _cost, "direction": _direction,
}  # fmt: skip
# These rules ask whether the paper's value is ours, so they see no more digits than it has.
_AT_PRINTED_PRECISION = ("accuracy", "sampled", "three runs")


def unjudged(kind: str, ours: Estimate, basis: str) -> Verdict | None:
    """The verdict where the data, the machine or the size of the sample allows no other."""
    if basis == GENERATED:
        return Verdict(NO_VERDICT, "generated data")
    if ours.text in ("not run", "no labels"):
        return Verdict(NOT_RUN, "missing data")
    if kind == "seconds":
        return Verdict(NOT_COMPARABLE, "seconds on another machine")
    if basis != PAPER and kind != "direction":
        return Verdict(NOT_COMPARABLE, "substitute data or models, or a reduced training set")
    if kind not in ("count", "accuracy") and ours.repeats < 3 and ours.seeds < FEWEST_SEEDS:
        return Verdict(INCONCLUSIVE, f"{TOO_FEW} and fewer than 30 seeds")
    return None


def by_rule(kind: str, rule: Callable[..., Verdict], paper: object, ours: Estimate) -> Verdict:
    if kind not in ("count", "accuracy"):
        if ours.text == "timeout":
            return Verdict(NOT_REPRODUCED, "nothing finished within its budget")
        if math.isnan(ours.value) or (math.isnan(ours.low) and kind != "sampled"):
            return Verdict(INCONCLUSIVE, "too few results for an interval")
    return rule(paper, ours)


def judge(claim: Claim, ours: Estimate, basis: str) -> Verdict:
    kind = claim.kind
    if verdict := unjudged(kind, ours, basis):
        return verdict
    if ours.repeats == 2 and kind != "count":
        return Verdict(INCONCLUSIVE, TOO_FEW)
    if claim.key.measure == UNCOVERED:  # nothing is sampled, so zero leaves no doubt
        is_left = ours.value > 0
        return Verdict(REPRODUCED, "above zero") if is_left else Verdict(NOT_REPRODUCED, "zero")
    if kind in _AT_PRINTED_PRECISION:
        ours = ours.rounded(claim.decimals)
    paper = papers_values(claim.key) if kind == "three runs" else claim.paper
    return by_rule(kind, RULES[kind], paper, ours)
