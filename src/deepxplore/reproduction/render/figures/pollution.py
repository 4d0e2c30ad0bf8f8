"""How well each ranking finds the polluted training digits."""

import numpy as np
from matplotlib.figure import Figure

from deepxplore.reproduction.audit.measures.gains import ranked_hits, rankings
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.render.figures.style import LINES, WIDTH, empty, message, picture
from deepxplore.reproduction.render.layout import words


def pollution(results: Results) -> Figure:
    trials = dict(results.each("pollution")).get("mnist")
    if trials is None:
        return empty("MNIST: not run")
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
                LINES[ranking][1], color=LINES[ranking][0], label=None if place else label,
            )  # fmt: skip
    axes.set(xlabel="Recall of polluted images (%)", ylabel="Precision (%)", ylim=(0, 102))
    axes.set_title(f"MNIST (basis: {trials.basis.iloc[0]}); one curve for each run")
    axes.legend(loc="lower left", title="Ranked by", alignment="left")
    axes.grid(alpha=0.25)

    examples = dict(results.each("pollution_examples")).get("mnist")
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
