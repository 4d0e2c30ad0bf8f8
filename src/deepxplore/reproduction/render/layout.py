"""Turning an item's measures into a table: a line for each row of measures, a column for each."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from deepxplore.reproduction.audit.claims import papers_values
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.measures.measure import DIRECTION, Key, Measure
from deepxplore.reproduction.audit.measures.registry import Item, measured
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.basis import GENERATED
from deepxplore.reproduction.render.formats import Cell, Table

OVER_SEEDS = "Brackets: 95% interval over seeds."
OVER_REPEATS = "Brackets: 95% interval over repeats."
DISTANCE = (
    "L1 is the distance from the seed: for pictures with pixels in [0, 1], for PDF in standard "
    "deviations, for Drebin in features."
)
_WORDS = {
    "no_coverage": "λ₂ = 0", "adversarial": "FGSM", "fgsm": "FGSM", "pgd": "PGD",
    "deepxplore": "DeepXplore", "plain": "plain test 9s", "clean_model": "the clean model",
    "noisy": "noisy test 9s", "brightness": "random brightness", "dlfuzz": "DLFuzz",
    "table02": "Table 2", "table12": "Table 12", "figure09": "Figure 9",
}  # fmt: skip


def words(name: str) -> str:
    return _WORDS.get(name, name)


def number(value: float | str, digits: int | None = None) -> str:
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return "-"
    if digits is None:
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{round(value, digits) + 0.0:,.{digits}f}"


def estimate_cell(estimate: Estimate, digits: int | None) -> Cell:
    if estimate.high == math.inf:
        return Cell(f"over {number(estimate.value, digits)}", estimate.note)
    interval = f"[{number(estimate.low, digits)}, {number(estimate.high, digits)}]"
    details = [interval] if estimate.low < estimate.high else []
    if estimate.note.endswith(("timed out", "constant output")) and not estimate.text:
        details.append(estimate.note)
    return Cell(estimate.text or number(estimate.value, digits), "\n".join(details))


def papers_text(key: Key) -> str:
    return " / ".join(map(number, papers_values(key)))


@dataclass(frozen=True)
class Column:
    """`shows` is ours, paper, n, or setting (then `measure` names a part of the setting)."""

    header: str  # a second line follows a bar
    measure: str
    digits: int | None = 0
    shows: str = "ours"
    otherwise: str = ""

    def cell(self, row: Key, measures: dict[Key, Measure]) -> Cell:
        key = row._replace(measure=self.measure)
        if self.shows == "setting":
            parts = dict(part.split("=") for part in row.setting.split())
            if self.measure:
                return Cell(words(parts.get(self.measure, self.otherwise)))
            return Cell(row.setting.split()[-1])
        if self.shows == "paper":
            return Cell(papers_text(key))
        if key not in measures:
            return Cell("")
        estimate = measures[key].estimate
        if self.shows == "n":
            return Cell(number(estimate.n, 0))
        return estimate_cell(estimate, self.digits)._replace(key=key)


def paper(measure: str) -> Column:
    return Column("Paper", measure, shows="paper")


def sample(header: str, measure: str) -> Column:
    return Column(header, measure, shows="n")


def setting(header: str, part: str = "", otherwise: str = "") -> Column:
    return Column(header, part, shows="setting", otherwise=otherwise)


def tidy(measures: Iterable[Measure]) -> list[dict[str, Any]]:
    """A line for each dataset, model and setting, with a few columns for each measure."""
    lines: dict[tuple[str, ...], dict[str, Any]] = {}
    for measure in measures:
        key, estimate, name = measure.key, measure.estimate, measure.key.measure
        names = {"dataset": key.dataset, "model": key.model, "setting": key.setting}
        line = lines.setdefault(tuple(names.values()), names | {"basis": measure.basis})
        line[name] = estimate.text or estimate.value
        if estimate.n:
            line |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
            line[f"{name}_n"] = estimate.n
        if estimate.note:
            line[f"{name}_note"] = estimate.note
        if printed := papers_values(key):
            line[f"{name}_paper"] = printed[0] if len(printed) == 1 else papers_text(key)
    return list(lines.values())


def shown_measures(results: Results, item: Item) -> dict[Key, Measure]:
    measures = measured(results, item)
    return {key: each for key, each in measures.items() if not key.measure.startswith(DIRECTION)}


def finish(
    results: Results,
    heading: str,
    header: Sequence[str],
    rows: list[list[Cell]],
    lines: list[dict[str, Any]],
    *,
    labels: int,
    notes: Sequence[str],
    only: str | None = None,
) -> Table:
    """Add the datasets that were not run, and mark what the numbers rest on.

    The last column is the basis.
    """
    wanted = [only] if only else list(results.datasets)
    for dataset in (name for name in wanted if name not in results.ready):
        rows.append([Cell(title(dataset)), *[Cell("")] * (len(header) - 2), Cell("not run")])
        lines.append({"dataset": dataset, "basis": "not run"})
    if any(results.basis(dataset) == GENERATED for dataset in results.ready):
        heading += " (GENERATED DATA)"
    if results.earlier:
        heading += " (EARLIER PROTOCOL)"
    cells = [Cell(*text.split("|", 1)) for text in header]  # type: ignore[arg-type]
    table = pd.DataFrame(lines) if lines else pd.DataFrame(columns=["dataset", "basis"])
    return Table(heading, cells, rows, labels, list(notes), table)


class Tabular(Protocol):
    """Lays out one table."""

    @property
    def trials(self) -> Sequence[str]: ...

    def __call__(self, results: Results) -> Table: ...


@dataclass(frozen=True)
class Layout:
    item: Item
    trials: Sequence[str]  # what the item reads
    heading: str
    labels: Sequence[Column]
    columns: Sequence[Column]
    notes: Sequence[str]
    by_model: bool = True
    only: str | None = None  # the one dataset that the item is about

    def __call__(self, results: Results) -> Table:
        measures, columns = shown_measures(results, self.item), [*self.labels, *self.columns]
        bases = {key._replace(measure=""): each.basis for key, each in measures.items()}
        names = ["Dataset", "Model"] if self.by_model else ["Dataset"]
        rows = []
        for row, basis in bases.items():
            cells = [column.cell(row, measures) for column in columns]
            if any(cell.text for cell in cells[len(self.labels) :]):
                own = [Cell(title(row.dataset)), Cell(row.model or "all")][: len(names)]
                rows.append([*own, *cells, Cell(basis)])
        return finish(
            results,
            self.heading,
            [*names, *(column.header for column in columns), "Basis"],
            rows,
            tidy(measures.values()),
            labels=len(names) + len(self.labels),
            notes=self.notes,
            only=self.only,
        )


def withheld_note(results: Results) -> str:
    """What a published copy says where examples are missing."""
    names = " and ".join(map(title, results.withheld))
    if any(results.datasets.get(name, {}).get("own") for name in results.withheld):
        return f"The inputs of {names} are left out of this copy."
    return names and f"MNIST only: the pictures of {names} are left out of this copy."
