"""Tables 9 to 11 in detail: lines for each dataset, a column for each value."""

import math
from dataclasses import dataclass

from deepxplore.reproduction.audit.claims import marked_cells
from deepxplore.reproduction.audit.measures.registry import Item
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.render.formats import Cell, Table
from deepxplore.reproduction.render.layout import (
    OVER_REPEATS,
    estimate_cell,
    finish,
    number,
    papers_text,
    shown_measures,
    tidy,
)

_NOTE = (
    "A run tries seeds until its first difference, and every setting gets the same runs. A run "
    "that timed out counts with its whole budget. The fewest steps and the cell that the paper "
    "marks are bold. Seconds come from a few of the runs, made one seed at a time with no other "
    "job running. A Drebin step does not depend on s."
)
_EARLIER_NOTE = (
    "One seed at a time, with no other job running. Means are over the runs that finished. The "
    "fewest steps and the cell that the paper marks are bold."
)


@dataclass(frozen=True)
class Sweep:
    item: Item
    heading: str

    trials = ("sweeps", "sweep_steps")

    def __call__(self, results: Results) -> Table:
        return _lay_out(self.item, self.heading, results)


def _lay_out(item: Item, heading: str, results: Results) -> Table:
    measures = shown_measures(results, item)
    cells = [key for key in measures if key.measure == "time"]
    values, rows = list(dict.fromkeys(key.setting for key in cells)), []
    for dataset in dict.fromkeys(key.dataset for key in cells):
        own = [key for key in cells if key.dataset == dataset]
        steps, seconds, timed_runs = (
            [measures[key._replace(measure=name)].estimate for key in own]
            for name in ("steps", "time", "runs")
        )
        fewest = min((each.value for each in steps if not each.text), default=math.nan)
        is_tie = all(each.value == fewest for each in steps)
        marked = marked_cells().get((item.__name__, dataset))
        rows += [
            [
                Cell(title(dataset)),
                Cell("steps"),
                *(
                    estimate_cell(each, 1)._replace(
                        strong=each.value == fewest and not is_tie,
                        key=key._replace(measure="steps"),
                    )
                    for key, each in zip(own, steps, strict=True)
                ),
                Cell(number(max(each.repeats for each in steps))),
                Cell(measures[own[0]].basis),
            ],
            [
                Cell(""),
                Cell("seconds"),
                *(
                    estimate_cell(x, 3)._replace(key=key)
                    for key, x in zip(own, seconds, strict=True)
                ),
                Cell(number(timed_runs[0].value)),
                Cell(""),
            ],
        ]
        if marked:
            papers = [Cell(papers_text(key), strong=key.setting == marked) for key in own]
            rows.append([Cell(""), Cell("paper's seconds"), *papers, Cell(""), Cell("")])
    names = [value.replace("lambda1", "λ₁").replace("lambda2", "λ₂") for value in values]
    header = ["Dataset", "Measure", *names, "Runs", "Basis"]
    notes = [f"{_EARLIER_NOTE if results.earlier else _NOTE} {OVER_REPEATS}"]
    return finish(results, heading, header, rows, tidy(measures.values()), labels=2, notes=notes)
