"""What our own comparisons of the searches show, as sentences computed from the measures."""

from collections.abc import Iterator

from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.measures import searches
from deepxplore.reproduction.audit.measures.registry import Item, measured
from deepxplore.reproduction.audit.results import Results, title

Headline = tuple[str, str, str]  # the section it links to, a question, and the answer


def _values(results: Results, item: Item, measure: str, search: str) -> list[Estimate]:
    return [
        each.estimate
        for key, each in measured(results, item).items()
        if key.measure == measure and key.setting.endswith(f"search={search}")
    ]


def headlines(results: Results) -> Iterator[Headline]:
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
