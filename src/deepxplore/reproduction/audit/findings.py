"""Each claim of the ledger beside our measure of it, with the verdict."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from deepxplore.reproduction.audit.claims import Claim, claims, first_claims
from deepxplore.reproduction.audit.earlier import verdicts as earlier
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.measures.registry import CLAIMED, measured
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.audit.verdicts import NOT_RUN, REPRODUCED, judge
from deepxplore.reproduction.basis import PAPER, SUBSTITUTE


@dataclass(frozen=True)
class Finding:
    claim: Claim
    ours: Estimate
    basis: str
    verdict: str
    note: str

    @property
    def holds_by_construction(self) -> bool:
        return self.claim.by_construction and self.verdict == REPRODUCED


def _papers_architectures(results: Results) -> set[str]:
    tables = [trials for _, trials in results.each("accuracy")]
    return {model for trials in tables for model in trials.model[trials.papers_architecture]}


def _finding(results: Results, claim: Claim, architectures: set[str]) -> Finding:
    key, measures = claim.key, measured(results, CLAIMED[claim.key.item])
    if key not in measures:
        reason = results.why_missing(key.dataset) or "the run has no trials for this setting"
        return Finding(claim, Estimate(), "", NOT_RUN, reason)
    ours, basis = measures[key].estimate, measures[key].basis
    by_design = key.measure in ("neurons", "code_coverage") and key.model in architectures
    if by_design and basis == SUBSTITUTE:
        basis, ours = (
            PAPER,
            ours.noting("this rests on the architecture alone, which is the paper's"),
        )
    if results.earlier:
        verdict, ours = earlier.judge(claim, ours, basis, measures)
    else:
        verdict = judge(claim, ours, basis)
    notes = [verdict.reason, ours.note]
    if claim.by_construction and verdict.verdict == REPRODUCED and not results.earlier:
        notes.append("holds by construction")
    if claim.kind == "direction" and basis == SUBSTITUTE:
        notes.append("judged on a substitute")
    return Finding(claim, ours, basis, verdict.verdict, "; ".join(filter(None, notes)))


def findings(results: Results, only: Iterable[Claim] | None = None) -> list[Finding]:
    architectures = _papers_architectures(results)
    ledger = first_claims() if results.earlier else claims()
    return [_finding(results, claim, architectures) for claim in (ledger if only is None else only)]


def measured_columns(ours: Estimate) -> dict[str, object]:
    return {
        "ours": ours.text or ours.value,
        "low": ours.low,
        "high": ours.high,
        "n": ours.n or None,
    }


def audit_table(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {"id": each.claim.id, "paper": each.claim.paper, **measured_columns(each.ours)}
        | {"basis": each.basis, "verdict": each.verdict, "note": each.note}
        for each in findings(results)
    )
