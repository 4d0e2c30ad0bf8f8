"""Every figure, in one colour-blind-safe style."""

import io
import json
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from deepxplore.io import png
from deepxplore.reproduction.audit.estimates import over_repeats
from deepxplore.reproduction.audit.measures.coverage_gains import equally_many
from deepxplore.reproduction.audit.measures.gains import ranked_hits, rankings
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.basis import GENERATED
from deepxplore.reproduction.datasets.prepared import PICTURE_CONSTRAINTS
from deepxplore.reproduction.datasets.registry import DATASETS
from deepxplore.reproduction.render.layout import withheld_note, words

WIDTH = 7.2  # inches: the text width of a two-column page
_STYLE: Any = {
    "font.size": 8, "axes.titlesize": 8, "axes.spines.top": False, "axes.spines.right": False,
    "legend.frameon": False, "lines.linewidth": 1.2, "lines.markersize": 3.5, "pdf.fonttype": 42,
    "text.parse_math": False, "figure.constrained_layout.use": True, "figure.labelsize": 8,
    "figure.titlesize": 9,
}  # fmt: skip
# Okabe and Ito's colours; markers and dashes tell the lines apart in grey too.
_LINES = {
    "deepxplore": ("#0072B2", "o-"), "generated": ("#0072B2", "-"),
    "no_coverage": ("#56B4E9", "v:"), "fgsm": ("#D55E00", "s--"), "pgd": ("#E69F00", "D:"),
    "random": ("#009E73", "^-."), "plain": ("#009E73", "-."),
    "control": ("#555555", "x:"), "clean_model": ("#555555", ":"),
    "brightness": ("#CC79A7", "x--"), "noisy": ("#CC79A7", "--"),
}  # fmt: skip


