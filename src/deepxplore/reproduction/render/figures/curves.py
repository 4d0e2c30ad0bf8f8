"""Figures 9 and 10 in the paper's layout, and their companions with our controls."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deepxplore.reproduction.audit.claims import papers_curve
from deepxplore.reproduction.audit.estimates import over_repeats
from deepxplore.reproduction.audit.measures.coverage_gains import equally_many
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.basis import PAPER
from deepxplore.reproduction.render.figures.style import GREY, LINES, WIDTH, empty, message
from deepxplore.reproduction.render.layout import words

_PAPERS_METHODS = {"deepxplore": "deepxplore", "fgsm": "adversarial", "random": "random"}
_LENETS = {"MNI_C1": "LeNet-1", "MNI_C2": "LeNet-4", "MNI_C3": "LeNet-5"}
_FAINT: Any = {"alpha": 0.3, "linewidth": 2.5, "solid_capstyle": "round"}


def _curves(
    axes: Axes, trials: pd.DataFrame, x: str, y: str, methods: Iterable[str] = LINES
) -> None:
    """For each method, the mean over repeats in per cent, with a band; see `_bands`."""
    for method in methods:
        colour, line = LINES[method]
        runs = 100 * trials[trials.method == method].groupby(["repeat", x])[y].mean().unstack()
        if len(runs):
            points = [over_repeats(runs[level]).within(0, 100) for level in runs]
            value, low, high = zip(*((x.value, x.low, x.high) for x in points), strict=True)
            if trials.repeat.nunique() < 3:
                low, high = runs.min(), runs.max()
            style: Any = {"color": colour, "clip_on": False, "zorder": 3 + (method == "deepxplore")}
            axes.plot(runs.columns, value, line, label=words(method), **style)
            axes.fill_between(runs.columns, low, high, color=colour, alpha=0.12, linewidth=0)
    axes.set_xticks(sorted(trials[x].unique()), [f"{n:g}" for n in sorted(trials[x].unique())])
    axes.grid(alpha=0.25)


def _papers_curves(results: Results, axes: Axes, figure: str, panel: str) -> None:
    for method, name in () if results.earlier else _PAPERS_METHODS.items():
        if len(points := papers_curve(figure, panel, name)):
            axes.plot(points.index, points, color=LINES[method][0], clip_on=False, **_FAINT)
            axes.plot([], [], color=GREY, label="the paper's curves", **_FAINT)


def _bands(runs: int) -> str:
    """An interval over two runs is so wide that it would hide the curves."""
    if runs < 3:
        return "bands span the two runs" if runs == 2 else "one run"
    return f"95% bands over {runs} runs"


def _legend(figure: Figure, note: str) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    columns = len(entries) if len(entries) <= 6 else 4
    figure.legend(
        list(entries.values()),
        list(entries),
        loc="outside lower center",
        ncols=max(columns, 1),
        title=note,
    )


def _coverage_panel(
    results: Results, axes: Axes, dataset: str, trials: pd.DataFrame | None, methods: Iterable[str]
) -> None:
    if trials is None:
        why = "no difference\nwas found" if dataset in results.ready else "not run"
        message(axes, f"{title(dataset)}:\n{why}")
        return
    _curves(axes, equally_many(trials), "threshold", "coverage", methods)
    ceilings = dict(results.each("coverage_ceilings")).get(dataset)
    if ceilings is not None and trials.share.iloc[0] == _fewest(results, dataset).share.iloc[0]:
        highest = 100 * ceilings.groupby("threshold").coverage.mean()
        style: Any = {"color": "black", "linewidth": 0.7, "clip_on": False}
        axes.plot(highest.index, highest, ":", label="ceiling of the first run", **style)
    basis, runs = trials.basis.iloc[0], trials.repeat.nunique()
    name = title(dataset) + ("" if basis == PAPER else f" ({basis})")
    counts = (("input", trials.wanted.min()), ("run", runs))
    sample = ", ".join(f"{count:,} {thing}{'s' * int(count > 1)}" for thing, count in counts)
    axes.set_title(f"{name}\n{sample}", fontsize=7)
    axes.set(xlabel="Threshold t", ylim=(0, 102))


def _fewest(results: Results, dataset: str) -> pd.DataFrame:
    trials = dict(results.each("input_coverage"))[dataset]
    return trials[trials.share == trials.share.min()]


_COVERAGE_NOTE = (
    "Means over the models. Bands are 95% intervals over three or more runs, or span two."
)


def figure09(results: Results) -> Figure:
    if not results.datasets:
        return empty("This run has no dataset.")
    studied, lines = dict(results.each("input_coverage")), math.ceil(len(results.datasets) / 5)
    figure = Figure((WIDTH, 1.75 * lines + 0.55))
    for place, dataset in enumerate(results.datasets):
        axes = figure.add_subplot(lines, min(len(results.datasets), 5), place + 1)
        trials = _fewest(results, dataset) if dataset in studied else None
        _coverage_panel(results, axes, dataset, trials, _PAPERS_METHODS)
        if trials is not None:
            _papers_curves(results, axes, "figure09", dataset)
        axes.tick_params(labelsize=7)
    figure.supylabel("Neuron coverage (%)", y=0.58)
    _legend(figure, _COVERAGE_NOTE)
    return figure


def figure09_controls(results: Results) -> Figure:
    studied = dict(results.each("input_coverage"))
    panels: list[tuple[str, pd.DataFrame | None]] = []
    for dataset in results.datasets:
        parts = studied[dataset].groupby("share") if dataset in studied else [(0, None)]
        panels += [(dataset, trials) for _, trials in parts]
    if not panels:
        return empty("This run has no dataset.")
    lines = math.ceil(len(panels) / 3)
    figure = Figure((WIDTH, 2.1 * lines + 0.7))
    for place, (dataset, trials) in enumerate(panels, 1):
        axes = figure.add_subplot(lines, min(len(panels), 3), place)
        _coverage_panel(results, axes, dataset, trials, LINES)
    figure.supylabel("Neuron coverage (%)")
    _legend(figure, _COVERAGE_NOTE)
    return figure


def _retraining_note(trials: pd.DataFrame) -> str:
    basis = "" if trials.basis.iloc[0] == PAPER else f" ({trials.basis.iloc[0]})"
    sample = f"{trials.added.min()} inputs added to {trials.training_digits.min():,}{basis}"
    return f"{sample}; {_bands(trials.repeat.nunique())}"


def figure10(results: Results) -> Figure:
    trials = dict(results.each("retraining")).get("mnist")
    if trials is None:
        return empty("MNIST: not run")
    figure = Figure((WIDTH, 2.5))
    panels = figure.subplots(1, 3, sharey=True)
    for axes, (model, own) in zip(panels, trials.groupby("model"), strict=True):
        _curves(axes, own, "epoch", "accuracy", _PAPERS_METHODS)
        _papers_curves(results, axes, "figure10", model)
        axes.set(title=_LENETS[model], xlabel="Epochs of retraining")
    panels[0].set(
        ylabel="Accuracy (%)", ylim=(min(90, math.floor(100 * trials.accuracy.min())), 100)
    )
    _legend(figure, _retraining_note(trials))
    return figure


def figure10_controls(results: Results) -> Figure:
    trials = dict(results.each("retraining")).get("mnist")
    if trials is None:
        return empty("MNIST: not run")
    figure = Figure((WIDTH, 4.6))
    grid = figure.subplots(2, 3, sharex=True)
    for (top, bottom), (model, own) in zip(grid.T, trials.groupby("model"), strict=True):
        _curves(top, own, "epoch", "accuracy")
        _curves(bottom, own, "epoch", "on_differences")
        top.set_title(_LENETS[model])
        bottom.set(xlabel="Epochs of retraining", ylim=(0, 102))
    grid[0, 0].set_ylabel("Accuracy (%) on\ntest digits")
    grid[1, 0].set_ylabel("Accuracy (%) on\nfresh differences")
    _legend(figure, _retraining_note(trials))
    return figure
