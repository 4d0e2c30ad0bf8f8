"""For each claim, our values and intervals under each reading of the paper, beside its own."""

import math
import statistics
import textwrap
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deepxplore.reproduction.audit.claims import claims
from deepxplore.reproduction.audit.conclusions import Conclusion, conclusions
from deepxplore.reproduction.audit.findings import Finding, findings
from deepxplore.reproduction.audit.readings import other_findings
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.render.figures.style import GREY, ODD, WIDTH

_MARKS = (("#0072B2", "o"), ("#009E73", "s"), ("#CC79A7", "D"))
_LENETS = {"LeNet-1": "mni_c1", "LeNet-4": "mni_c2", "LeNet-5": "mni_c3"}
_ROW, _FRAME = 0.135, 0.85  # inches


class Series(NamedTuple):
    cell: str  # its id in the ledger
    # For a direction, the paper's value is one printed number less another. Runs are averaged.
    printed: tuple[str, str] | None = None


class Panel(NamedTuple):
    claim: str
    unit: str
    series: dict[str, Series]


def _by_lenet(pattern: str) -> dict[str, Series]:
    return {name: Series(pattern.format(slot)) for name, slot in _LENETS.items()}


def _both(pattern: str) -> dict[str, Series]:
    return {name: Series(pattern.format(name.lower())) for name in ("MNIST", "PDF")}


def _table05(direction: str, measure: str, more: int) -> dict[str, Series]:
    first, second = (f"table05.mnist.{measure}.lambda2_{x}" for x in (more, 1 - more))
    return {"": Series(f"table05.mnist.direction_{direction}", (first, second))}


def _twins(varied: str, near: int, far: int) -> Series:
    first, second = (f"table12.mni_c1.iterations.{varied}_{x}" for x in (near, far))
    return Series(f"table12.mnist.direction_{varied}", (first, second))


_OVERLAP = "table07.mni_c3.overlap.class_"
_PANELS = (
    Panel("models", "accuracy (%)", _by_lenet("table01.{}.accuracy")),
    Panel("thousands", "differences of 2,000", _by_lenet("table02.{}.differences")),
    Panel(
        "thousands",
        "differences of 2,000",
        {f"PDF_C{n}": Series(f"table02.pdf_c{n}.differences") for n in (1, 2, 3)},
    ),
    Panel("one-a-second", "seconds a difference", {"": Series("abstract.all.time_per_difference")}),
    Panel("line-coverage", "neurons covered (%)", _by_lenet("table06.{}.neuron_coverage")),
    Panel(
        "whole-test-set",
        "neurons covered (%)",
        {
            "LeNet-1": Series("table06.mni_c1.whole_test_set"),
            "LeNet-5": Series("table06.mni_c3.whole_test_set"),
            "PDF": Series("table06.pdf.whole_test_set"),
        },
    ),
    Panel("diversity", "gain in L1 distance", _table05("diversity", "diversity", 1)),
    Panel("coverage-term", "gain in coverage (points)", _table05("coverage", "coverage", 1)),
    Panel("coverage-term", "fewer differences, of 2,000", _table05("fewer", "differences", 0)),
    Panel(
        "classes",
        "more neurons shared",
        {
            "": Series(
                "table07.mnist.direction_same_class", (f"{_OVERLAP}same", f"{_OVERLAP}different")
            )
        },
    ),
    Panel(
        "more-coverage",
        "lead on random inputs (points)",
        _both("figure09.{}.coverage_gain.over_random")
        | {"Drebin": Series("figure09.drebin.coverage_gain.over_random")},
    ),
    Panel("few-seeds", "seeds", _both("table08.{}.seeds")),
    Panel("settings", "steps that λ₂ = 0.5 saves", _both("table11.{}.direction_marked_fastest")),
    Panel(
        "similar-models",
        "steps that the least similar saves",
        {
            "filters": _twins("neurons", 1, 4),
            "epochs": _twins("epochs", 5, 40),
            "samples": Series("table12.mnist.direction_samples"),
        },
    ),
    Panel(
        "retraining",
        "lead (points)",
        {f"over {x}": Series(f"figure10.mnist.lead.over_{x}") for x in ("random", "adversarial")},
    ),
    Panel("pollution", "polluted labels traced (%)", {"": Series("pollution.mni_c3.identified")}),
)


