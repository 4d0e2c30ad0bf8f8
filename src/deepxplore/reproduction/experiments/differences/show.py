"""Tables 2 to 4."""

from deepxplore.io.sheets import Cell
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.audit.wording import written
from deepxplore.reproduction.experiments.differences import judge
from deepxplore.reproduction.experiments.differences.evasions import Evasions
from deepxplore.reproduction.report.table import DISTANCE, Column, Grid, Lookup, Table


def _papers_grid(found: Lookup) -> Grid:
    rows = []
    for dataset, trials in found.results.each("differences"):
        settings = trials[["lambda1", "lambda2", "step", "threshold"]].iloc[0].map(written)
        if trials.constraint.iloc[0] == "add":
            settings["step"] = "-"
        for key in found.keys(dataset=dataset, measure="differences"):
            names = map(Cell, (title(dataset), key.model, *settings))
            seeds, counts = found.ours(key, "differences").seeds, ("found", "differences")
            rows.append(
                [
                    *names,
                    Cell(f"{seeds:,}"),
                    *(found.cell(key, x) for x in counts),
                    found.basis(key),
                ]
            )
    header = ["Dataset", "Model", "λ₁", "λ₂", "s", "t", "Seeds", "Found", "Differences|of 2,000"]
    return Grid(header, rows, "Fewer than 30 seeds are not scaled up to the paper's 2,000.", 2)


def _why_empty(results: Results) -> dict[str, str]:
    why = "there is no seed to search from: the models disagree on every input already"
    return {dataset: why for dataset, trials in results.ran("differences") if trials.empty}


_OWN_ERRORS = (
    "Own errors: the target leaves the seed's label, and the find is not nearly flat. The paper "
    "counts every find as an error, and the bar of 50% is ours."
)
_IN_DISTRIBUTION = "In distribution: an autoencoder rebuilds it as well as it does real inputs."
COLUMNS = [
    Column("found", "Found"),
    Column("differences", "Of 2,000"),
    Column("flat", "Flat|%"),
    Column("nearly_flat", "Nearly flat|or flat, %"),
    Column("own_errors", "Own errors|%", note=_OWN_ERRORS),
    Column("in_distribution", "In distribution|%", note=_IN_DISTRIBUTION),
    Column("steps", "Steps", 1),
    Column("distance", "L1", 1),
]
NOTE = (
    "A flat picture is one colour, and a nearly flat one spans at most 25 grey levels. Steps and "
    f"L1 are means over the inputs found. Fewer than 30 seeds are not scaled up. {DISTANCE} "
    "Brackets: 95% interval over seeds."
)
SEEDS = Column("differences", "Seeds")
_FIRST_TWO = "The first two malware seeds for which one model now says benign."
SHOWN = [
    Table(
        "table02",
        "Table 2. Differences found, with each model as the target",
        judge.numbers,
        [Column("constraint", "Constraint"), *COLUMNS],
        NOTE,
        SEEDS,
        _papers_grid,
        why_empty=_why_empty,
    ),
    Evasions(
        "table03",
        "Table 3. Android features that pass malware as benign",
        judge.numbers,
        (),
        f"{_FIRST_TWO} Three of the added features are listed, as in the paper; each moved from 0 "
        "to 1, so none moved most.",
        only="drebin",
    ),
    Evasions(
        "table04",
        "Table 4. The PDF features that moved most to pass malware as benign",
        judge.numbers,
        (),
        f"{_FIRST_TWO} Features are ranked in standard deviations and shown in raw units. These "
        "are feature vectors: no file was built.",
        only="pdf",
    ),
]
