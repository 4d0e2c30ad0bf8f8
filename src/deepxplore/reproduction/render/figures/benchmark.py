"""What each search has found in distribution, against the passes that it has spent."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from deepxplore.reproduction.audit.measures.benchmark import arms_of
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.render.figures.style import WIDTH, empty
from deepxplore.reproduction.render.layout import words
from deepxplore.rows import Array

_COLOURS = ("#0072B2", "#D55E00", "#000000", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "osD^vP"
_COLUMNS = 3


def curve(attempts: pd.DataFrame) -> tuple[Array, Array]:
    """For each cap on a seed's passes: the mean passes, and the % of seeds with such a find."""
    caps, passes = np.arange(1, attempts.step_cap.iloc[0] + 2)[:, None], attempts.passes.to_numpy()
    is_kept = attempts.in_distribution.to_numpy() == 1
    return np.minimum(passes, caps).mean(axis=1), 100 * (is_kept & (passes <= caps)).mean(axis=1)


def in_distribution(results: Results) -> Figure:
    checked = dict(results.each("distribution_check"))
    judged = {
        dataset: trials for dataset, trials in results.each("benchmark") if dataset in checked
    }
    if not judged:
        return empty("No dataset of the benchmark has a check of distribution")
    panels = [
        (dataset, constraint, own)
        for dataset, trials in judged.items()
        for constraint, own in trials.groupby("constraint")
    ]
    lines = len(panels) // _COLUMNS + 1  # one cell is the legend's
    figure = Figure((WIDTH, 2.4 * lines))
    cells = figure.subplots(lines, _COLUMNS, squeeze=False).ravel()
    styles: dict[str, dict[str, Any]] = {
        arm: {"color": colour, "marker": marker, "linestyle": ("-", "--", ":")[n // 5 % 3]}
        for (n, arm), colour, marker in zip(
            enumerate(arms_of(pd.concat(judged.values()))),
            itertools.cycle(_COLOURS),
            itertools.cycle(_MARKERS),
        )
    }
    for axes, (dataset, constraint, own) in zip(cells, panels, strict=False):
        for arm, attempts in own.groupby("arm"):
            axes.plot(*curve(attempts), markevery=[-1], clip_on=False, **styles[arm])
        axes.set_title(f"{title(dataset)}, {constraint} (basis: {own.basis.iloc[0]})")
        axes.set(xlim=0, ylim=(0, 100))
        axes.grid(alpha=0.25)
    for axes in cells[len(panels) :]:
        axes.set_axis_off()
    handles = [Line2D([], [], label=words(arm), **style) for arm, style in styles.items()]
    cells[len(panels)].legend(handles=handles, loc="center", handlelength=3.5)
    figure.supxlabel("Passes spent, for each seed tried; the marker is at the full budget")
    figure.supylabel("Finds in distribution, for 100 seeds")
    return figure
