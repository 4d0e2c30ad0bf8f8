"""The ledger's findings under each other reading of the paper."""

import functools
from collections.abc import Collection

import pandas as pd

from deepxplore.reproduction.audit.claims import Claim, claims, trials_behind
from deepxplore.reproduction.audit.findings import Finding, findings, measured_columns
from deepxplore.reproduction.audit.results import Results

_COLUMNS = ["id", "point", "reading", "ours", "low", "high", "n", "verdict"]


def touches(replaced: Collection[str], claim: Claim) -> bool:
    """Whether the claim rests on any of these trials, which are named `<kind>/<dataset>`."""
    kind, dataset = trials_behind(claim.key), claim.key.dataset
    if dataset == "all":
        return any(name.startswith(f"{kind}/") for name in replaced)
    return f"{kind}/{dataset}" in replaced


@functools.lru_cache(maxsize=4)
def other_findings(results: Results) -> dict[str, list[Finding]]:
    """By reading: the findings that it touches, as far as it has been run. Seconds are left out."""
    found = {}
    for name in () if results.earlier else results.readings:
        other = results.under(name)
        touched = [x for x in claims() if touches(other.replaced, x) and x.kind != "seconds"]
        found[name] = findings(other, touched)
    return found


def readings_table(results: Results) -> pd.DataFrame:
    lines = [
        {"id": each.claim.id, "point": reading.point, "reading": reading.reading}
        | measured_columns(each.ours)
        | {"verdict": each.verdict}
        for name, reading in results.readings.items()
        for each in other_findings(results).get(name, ())
    ]
    return pd.DataFrame(lines, columns=_COLUMNS)
