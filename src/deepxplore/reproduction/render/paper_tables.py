"""Tables 1, 2 and 5 to 12 in the paper's layout, with its own number under each of ours."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from deepxplore.reproduction.audit.claims import marked_cells, papers_values
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.measures import ceilings, effort, searches
from deepxplore.reproduction.audit.measures.measure import Key
from deepxplore.reproduction.audit.measures.registry import CLAIMED, measured
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.render.formats import Cell, Table
from deepxplore.reproduction.render.layout import Tabular, estimate_cell, finish, number

Grid: TypeAlias = tuple[list[str], list[list[Cell]]]  # the header and the rows, up to the basis
_BLANK = Cell("")


class Item:
    """The measures of one of the paper's tables, as cells."""

    def __init__(self, results: Results, name: str) -> None:
        self.results, self.name, self.measures = results, name, measured(results, CLAIMED[name])
        self.datasets = list(dict.fromkeys(key.dataset for key in self.measures))

    def keys(self, dataset: str, measure: str) -> list[Key]:
        return [key for key in self.measures if (key.dataset, key.measure) == (dataset, measure)]

    def estimate(self, key: Key, measure: str = "") -> Estimate:
        found = self.measures.get(key._replace(measure=measure or key.measure))
        return found.estimate if found else Estimate()

    def cell(self, key: Key, digits: int = 0, measure: str = "") -> Cell:
        key = key._replace(measure=measure or key.measure)
        printed = "".join(f"({number(value)})" for value in papers_values(key))
        return Cell(estimate_cell(self.estimate(key), digits).text, printed, key=key)

    def basis(self, key: Key) -> Cell:
        return Cell(self.measures[key].basis)

    def models(self) -> list[str]:
        """A column's name for each model of the dataset that has most."""
        names = [{key.model for key in self.measures if key.dataset == x} for x in self.datasets]
        return [f"C{n + 1}" for n in range(max((len(x - {""}) for x in names), default=3))]

    def by_model(self, dataset: str, measure: str, digits: int) -> list[Cell]:
        cells = [self.cell(key, digits) for key in self.keys(dataset, measure) if key.model]
        return cells + [_BLANK] * (len(self.models()) - len(cells))

    def ceiling(self, key: Key, setting: str) -> Cell:
        """Under the rule for "found" that the search had."""
        measures = measured(self.results, ceilings.ceilings)
        for own in measures:
            is_row = own[1:4] == (key.dataset, key.model, "reached")
            if is_row and f"{own.setting} ".startswith(f"item={self.name} {setting}"):
                highest = own._replace(measure="ceiling")
                return Cell(number(measures[highest].estimate.value, 1), key=highest)
        return _BLANK


def table01(item: Item) -> Grid:
    rows = [
        [
            _BLANK if place else Cell(title(dataset)),
            Cell(key.model),
            Cell(item.estimate(key, "architecture").text),
            item.cell(key),
            item.cell(key, 2, "accuracy"),
            item.basis(key),
        ]
        for dataset in item.datasets
        for place, key in enumerate(item.keys(dataset, "neurons"))
    ]
    return ["Dataset", "Model", "Architecture", "Neurons", "Accuracy|%"], rows


def table02(item: Item) -> Grid:
    rows = []
    for dataset, trials in item.results.each("differences"):
        settings = trials[["lambda1", "lambda2", "step", "threshold"]].iloc[0].map(number)
        if trials.constraint.iloc[0] == "add":
            settings["step"] = "-"
        for place, key in enumerate(item.keys(dataset, "differences")):
            found, seeds = item.estimate(key, "found").value, item.estimate(key).seeds
            printed = [float(value) for value in papers_values(key)]
            count = "".join(f"({number(x)} of {searches.PAPERS_SEEDS:,})" for x in printed)
            rate = "".join(f"({100 * x / searches.PAPERS_SEEDS:.1f})" for x in printed)
            rows.append(
                [
                    Cell(key.model),
                    *(_BLANK if place else Cell(value) for value in settings),
                    Cell(f"{found:,.0f} of {seeds:,}", count, key=key),
                    Cell(number(100 * found / seeds, 1), rate, key=key),
                    item.ceiling(key, "rule="),
                    item.basis(key),
                ]
            )
    return ["Model", "λ₁", "λ₂", "s", "t", "Differences", "Rate|%", "Ceiling|%"], rows


