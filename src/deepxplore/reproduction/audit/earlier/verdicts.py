"""The rules by which runs of the earlier protocol were judged."""

from deepxplore.reproduction.audit.claims import Claim
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.measures.measure import Key, Measure
from deepxplore.reproduction.audit.verdicts import (
    INCONCLUSIVE,
    NOT_REPRODUCED,
    RULES,
    Verdict,
    against,
    by_rule,
    unjudged,
)


def _at_most(paper: float, ours: Estimate) -> Verdict:
    mark = "the paper's value"
    return against(ours.high <= paper, ours.low > paper, "at or below", "above", mark)


def judge(
    claim: Claim, ours: Estimate, basis: str, measures: dict[Key, Measure]
) -> tuple[Verdict, Estimate]:
    """The verdict, and the estimate with what the verdict adds to its note."""
    was_sampled = claim.kind == "three runs" or claim.key.measure == "seeds"
    kind = "sampled" if was_sampled else claim.kind
    verdict = unjudged(kind, ours, basis) or by_rule(
        kind, _at_most if kind == "cost" else RULES[kind], claim.paper, ours
    )
    tried = measures.get(claim.key._replace(measure="seeds_tried"))
    if tried and ours.text == "timeout" and verdict.verdict == NOT_REPRODUCED:
        if tried.estimate.value <= 1.1 * float(claim.paper):
            verdict = Verdict(INCONCLUSIVE, "the budget ended before the paper's number of seeds")
        ours = ours.noting(f"{ours.note}, after {tried.estimate.value:.0f} seeds on average")
    return verdict, ours
