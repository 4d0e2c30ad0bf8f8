"""The ledger: the numbers that the paper prints, its claims of direction, and our assumptions."""

import functools
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from deepxplore.reproduction.audit.measures.measure import Key

SWEEP_TABLES = ("table09", "table10", "table11")
MARKED_FASTEST, UNCOVERED = "direction_marked_fastest", "direction_uncovered"
_TRIALS_BY_ITEM = {
    "table01": "accuracy", "table02": "differences", "table05": "diversity",
    "table06": "code_coverage", "table07": "overlap", "table08": "full_coverage",
    "abstract": "full_coverage", "table12": "twins", "figure09": "input_coverage",
    "figure10": "retraining", "pollution": "pollution",
}  # fmt: skip
_KINDS_BY_MEASURE = {
    "neurons": "count", "code_coverage": "count", "accuracy": "accuracy", "time": "seconds",
    "seeds": "cost", "time_per_difference": "cost", "adversarial_coverage": "sampled",
}  # fmt: skip
_KINDS_BY_ITEM = {
    "table02": "yield", "table05": "three runs", "figure09": "yield", "figure10": "yield",
    "pollution": "yield",
}  # fmt: skip


@dataclass(frozen=True)
class Claim:
    id: str
    key: Key
    paper: float | str  # a number, "timeout", or "> 0" for a direction
    statement: str
    decimals: int = 0  # how many the paper prints

    @property
    def kind(self) -> str:
        """Which rule judges the claim."""
        if isinstance(self.paper, str):
            return "direction" if self.paper == "> 0" else "count"
        by_item = _KINDS_BY_ITEM.get(self.key.item, "sampled")
        return _KINDS_BY_MEASURE.get(self.key.measure, by_item)

    @property
    def by_construction(self) -> bool:
        """Whether any run of these models would bear the claim out."""
        identical_twins = self.key.item == "table12" and self.key.setting.endswith("=0")
        return identical_twins or self.key.measure in (
            "neurons",
            "code_coverage",
            "direction_falls",
        )


def trials_behind(key: Key) -> str | None:
    """The kind of trials that a measure of one of the paper's items is computed from."""
    if key.measure in ("whole_test_set", UNCOVERED):
        return "whole_test_set"
    if key.item in SWEEP_TABLES:
        return "sweeps" if key.measure in ("time", "runs") else "sweep_steps"
    return _TRIALS_BY_ITEM.get(key.item)


@functools.cache
def _read(name: str) -> list[dict[str, str]]:
    table = pd.read_csv(Path(__file__).parent / name, dtype=str, keep_default_na=False)
    return list(table.to_dict("records"))


def _number_claim(row: dict[str, str]) -> Claim:
    # Each of the three runs of the paper's Table 5 is compared with all of our repeats.
    setting = re.sub(r" run=\d", "", row["setting"])
    key = Key(row["item"], row["dataset"], row["model"], row["measure"], setting)
    subject = ", ".join(
        filter(None, (row["model"], row["measure"].replace("_", " "), row["setting"]))
    )
    paper = row["paper"] if row["paper"] == "timeout" else float(row["paper"])
    decimals = len(row["paper"].partition(".")[2])
    return Claim(row["id"], key, paper, f"{subject} ({row['unit']})", decimals)


def _direction_claim(row: dict[str, str]) -> Claim:
    key = Key(row["item"], row["dataset"], "", row["measure"], "")
    return Claim(row["id"], key, "> 0", row["statement"])


@functools.cache
def first_claims() -> list[Claim]:
    """The claims that the earlier protocol judged too."""
    numbers, directions = _read("claims.csv"), _read("directions.csv")
    return [*map(_number_claim, numbers), *map(_direction_claim, directions)]


@functools.cache
def marked_cells() -> dict[tuple[str, str], str]:
    """The setting that the paper marks as fastest, by table and dataset. Of equals, the first."""
    cells = [claim for claim in first_claims() if claim.key.item in SWEEP_TABLES]
    rows = itertools.groupby(cells, lambda claim: (claim.key.item, claim.key.dataset))
    return {row: min(own, key=lambda claim: float(claim.paper)).key.setting for row, own in rows}


@functools.cache
def claims() -> list[Claim]:
    marked = [
        Claim(
            f"{item}.{dataset}.{MARKED_FASTEST}",
            Key(item, dataset, "", MARKED_FASTEST, ""),
            "> 0",
            f"The marked setting, {setting}, needs the fewest steps to a first difference (steps "
            "fewer)",
        )
        for (item, dataset), setting in marked_cells().items()
    ]
    numbers, directions = _read("more_claims.csv"), _read("more_directions.csv")
    more = [*map(_number_claim, numbers), *map(_direction_claim, directions), *marked]
    return [*first_claims(), *more]


def papers_values(key: Key) -> list[float | str]:
    return [claim.paper for claim in claims() if claim.key == key]


def assumptions() -> list[dict[str, str]]:
    return _read("assumptions.csv")


def claims_in_words() -> list[dict[str, str]]:
    return _read("claims_in_words.csv")


def papers_curve(figure: str, panel: str, method: str) -> pd.Series:
    """A line of Figure 9 or 10, read from the PDF's vector paths. It is empty if there is none."""
    line = (figure, panel, method)
    points = [
        x for x in _read("paper_figures.csv") if (x["figure"], x["panel"], x["method"]) == line
    ]
    return pd.Series({float(x["x"]): float(x["value"]) for x in points}, dtype=float)