def table05(item: Item) -> Grid:
    columns = {
        "diversity": ("diversity", 1, 1),
        "coverage": ("coverage", 100, 1),
        "differences": ("found", 1, 0),
    }

    def cells(dataset: str, run: int, lambda2: int, trial: dict[str, float]) -> Iterator[Cell]:
        for measure, (column, factor, digits) in columns.items():
            key = Key("table05", dataset, "", measure, f"lambda2={lambda2}")
            printed = "".join(f"({number(x)})" for x in papers_values(key)[run : run + 1])
            yield Cell(number(factor * trial[column], digits), printed, key=key)

    rows = [
        [
            Cell(str(run + 1)),
            Cell(f"{own.seeds.min():,}", f"({searches.PAPERS_SEEDS:,})"),
            *(
                cell
                for x in own.to_dict("records")
                for cell in cells(dataset, run, x["lambda2"], x)
            ),
            Cell(own.basis.iloc[0]),
        ]
        for dataset, trials in item.results.each("diversity")
        for run, own in trials[trials.repeat < 3].groupby("repeat")
    ]
    names = ("Diversity", "NC %", "Found")
    return ["Run", "Seeds", *(f"{name}|λ₂ = {x}" for x in (0, 1) for name in names)], rows


def table06(item: Item) -> Grid:
    rows = [
        [
            Cell(title(dataset)),
            *item.by_model(dataset, "code_coverage", 0),
            *item.by_model(dataset, "neuron_coverage", 1),
            item.basis(key),
        ]
        for dataset in item.datasets
        for key in item.keys(dataset, "code_coverage")[:1]
    ]
    kinds = ("Lines", "Neurons")
    return ["Dataset", *(f"{kind}|{name}, %" for kind in kinds for name in item.models())], rows


def table07(item: Item) -> Grid:
    rows = [
        [
            Cell(item.estimate(key, "classes").text.capitalize()),
            item.cell(key, 0, "neurons"),
            item.cell(key, 1, "active"),
            item.cell(key, 1),
            item.basis(key),
        ]
        for key in item.keys("mnist", "overlap")
        if " t=" not in key.setting
    ]
    return ["Classes", "Neurons", "Active|mean", "Overlap|mean"], rows


def table08(item: Item) -> Grid:
    rows = [
        [
            Cell(title(dataset)),
            *item.by_model(dataset, "time", 2),
            item.cell(key, 1),
            item.basis(key),
        ]
        for dataset in item.datasets
        for key in item.keys(dataset, "seeds")
        if not key.model
    ]
    return ["Dataset", *(f"{name}|seconds" for name in item.models()), "Seeds"], rows


def sweep(item: Item) -> Grid:
    def cell(key: Key, fewest: float) -> Cell:
        clocked, steps = key._replace(measure="time"), item.estimate(key).value
        mark = "*" * (marked_cells().get((item.name, key.dataset)) == key.setting)
        seconds = item.cell(clocked, 2).text
        lines = [] if item.estimate(clocked).text else [f"{seconds} s"]
        lines += [f"({number(value)} s{mark})" for value in papers_values(clocked)]
        return Cell(number(steps, 1), "\n".join(lines), steps == fewest, key)

    rows, settings = [], []
    for dataset in item.datasets:
        keys = item.keys(dataset, "steps")
        steps, settings = {item.estimate(key).value for key in keys}, [x.setting for x in keys]
        fewest = min(steps) if len(steps) > 1 else math.nan
        rows.append([Cell(title(dataset)), *(cell(x, fewest) for x in keys), item.basis(keys[0])])
    symbol = {"table09": "s", "table10": "λ₁", "table11": "λ₂"}[item.name]
    return ["Dataset", *(f"{symbol} = {each.partition('=')[2]}" for each in settings)], rows


