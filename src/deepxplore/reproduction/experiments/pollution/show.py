"""How well each ranking finds the polluted training digits."""

import numpy as np
from matplotlib.figure import Figure

from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.audit.wording import marked, words
from deepxplore.reproduction.experiments.pollution import judge
from deepxplore.reproduction.report.curves import legend
from deepxplore.reproduction.report.figure import LINES, WIDTH, Plot, empty, message, picture
from deepxplore.reproduction.report.table import Column, Table


def _figure(results: Results) -> Figure:
    trials = results.of("pollution", "mnist")
    if trials is None:
        return empty("MNIST: not run")
    figure = Figure((WIDTH, 3.6))
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(1, 1.1))[0]
    axes = left.subplots()
    for ranking in judge.RANKINGS:
        for place, run in enumerate(judge.runs_with(trials, ranking)):
            found = judge.ranked_hits(run, ranking).cumsum()
            name = "generated inputs" if ranking == "generated" else words(ranking)
            label = f"{'' if ranking == 'clean_model' else 'SSIM to '}{name}"
            axes.plot(
                100 * found / found[-1], 100 * found / np.arange(1, len(found) + 1),
                LINES[ranking][1], color=LINES[ranking][0], label=None if place else label,
            )  # fmt: skip
    axes.set(xlabel="Recall of polluted images (%)", ylabel="Precision (%)", ylim=(0, 102))
    axes.set_title(f"{marked('mnist', trials.basis.iloc[0])}; one curve for each run")
    legend(figure, "Ranked by")
    axes.grid(alpha=0.25)

    examples = results.of("pollution_examples", "mnist")
    if examples is None:
        message(right.subplots(), "no input was generated")
        return figure
    right.suptitle("Generated inputs, and their nearest images labelled 1", fontsize=8)
    cells = right.subplots(4, 4).reshape(8, 2)
    for cell in cells[len(examples) :].ravel():
        cell.set_axis_off()
    for (query, nearest), example in zip(cells, examples.itertuples(), strict=False):
        picture(query, example.query_png)
        picture(nearest, example.nearest_png)
        query.set_title("generated", fontsize=7, pad=2)
        nearest.set_title("polluted" if example.polluted else "a true 1", fontsize=7, pad=2)
    return figure


SHOWN = [
    Plot("pollution", "Finding polluted training data", _figure),
    Table(
        "pollution",
        "Pollution. Mislabelled training digits identified",
        judge.numbers,
        [
            Column("identified", "Identified|%", 1),
            Column("behind", "Behind|points", 1),
            Column("polluted", "Polluted"),
            Column("suspects", "Labelled 1"),
            Column("queries", "Queries|fewest"),
        ],
        "As many images are flagged as were polluted. The first line ranks them by the generated "
        "inputs, and the others are controls that need no search. Behind: the lead of the first "
        "line, paired by training. Queries are the generated inputs, in the training that has the "
        "fewest. Brackets: 95% interval over trainings.",
        Column("identified", "Trainings"),
        only="mnist",
    ),
]
