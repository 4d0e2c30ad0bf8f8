"""Every figure, with its caption and the trials that it is drawn from."""

import io
from collections.abc import Callable
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure

from deepxplore.reproduction.audit.claims import claims, trials_behind
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.basis import GENERATED
from deepxplore.reproduction.render.figures import benchmark, curves, pairs, pollution, readings
from deepxplore.reproduction.render.figures.style import ODD, STYLE


class Drawing(NamedTuple):
    draw: Callable[[Results], Figure]
    caption: str
    trials: list[str]


_COVERAGE = ["input_coverage", "coverage_ceilings"]
_JUDGED = sorted({name for claim in claims() if (name := trials_behind(claim.key))})
FIGURES = {
    "readings": Drawing(readings.readings, "Each claim under each reading of the paper", _JUDGED),
    "figure08": Drawing(
        pairs.figure08,
        "Figure 8. Seeds, and the differences found from them",
        ["differences_examples", "differences"],
    ),
    "figure09": Drawing(
        curves.figure09, "Figure 9. Neuron coverage of equally many inputs", _COVERAGE
    ),
    "figure09_controls": Drawing(curves.figure09_controls, "Figure 9 with our controls", _COVERAGE),
    "figure10": Drawing(curves.figure10, "Figure 10. Accuracy while retraining", ["retraining"]),
    "figure10_controls": Drawing(
        curves.figure10_controls, "Figure 10 with our controls", ["retraining"]
    ),
    "pollution": Drawing(
        pollution.pollution, "Finding polluted training data", ["pollution", "pollution_examples"]
    ),
    "in_distribution": Drawing(
        benchmark.in_distribution,
        "Finds in distribution against passes spent",
        ["benchmark", "distribution_check"],
    ),
}


def figure_files(results: Results, name: str) -> dict[str, bytes]:
    """The content of the figure's files, by suffix."""
    contents = {}
    with mpl.rc_context(STYLE):
        figure = FIGURES[name].draw(results)
        marks = ["EARLIER PROTOCOL: not the paper's experiment"] if results.earlier else []
        if any(results.basis(dataset) == GENERATED for dataset in results.ready):
            marks.append("GENERATED DATA: these results mean nothing")
        if marks:
            figure.suptitle("\n".join(marks), color=ODD)
        for suffix, metadata in ((".png", {}), (".pdf", {"CreationDate": None})):
            content = io.BytesIO()
            figure.savefig(content, format=suffix[1:], dpi=200, metadata=metadata)
            contents[suffix] = content.getvalue()
    return contents