def table12(item: Item) -> Grid:
    names = {"samples": "Samples fewer", "neurons": "Filters more", "epochs": "Epochs more"}
    twins = item.keys("mnist", "iterations")
    groups = {
        name: [x for x in twins if x.setting.startswith(kind)] for kind, name in names.items()
    }
    width, rows = max(map(len, groups.values())), []
    for name, keys in groups.items():
        lines = {
            name: [Cell(f"{int(key.setting.partition('=')[2]):,}", strong=True) for key in keys],
            "steps": [item.cell(key, 1) for key in keys],
            "ceiling, %": [item.ceiling(key, f"{key.setting} ") for key in keys],
        }
        for label, cells in lines.items() if keys else ():
            end = item.basis(keys[0]) if label == name else _BLANK
            rows.append(
                [Cell(label, strong=label == name), *cells, *[_BLANK] * (width - len(keys)), end]
            )
    return ["Twin", *[""] * width], rows


@dataclass(frozen=True)
class PaperLayout:
    """Its CSV is that of the `details`, which has the intervals."""

    name: str
    details: Tabular
    grid: Callable[[Item], Grid]
    heading: str
    note: str
    labels: int = 1
    only: str | None = None

    @property
    def trials(self) -> Sequence[str]:
        beside = {"table02": ["ceilings"]}.get(self.name, [])
        return [*self.details.trials, *beside]

    def __call__(self, results: Results) -> Table:
        header, rows = self.grid(Item(results, self.name))
        notes = [f"The paper's numbers are in parentheses. {self.note}".strip()]
        table = finish(
            results,
            self.heading,
            [*header, "Basis"],
            rows,
            [],
            labels=self.labels,
            notes=notes,
            only=self.only,
        )
        return dataclasses.replace(table, tidy=self.details(results).tidy)


_STEPS = "Bold marks our fewest steps, and a star the paper's fastest time."
_CEILING = (
    "The ceiling is the share of the seeds for which any of the 511 brightnesses is a difference."
)


def in_papers_layout(name: str, details: Tabular) -> PaperLayout | None:
    layouts: dict[str, tuple[Callable[[Item], Grid], str, str]] = {
        "table01": (
            table01,
            "The models",
            "Accuracy is top-5 for ImageNet, and 1 - MSE for Driving.",
        ),
        "table02": (table02, "Differences found, with each model as the target", _CEILING),
        "table05": (
            table05,
            "Diversity without and with the coverage term",
            "Diversity is the mean L1 distance from the seed, and NC is neuron coverage.",
        ),
        "table06": (
            table06,
            "Line coverage and neuron coverage of ten test inputs",
            "Ours are means over draws.",
        ),
        "table07": (table07, "Active neurons that two inputs share", ""),
        "table08": (
            table08,
            "Time and seeds to full neuron coverage",
            "'Over' marks runs whose budget of steps ended first.",
        ),
        **{
            table: (sweep, f"Steps and time to the first difference, by {symbol}", _STEPS)
            for table, symbol in zip(effort.SWEEPS, ("s", "λ₁", "λ₂"), strict=True)
        },
        "table12": (table12, "Steps to tell LeNet-1 from a similar twin", _CEILING),
    }
    if name not in layouts:
        return None
    grid, heading, note = layouts[name]
    only = "mnist" if name in ("table05", "table07", "table12") else None
    labels = 3 if name == "table01" else 1
    return PaperLayout(
        name, details, grid, f"Table {int(name[-2:])}. {heading}", note, labels, only
    )