def _printed(name: str) -> float:
    own = [x.paper for x in claims() if name in (x.id, x.id.partition("_run_")[0])]
    return math.nan if isinstance(own[0], str) else statistics.mean(map(float, own))


def _papers_value(series: Series) -> float:
    if series.printed:
        return _printed(series.printed[0]) - _printed(series.printed[1])
    return _printed(series.cell)


def _lines(results: Results, panel: Panel) -> dict[str, dict[str, Finding]]:
    """The panel's findings, under the first reading and each other that has some."""
    cells = {series.cell for series in panel.series.values()}
    every = {"": findings(results), **other_findings(results)}
    own = {
        name: {x.claim.id: x for x in found if x.claim.id in cells} for name, found in every.items()
    }
    return {name: found for name, found in own.items() if found}


def _draw(results: Results, axes: Axes, panel: Panel, conclusion: Conclusion) -> None:
    lines = _lines(results, panel)
    for place, (label, series) in enumerate(panel.series.items()):
        (colour, marker), shift = _MARKS[place], 0.25 * (place - (len(panel.series) - 1) / 2)
        axes.axvline(_papers_value(series), color=colour, alpha=0.35, linewidth=2.5)
        if ".direction_" in series.cell:
            axes.axvline(0, color=GREY, linewidth=0.6)
        for row, found in enumerate(lines.values()):
            if series.cell in found:
                ours, y = found[series.cell].ours, row + shift
                is_open = ours.high == math.inf
                axes.plot([ours.low, ours.high], [y, y], color=colour, linewidth=0.8)
                axes.plot(ours.value, y, ">" if is_open else marker, color=colour, markersize=2.8)
        axes.plot([], [], marker, color=colour, markersize=2.8, label=label)
    names = [results.readings[name].reading if name else "first reading" for name in lines]
    axes.set_yticks(range(len(lines)), [textwrap.shorten(x, 34, placeholder="…") for x in names])
    for name, text in zip(lines, axes.get_yticklabels(), strict=True):
        if name in conclusion.turned:
            text.set(color=ODD, weight="bold")
    axes.set_ylim(len(lines) - 0.4, -0.6)
    axes.tick_params(labelsize=6, length=2, pad=1.5)
    axes.set_xlabel(panel.unit, fontsize=6, labelpad=1)
    has_legend = len(panel.series) > 1
    verdict = conclusion.verdict.replace("cannot be judged here", "not judged")  # it has to fit
    heading = f"{conclusion.id}: {verdict}"
    axes.set_title(heading, fontsize=7, weight="bold", loc="left", pad=11 if has_legend else 3)
    if has_legend:
        spacing = {"handletextpad": 0, "columnspacing": 0.4, "borderaxespad": 0, "borderpad": 0}
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1.0), ncols=3, fontsize=6, **spacing)


def readings(results: Results) -> Figure:
    concluded = {each.id: each for each in conclusions(results)}
    half = len(_PANELS) // 2
    columns = (_PANELS[:half], _PANELS[half:])
    rows = [[len(_lines(results, panel)) + 0.2 for panel in column] for column in columns]
    figure = Figure((WIDTH, max(_ROW * sum(own) + _FRAME * half for own in rows)))
    halves = figure.subfigures(1, 2, squeeze=False)[0]
    for side, column, heights in zip(halves, columns, rows, strict=True):
        for axes, panel in zip(side.subplots(half, height_ratios=heights), column, strict=True):
            _draw(results, axes, panel, concluded[panel.claim])
    figure.supxlabel(
        "Marks are our values with their 95% intervals, and a triangle is a lower bound. Pale bars "
        "are the paper's values.\nA reading in bold orange turns the claim's verdict.",
        fontsize=7,
        color=GREY,
    )
    return figure
