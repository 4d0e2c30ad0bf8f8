"""The ledger: the numbers that the paper prints, its claims of direction, and our assumptions."""

import csv
import functools
import re
from dataclasses import dataclass
from pathlib import Path

from deepxplore.audit.measures.measure import Key


@dataclass(frozen=True)
class Claim:
    id: str
    key: Key
    paper: float | str  # a number, "timeout", or "> 0" for a direction
    statement: str

    @property
    def kind(self) -> str:
        """Which rule judges the claim."""
        item, measure = self.key.item, self.key.measure
        if self.paper == "> 0":
            return "direction"
        if self.paper == "timeout" or measure in ("neurons", "code_coverage"):
            return "count"
        if item in ("table02", "figure09", "figure10", "pollution"):
            return "yield"
        by_measure = {"accuracy": "accuracy", "time": "seconds", "time_per_difference": "at most"}
        return by_measure.get(measure, "sampled")


def _read(name: str) -> list[dict[str, str]]:
    with (Path(__file__).parent / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _number_claim(row: dict[str, str]) -> Claim:
    # Each of the three runs of the paper's Table 5 is compared with all of our repeats.
    setting = re.sub(r" run=\d", "", row["setting"])
    key = Key(row["item"], row["dataset"], row["model"], row["measure"], setting)
    subject = ", ".join(
        filter(None, (row["model"], row["measure"].replace("_", " "), row["setting"]))
    )
    paper = row["paper"] if row["paper"] == "timeout" else float(row["paper"])
    return Claim(row["id"], key, paper, f"{subject} ({row['unit']})")


@functools.cache
def claims() -> list[Claim]:
    directions = [
        Claim(
            row["id"],
            Key(row["item"], row["dataset"], "", row["measure"], ""),
            "> 0",
            row["statement"],
        )
        for row in _read("directions.csv")
    ]
    return [*map(_number_claim, _read("claims.csv")), *directions]


def papers_values(key: Key) -> list[float | str]:
    return [claim.paper for claim in claims() if claim.key == key]


def assumptions() -> list[dict[str, str]]:
    return _read("assumptions.csv")
