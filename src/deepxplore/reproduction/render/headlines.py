"""The report's headline findings, as sentences computed from the measures."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.findings import Finding
from deepxplore.reproduction.audit.measures import searches
from deepxplore.reproduction.audit.measures.registry import Item, measured
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.audit.verdicts import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from deepxplore.reproduction.render.layout import estimate_cell, number

Headline = tuple[str, str, str]  # the section it links to, a question, and the answer


def _tally(findings: Sequence[Finding]) -> str:
    counts = Counter(each.verdict for each in findings)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def _value(estimate: Estimate, digits: int = 1) -> str:
    cell = estimate_cell(estimate, digits)
    return f"{cell.text} {cell.detail}".strip()


def _values(results: Results, item: Item, measure: str, search: str) -> list[Estimate]:
    return [
        each.estimate
        for key, each in measured(results, item).items()
        if key.measure == measure and key.setting.endswith(f"search={search}")
    ]


def _of_claims(findings: Sequence[Finding]) -> Iterator[Headline]:
    by_id = {each.claim.id: each for each in findings if not math.isnan(each.ours.value)}
    yields = [each for each in findings if each.claim.key.item == "table02"]
    yield "table02", "Does the search find as many differences as printed?", (
        f"Of the counts for {len(yields)} models: {_tally(yields)}."
    )  # fmt: skip
    gains = [
        f"{title(each.claim.key.dataset)} {number(each.ours.value, 1)} against "
        f"{number(each.claim.paper)} ({each.verdict})"
        for name, each in by_id.items()
        if name.endswith(".coverage_gain.over_random") and each.claim.key.dataset != "all"
    ]
    if gains:
        yield "figure09", "Do its inputs cover more neurons than random ones?", (
            f"Our gain in points, against the paper's: {'; '.join(gains)}."
        )  # fmt: skip
    if lead := by_id.get("figure10.mnist.lead.over_random"):
        yield "figure10", "Does retraining on them beat retraining on random inputs?", (
            f"The lead is {_value(lead.ours, 2)} points, against the paper's 1 to 3: "
            f"{lead.verdict} (basis: {lead.basis})."
        )  # fmt: skip


def _of_comparisons(results: Results) -> Iterator[Headline]:
    claimed, surviving = (
        sum(each.value for each in _values(results, searches.survival, name, "released"))
        for name in ("claimed", "surviving")
    )
    if claimed:
        yield "survival", "Do the released code's differences survive saving?", (
            f"With its settings our engine claims {claimed:,.0f} differences. Once stored as "
            f"valid inputs, {surviving:,.0f} ({surviving / claimed:.0%}) are still differences."
        )  # fmt: skip
    sides: dict[str, list[str]] = {}
    for key, each in measured(results, searches.coverage_term).items():
        if key.measure == "behind_joint" and key.setting.endswith("no_coverage"):
            gap = each.estimate
            side = "rises" if gap.low > 0 else "falls" if gap.high < 0 else "is much the same"
            sides.setdefault(side, []).append(title(key.dataset))
    if sides:
        parts = [f"{side} on {', '.join(names)}" for side, names in sides.items()]
        yield "coverage_term", "Does the coverage term help the search?", (
            f"With it, the number of differences {'; '.join(parts)}."
        )  # fmt: skip
    solved = {
        search: sum(
            e.value * e.n / 100 for e in _values(results, searches.searches, "found", search)
        )
        for search in ("paper", "strong")
    }
    if tried := sum(each.n for each in _values(results, searches.searches, "found", "paper")):
        yield "searches", "Can a search do better on the same budget?", (
            f"Of {tried:,} attempts, the paper's search ends {solved['paper']:,.0f} with a valid "
            f"difference, and ours ('strong') {solved['strong']:,.0f}."
        )  # fmt: skip


def headlines(results: Results, findings: Sequence[Finding]) -> list[Headline]:
    if results.earlier:
        return list(_of_comparisons(results))
    judged = [
        each for each in findings if each.verdict in (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE)
    ]
    answer = f"This run can judge {len(judged)} of the {len(findings)} claims"
    first = (
        "claims",
        "Which claims hold?",
        f"{answer}: {_tally(judged)}." if judged else f"{answer}.",
    )
    return [first, *_of_claims(findings), *_of_comparisons(results)]
