"""The table of searches, which the benchmark widens, and the benchmark's own tables."""

import dataclasses

from deepxplore.reproduction.audit.measures import benchmark, searches
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.render.formats import Table
from deepxplore.reproduction.render.layout import (
    DISTANCE,
    OVER_SEEDS,
    Column,
    Layout,
    Tabular,
    sample,
    setting,
)

SEARCH = (setting("Constraint", "constraint"), setting("Search", "search"))

# fmt: off
_STANDARD = Layout(
    searches.searches, ["comparison", "referee"],
    "The three searches on equal budgets", SEARCH,
    [Column("Valid|%", "found", 1), Column("Passes|a seed", "passes", 1),
     Column("Budget", "budget"), Column("L1|median", "distance", 1),
     Column("Coverage|%", "coverage", 1), Column("Label kept|%", "keeps_label"),
     sample("Seeds", "found")],
    ["Valid: the models disagree on the stored input. The budget is in passes through all "
     "models, and 'strong' pays for shrinking out of it. Label kept: a classifier that took no "
     f"part in the search still gives the seed's label. {DISTANCE} {OVER_SEEDS}"],
    by_model=False,
)
_WIDENED = dataclasses.replace(
    _STANDARD, item=benchmark.searches, heading="The searches on equal budgets",
    columns=[
        _STANDARD.columns[0], Column("Lead|on 'paper'", "lead", 1), *_STANDARD.columns[1:-1],
        Column("In distribution|%", "in_distribution"), Column("Faults|distinct", "faults"),
        Column("Evenness", "evenness", 2), _STANDARD.columns[-1],
    ],
    notes=[
        *_STANDARD.notes,
        "The lead is in points, and is paired by seed. In distribution: of the valid finds, those "
        "that an autoencoder rebuilds as well as it does real inputs. A fault is the seed's class, "
        "a model that leaves it, and that model's answer. Evenness is 1 where the wrong answers "
        "fall on all classes alike, and 0 where they fall on one. A search that is named after a "
        "criterion is the paper's, guided by it. None of this bears on the paper's claims.",
    ],
)


class Searches:
    trials = (*_STANDARD.trials, "benchmark")

    def __call__(self, results: Results) -> Table:
        return (_WIDENED if results.benchmarked else _STANDARD)(results)


TABLES: dict[str, Tabular] = {
    "searches": Searches(),
    "distribution_check": Layout(
        benchmark.distribution_check, ["distribution_check"],
        "What the check of distribution accepts", [setting("Inputs", "inputs")],
        [Column("Accepted|%", "accepted", 1), Column("Intended|%", "intended"),
         sample("n", "accepted")],
        ["The real inputs are those of the test set that did not set the autoencoder's "
         "threshold. Noise is uniform over each value's range. Shuffled: each feature is taken "
         "from another real input. Brackets: 95% interval over inputs."],
        by_model=False,
    ),
    "coverage_faults": Layout(
        benchmark.coverage_faults, ["coverage_faults"],
        "Does coverage predict faults?",
        [setting("Inputs", "pool"), setting("Criterion", "criterion")],
        [Column("Rank|correlation", "correlation", 2), Column("Coverage|mean, %", "coverage", 1),
         Column("Faults|mean", "faults", 1), Column("Size", "size"),
         sample("Suites", "correlation")],
        ["Suites of one size are drawn at random from the valid finds of all searches, or from "
         "real test inputs. Spearman's correlation sets each suite's coverage against its distinct "
         "faults. Constant: one of the two is the same in every suite. The number after 'neurons' "
         "is neuron coverage's threshold. Brackets: 95% interval over suites."],
        by_model=False,
    ),
}
# fmt: on
