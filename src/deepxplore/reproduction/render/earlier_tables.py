"""The tables that show other measures in runs of the earlier protocol."""

from deepxplore.reproduction.audit.measures import coverage_gains, effort, gains, searches
from deepxplore.reproduction.render.evasion_tables import Evasions
from deepxplore.reproduction.render.layout import (
    DISTANCE,
    OVER_REPEATS,
    OVER_SEEDS,
    Column,
    Layout,
    Tabular,
    paper,
    sample,
    setting,
)

# fmt: off
TABLES: dict[str, Tabular] = {
    "table02": Layout(
        searches.table02, ["differences"],
        "Table 2. Verified differences, with each model as the target",
        [Column("Constraint", "constraint")],
        [Column("Found", "found"), sample("Seeds", "differences"),
         Column("Of 2,000", "differences"), paper("differences"),
         Column("Apart|of 2,000", "target_apart"), Column("Steps", "steps", 1),
         Column("L1", "distance", 1)],
        ["Found: the target left the seed's answer and the others kept it. Apart: at some step "
         "the others agreed on any answer, and the target did not. Steps and L1 are means over the "
         f"inputs found. {DISTANCE} {OVER_SEEDS}"],
    ),
    "table03": Evasions(
        "drebin", "Table 3. Android features that pass malware as benign", 12,
        "The first two malware seeds for which one model now says benign; the CSV lists up to "
        "12 features of each.",
    ),
    "table08": Layout(
        effort.table08, ["full_coverage"],
        "Table 8. Time and seeds to full coverage", [],
        [Column("Seconds", "time", 2), paper("time"), Column("Seeds", "seeds", 1), paper("seeds"),
         Column("Seeds|tried", "seeds_tried", 1), Column("Coverage|% reached", "coverage", 1),
         sample("Runs", "coverage")],
        ["Dense layers are left out for picture models. A timeout is a run whose budget of steps "
         f"ended first; means are over the runs that finished. {OVER_REPEATS}"],
    ),
    "table12": Layout(
        effort.table12, ["twins"],
        "Table 12. Steps to tell LeNet-1 from a similar twin",
        [setting("Twin")],
        [Column("Steps", "iterations", 1), paper("iterations"),
         Column("Timed out|%", "timed_out"), sample("Seeds", "timed_out")],
        ["The twin has that many samples fewer, filters (neurons) more in each layer, or epochs "
         f"more. Steps are the mean over the seeds that succeeded. {OVER_SEEDS}"],
        by_model=False, only="mnist",
    ),
    "coverage_gains": Layout(
        coverage_gains.figure09, ["input_coverage"],
        "Figure 9 in numbers: the coverage that DeepXplore's inputs gain",
        [setting("Over", "over")],
        [Column("Inputs", "inputs"), Column("Gain|points", "coverage_gain", 1),
         paper("coverage_gain"), Column("Gain|% of the rival's", "relative_gain", 1),
         Column("Runs", "runs")],
        ["Averaged over models and thresholds. 'All' pools the datasets that have the paper's "
         "basis, at 1% of their test sets. A dash: the rival found fewer inputs. "
         + OVER_REPEATS],
        by_model=False,
    ),
    "retraining": Layout(
        gains.figure10, ["retraining"],
        "Figure 10 in numbers: accuracy after retraining",
        [setting("Added", "added")],
        [Column("Before|%", "before", 2), Column("Gain|points", "gain", 2),
         Column("Largest|gain", "largest_accuracy_gain", 2), paper("largest_accuracy_gain"),
         Column("Differences|% before", "on_differences_before"),
         Column("Differences|% after", "on_differences"),
         Column("Votes|% right", "vote_keeps_label"), Column("Runs", "runs")],
        ["The control only trains longer. Differences: accuracy on fresh ones, whose seeds no "
         "addition came from. Votes: how often the majority's label is the seed's true one. "
         + OVER_REPEATS],
        only="mnist",
    ),
}
# fmt: on