def _message(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", va="center", color="#555555", transform=axes.transAxes)
    axes.set_axis_off()


def _empty(text: str) -> Figure:
    figure = Figure((WIDTH, 1))
    _message(figure.subplots(), text)
    return figure


def _picture(axes: Axes, encoded: str) -> None:
    axes.imshow(png.decode(encoded), cmap="gray", vmin=0, vmax=255, interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)


def _curves(axes: Axes, trials: pd.DataFrame, x: str, y: str) -> None:
    """For each method, the mean over repeats in per cent, with a band; see `_bands`."""
    for method, (colour, line) in _LINES.items():
        runs = 100 * trials[trials.method == method].groupby(["repeat", x])[y].mean().unstack()
        if len(runs):
            points = [over_repeats(runs[level]).within(0, 100) for level in runs]
            value, low, high = zip(
                *((each.value, each.low, each.high) for each in points), strict=True
            )
            if trials.repeat.nunique() < 3:
                low, high = runs.min(), runs.max()
            style: Any = {"color": colour, "clip_on": False, "zorder": 3 + (method == "deepxplore")}
            axes.plot(runs.columns, value, line, label=words(method), **style)
            axes.fill_between(runs.columns, low, high, color=colour, alpha=0.12, linewidth=0)
    axes.set_xticks(sorted(trials[x].unique()), [f"{n:g}" for n in sorted(trials[x].unique())])
    axes.grid(alpha=0.25)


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
    figure.legend(
        list(entries.values()), list(entries), loc="outside lower center", ncols=6, title=note
    )


def _pair(panel: SubFigure, example: Any) -> None:
    models = json.loads(example.models)
    sides = (
        ("seed", example.seed_png, example.before),
        ("generated", example.input_png, example.after),
    )
    for axes, (name, picture, answers) in zip(panel.subplots(1, 2), sides, strict=True):
        _picture(axes, picture)
        axes.set_anchor("N")
        axes.set_title(name if name == "seed" else example.constraint, fontsize=7, pad=2)
        for place, (model, answer) in enumerate(zip(models, json.loads(answers), strict=True)):
            odd = name != "seed" and place == example.target
            axes.annotate(
                f"{model[-2:]}: {answer if len(answer) < 18 else answer[:16] + '…'}",
                (0, 0), (0, -8 - 8 * place), "axes fraction", "offset points", fontsize=6.5,
                color="#B34700" if odd else "black", weight="bold" if odd else "normal",
            )  # fmt: skip


def figure08(results: Results) -> Figure:
    examples = {
        dataset: trials
        for dataset, trials in results.each("differences_examples")
        if trials.seed_png.notna().any()
    }
    of_pictures = [
        name for name, x in DATASETS.items() if x.facts.constraints == PICTURE_CONSTRAINTS
    ]
    known = {*of_pictures, *examples} - set(results.withheld)
    pictured = [name for name in results.datasets if name in known]
    if not pictured:
        return _empty(withheld_note(results) or "This run has no picture dataset.")
    heights = [1.85 if name in examples else 0.6 for name in pictured]
    figure = Figure((WIDTH, sum(heights) + 0.2))
    if note := withheld_note(results):
        figure.set_figheight(figure.get_figheight() + 0.2)
        figure.supxlabel(note, color="#555555")
    bands = figure.subfigures(len(pictured), squeeze=False, height_ratios=heights)[:, 0]
    for dataset, band in zip(pictured, bands, strict=True):
        ready = dataset in results.ready
        basis = f"basis: {results.basis(dataset)}" if ready else "not run"
        band.suptitle(f"{title(dataset)} ({basis})", x=0.01, ha="left", weight="bold")
        if dataset not in examples:
            _message(band.subplots(), "no difference was found" if ready else "no data")
            continue
        for place, panel in enumerate(band.subfigures(1, 3)):
            own = examples[dataset][examples[dataset].constraint == PICTURE_CONSTRAINTS[place]]
            if len(own):  # another target in each column, where there is one
                _pair(panel, own.iloc[place % len(own)])
            else:
                _message(
                    panel.subplots(), f"{PICTURE_CONSTRAINTS[place]}:\nno difference was found"
                )
    return figure


def figure09(results: Results) -> Figure:
    studied = dict(results.each("input_coverage"))
    panels: list[tuple[str, pd.DataFrame | None]] = []
    for dataset in results.datasets:
        parts = studied[dataset].groupby("share") if dataset in studied else [(0, None)]
        panels += [(dataset, trials) for _, trials in parts]
    if not panels:
        return _empty("This run has no dataset.")
    lines = math.ceil(len(panels) / 3)
    figure = Figure((WIDTH, 2.1 * lines + 0.6))
    for place, (dataset, trials) in enumerate(panels, 1):
        axes = figure.add_subplot(lines, min(len(panels), 3), place)
        if trials is None:
            why = "no difference was found" if dataset in results.ready else "not run"
            _message(axes, f"{title(dataset)}:\n{why}")
            continue
        _curves(axes, equally_many(trials), "threshold", "coverage")
        sample = f"{trials.wanted.min():,} inputs, {_bands(trials.repeat.nunique())}"
        axes.set_title(f"{title(dataset)} (basis: {trials.basis.iloc[0]})\n{sample}", fontsize=7)
        axes.set(xlabel="Threshold t", ylabel="Neuron coverage (%)", ylim=(0, 102))
    _legend(figure, "Means over the models")
    return figure


def figure10(results: Results) -> Figure:
    trials = dict(results.each("retraining")).get("mnist")
    if trials is None:
        return _empty("MNIST: not run")
    figure = Figure((WIDTH, 4.6))
    grid = figure.subplots(2, 3, sharex=True)
    for (top, bottom), (model, own) in zip(grid.T, trials.groupby("model"), strict=True):
        _curves(top, own, "epoch", "accuracy")
        _curves(bottom, own, "epoch", "on_differences")
        top.set_title(f"{model} (basis: {own.basis.iloc[0]})")
        bottom.set(xlabel="Epochs of retraining", ylim=(0, 102))
    grid[0, 0].set_ylabel("Accuracy (%) on\ntest digits")
    grid[1, 0].set_ylabel("Accuracy (%) on\nfresh differences")
    sample = f"{trials.added.min()} inputs added to {trials.training_digits.min():,}"
    _legend(figure, f"{sample}; {_bands(trials.repeat.nunique())}")
    return figure


def pollution(results: Results) -> Figure:
    trials = dict(results.each("pollution")).get("mnist")
    if trials is None:
        return _empty("MNIST: not run")
    figure = Figure((WIDTH, 3.2))
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(1, 1.1))[0]
    axes = left.subplots()
    for ranking in rankings(trials):
        runs = [own for _, own in trials.groupby("repeat") if own[ranking].notna().all()]
        for place, own in enumerate(runs):
            found = ranked_hits(own, ranking).cumsum()
            name = "generated inputs" if ranking == "generated" else words(ranking)
            label = f"{'' if ranking == 'clean_model' else 'SSIM to '}{name}"
            axes.plot(
                100 * found / found[-1], 100 * found / np.arange(1, len(found) + 1),
                _LINES[ranking][1], color=_LINES[ranking][0], label=None if place else label,
            )  # fmt: skip
    axes.set(xlabel="Recall of polluted images (%)", ylabel="Precision (%)", ylim=(0, 102))
    axes.set_title(f"MNIST (basis: {trials.basis.iloc[0]}); one curve for each run")
    axes.legend(loc="lower left", title="Ranked by", alignment="left")
    axes.grid(alpha=0.25)

    examples = dict(results.each("pollution_examples")).get("mnist")
    if examples is None:
        _message(right.subplots(), "no input was generated")
        return figure
    right.suptitle("Generated inputs, and their nearest images labelled 1", fontsize=8)
    cells = right.subplots(4, 4).reshape(8, 2)
    for cell in cells[len(examples) :].ravel():
        cell.set_axis_off()
    for (query, nearest), example in zip(cells, examples.itertuples(), strict=False):
        _picture(query, example.query_png)
        _picture(nearest, example.nearest_png)
        query.set_title("generated", fontsize=7, pad=2)
        nearest.set_title("polluted" if example.polluted else "a true 1", fontsize=7, pad=2)
    return figure


class Drawing(NamedTuple):
    draw: Callable[[Results], Figure]
    trials: list[str]


FIGURES = {
    "figure08": Drawing(figure08, ["differences_examples"]),
    "figure09": Drawing(figure09, ["input_coverage"]),
    "figure10": Drawing(figure10, ["retraining"]),
    "pollution": Drawing(pollution, ["pollution", "pollution_examples"]),
}


def figure_files(results: Results, name: str) -> dict[str, bytes]:
    """The content of the figure's files, by suffix."""
    contents = {}
    with mpl.rc_context(_STYLE):
        figure = FIGURES[name].draw(results)
        marks = ["EARLIER PROTOCOL: not the paper's experiment"] if results.earlier else []
        if any(results.basis(dataset) == GENERATED for dataset in results.ready):
            marks.append("GENERATED DATA: these results mean nothing")
        if marks:
            figure.suptitle("\n".join(marks), color="#B34700")
        for suffix, metadata in ((".png", {}), (".pdf", {"CreationDate": None})):
            content = io.BytesIO()
            figure.savefig(content, format=suffix[1:], dpi=200, metadata=metadata)
            contents[suffix] = content.getvalue()
    return contents
