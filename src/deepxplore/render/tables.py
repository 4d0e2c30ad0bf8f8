"""The layout of every table."""

import functools
import json
import math
from collections.abc import Callable

from deepxplore.audit.results import Results, title
from deepxplore.render.formats import Cell, Table, to_csv, to_latex, to_markdown
from deepxplore.render.layout import (
    Column,
    Layout,
    estimate_cell,
    finish,
    number,
    paper,
    papers_text,
    sample,
    setting,
    shown_measures,
    tidy,
)

_OVER_SEEDS = "Brackets: 95% interval over seeds."
_OVER_REPEATS = "Brackets: 95% interval over repeats."
_DISTANCE = (
    "L1 is the distance from the seed: for pictures with pixels in [0, 1], for PDF in standard "
    "deviations, for Drebin in features."
)
_SEARCH = (setting("Constraint", "constraint"), setting("Search", "search"))


def _sweep(item: str, heading: str, results: Results) -> Table:
    """The paper's layout: a line for each dataset, a column for each value."""
    measures = shown_measures(results, item)
    times = {key: each for key, each in measures.items() if key.measure == "time"}
    values, rows = list(dict.fromkeys(key.setting for key in times)), []
    for dataset in dict.fromkeys(key.dataset for key in times):
        own = {key: each.estimate for key, each in times.items() if key.dataset == dataset}
        fastest = min((each.value for each in own.values() if not each.note), default=math.nan)
        ours, papers, steps = [], [], []
        for key, estimate in own.items():
            ours.append(estimate_cell(estimate, 3)._replace(strong=estimate.value == fastest))
            papers.append(Cell(papers_text(key)))
            counted = measures[key._replace(measure="steps")].estimate
            steps.append(Cell(counted.text or number(counted.value, 1)))
        runs = measures[next(iter(own))._replace(measure="runs")]
        ends = [Cell(number(runs.estimate.value)), Cell(runs.basis)]
        rows.append([Cell(title(dataset)), Cell("seconds"), *ours, *ends])
        for name, cells in (("paper", papers), ("steps", steps)):
            if any(cell.text for cell in cells):
                rows.append([Cell(""), Cell(name), *cells, Cell(""), Cell("")])
    header = [value.replace("lambda1", "λ₁").replace("lambda2", "λ₂") for value in values]
    notes = [
        "One seed at a time, without tracing, with no other job running. Means are over the runs "
        "that finished; the fastest setting with no timeout is bold. A Drebin step adds one "
        f"feature, whatever s is. {_OVER_REPEATS}"
    ]
    header = ["Dataset", "Measure", *header, "Runs", "Basis"]
    return finish(results, heading, header, rows, tidy(measures.values()), labels=2, notes=notes)


def _evasions(dataset: str, heading: str, most: int, note: str, results: Results) -> Table:
    """Two malware inputs that a model now calls benign, from different seeds."""
    examples = dict(results.each("differences_examples")).get(dataset)
    chosen = [] if examples is None else examples.drop_duplicates("seed_index")[:2].itertuples()
    lines = [
        {
            "dataset": dataset,
            "input": place,
            "seed_index": example.seed_index,
            "model": json.loads(example.models)[example.target],
            "feature": feature,
            "before": before,
            "after": after,
            "features_changed": example.changed,
            "basis": example.basis,
        }
        for place, example in enumerate(chosen, 1)
        for feature, before, after in json.loads(example.changes)[:most]
    ]
    shown = ("model", "feature", "before", "after", "features_changed", "basis")
    rows = [[Cell(f"Input {x['input']}"), *(Cell(number(x[n], 0)) for n in shown)] for x in lines]
    header = ["Input", "Fooled", "Feature", "Before", "After", "Changed|in all", "Basis"]
    notes = [note] if lines or dataset not in results.ready else ["No such input was found."]
    return finish(results, heading, header, rows, lines, labels=3, notes=notes, only=dataset)


# fmt: off
LAYOUTS: dict[str, Callable[[Results], Table]] = {
    "table01": Layout(
        "table01", "Table 1. The models, their neurons and their accuracy",
        [Column("Architecture", "architecture")],
        [Column("Neurons", "neurons"), paper("neurons"), Column("Accuracy|%", "accuracy", 2),
         paper("accuracy"), Column("Trivial|%", "trivial", 2), sample("Inputs", "accuracy")],
        ["Accuracy is top-5 for ImageNet, and 1 - MSE for Driving. Trivial: always naming the "
         "commonest classes, or steering straight. Brackets: 95% interval over test inputs. The "
         "paper's ImageNet values are for VGG-16, VGG-19 and ResNet50."],
    ),
    "table02": Layout(
        "table02", "Table 2. Verified differences, with each model as the target",
        [Column("Constraint", "constraint")],
        [Column("Found", "found"), sample("Seeds", "differences"),
         Column("Of 2,000", "differences"), paper("differences"),
         Column("Apart|of 2,000", "target_apart"), Column("Steps", "steps", 1),
         Column("L1", "distance", 1)],
        ["Found: the target left the seed's answer and the others kept it. Apart: the target at "
         "some step differed from the rest, whatever they said. Steps and L1 are means over the "
         f"inputs found. {_DISTANCE} {_OVER_SEEDS}"],
    ),
    "table03": functools.partial(
        _evasions, "drebin", "Table 3. Android features that pass malware as benign", 12,
        "The first two malware seeds for which one model now says benign; at most 12 features "
        "of each are listed.",
    ),
    "table04": functools.partial(
        _evasions, "pdf", "Table 4. The PDF features that moved most to pass malware as benign", 3,
        "The first two malware seeds for which one model now says benign. Features are ranked in "
        "standard deviations and shown in raw units. These are feature vectors: no file was built.",
    ),
    "table05": Layout(
        "table05", "Table 5. Diversity without and with the coverage term",
        [setting("λ₂", "lambda2")],
        [Column("Diversity|L1", "diversity", 1), paper("diversity"),
         Column("Coverage|%", "coverage", 1), paper("coverage"),
         Column("Differences|of 2,000", "differences"), paper("differences"),
         sample("Runs", "coverage")],
        ["Both arms search the same seeds. The paper prints three runs. Differences are scaled to "
         f"2,000 seeds; coverage is that of the inputs found. {_OVER_REPEATS}"],
        by_model=False, only="mnist",
    ),
    "table06": Layout(
        "table06", "Table 6. Line coverage against neuron coverage", [],
        [Column("Lines|%", "code_coverage"), paper("code_coverage"),
         Column("Neurons|%", "neuron_coverage", 1), paper("neuron_coverage"),
         Column("Lines|one input", "code_coverage_one_input"),
         Column("Neurons|one input", "neuron_coverage_one_input", 1),
         sample("Draws", "neuron_coverage")],
        ["Lines are those of the functions that build and run the model, measured with "
         "coverage.py. Code without branches reaches 100% by construction, which is the paper's "
         "point. Brackets: 95% interval over draws of random test inputs."],
    ),
    "table07": Layout(
        "table07", "Table 7. Active neurons that two inputs share",
        [Column("Classes", "classes")],
        [Column("Threshold", "threshold", 2), Column("Neurons", "neurons"),
         Column("Active", "active", 1), paper("active"), Column("Overlap", "overlap", 1),
         paper("overlap"), sample("Draws", "overlap")],
        [f"Means over pairs. The paper gives no threshold; the first is judged. {_OVER_REPEATS}"],
        only="mnist",
    ),
    "table08": Layout(
        "table08", "Table 8. Time and seeds to full coverage", [],
        [Column("Seconds", "time", 2), paper("time"), Column("Seeds", "seeds", 1), paper("seeds"),
         Column("Seeds|tried", "seeds_tried", 1), Column("Coverage|% reached", "coverage", 1),
         sample("Runs", "coverage")],
        ["Dense layers are left out for picture models. A timeout is a run whose budget of steps "
         f"ended first; means are over the runs that finished. {_OVER_REPEATS}"],
    ),
    **{
        item: functools.partial(_sweep, item, f"Table {n}. Time to the first difference, by {name}")
        for n, item, name in ((9, "table09", "s"), (10, "table10", "λ₁"), (11, "table11", "λ₂"))
    },
    "table12": Layout(
        "table12", "Table 12. Steps to tell LeNet-1 from a similar twin",
        [setting("Twin")],
        [Column("Steps", "iterations", 1), paper("iterations"),
         Column("Timed out|%", "timed_out"), sample("Seeds", "timed_out")],
        ["The twin has that many samples fewer, filters (neurons) more in each layer, or epochs "
         f"more. Steps are the mean over the seeds that succeeded. {_OVER_SEEDS}"],
        by_model=False, only="mnist",
    ),
    "coverage_gains": Layout(
        "figure09", "Figure 9 in numbers: the coverage that DeepXplore's inputs gain",
        [setting("Over", "over")],
        [Column("Inputs", "inputs"), Column("Gain|points", "coverage_gain", 1),
         paper("coverage_gain"), Column("Gain|% of the rival's", "relative_gain", 1),
         Column("Runs", "runs")],
        ["Averaged over models and thresholds. 'All' pools the datasets that have the paper's "
         "basis, at 1% of their test sets. A dash: the rival found fewer inputs. "
         + _OVER_REPEATS],
        by_model=False,
    ),
    "retraining": Layout(
        "figure10", "Figure 10 in numbers: accuracy after retraining",
        [setting("Added", "added")],
        [Column("Before|%", "before", 2), Column("Gain|points", "gain", 2),
         Column("Largest|gain", "largest_accuracy_gain", 2), paper("largest_accuracy_gain"),
         Column("Differences|% before", "on_differences_before"),
         Column("Differences|% after", "on_differences"),
         Column("Votes|% right", "vote_keeps_label"), Column("Runs", "runs")],
        ["The control only trains longer. Differences: accuracy on fresh ones, whose seeds no "
         "addition came from. Votes: how often the majority's label is the seed's true one. "
         + _OVER_REPEATS],
        only="mnist",
    ),
    "pollution": Layout(
        "pollution", "Pollution. Mislabelled training digits identified",
        [setting("Ranked by", "ranking", "generated inputs")],
        [Column("Identified|%", "identified", 1), paper("identified"),
         Column("Polluted", "polluted"), Column("Labelled 1", "suspects"),
         Column("Queries", "queries"), sample("n", "identified")],
        ["As many images are flagged as were polluted. The last two rankings are controls that "
         "need no search. Brackets: 95% interval over repeats, or over the flagged images where "
         "there is one run."],
        by_model=False, only="mnist",
    ),
    "survival": Layout(
        "survival", "Do the differences survive saving?", _SEARCH,
        [Column("Seeds", "seeds"), Column("Claimed", "claimed"), Column("Survive", "surviving"),
         Column("Flat", "flat"), Column("Same as|seed", "unchanged"),
         Column("Out of|range", "impossible"), Column("L1|median", "distance", 1)],
        ["'released' follows the authors' code, within its own cap of steps, and judges an "
         "unclipped tensor. Survive: the models still disagree on the nearest input that can be "
         "stored. Flat: one colour. Out of range: the tensor held a pixel or feature value that "
         f"is not allowed. {_DISTANCE}"],
        by_model=False,
    ),
    "coverage_term": Layout(
        "coverage_term", "Does the coverage term help?", _SEARCH,
        [Column("Found|%", "found", 1), Column("Behind 'paper'|points", "behind_joint", 1),
         Column("Coverage|%", "coverage", 1), Column("Neuron fired|%", "fired", 1),
         sample("Seeds", "found")],
        ["The same seeds, targets and budget for the joint objective ('paper'), for it without "
         "the neuron term, and for random steps. Neuron fired: how often the neuron drawn for the "
         f"last step is active in the input found; only 'paper' aims at it. {_OVER_SEEDS}"],
        by_model=False,
    ),
    "searches": Layout(
        "searches", "The three searches on equal budgets", _SEARCH,
        [Column("Valid|%", "found", 1), Column("Passes|a seed", "passes", 1),
         Column("Budget", "budget"), Column("L1|median", "distance", 1),
         Column("Coverage|%", "coverage", 1), Column("Label kept|%", "keeps_label"),
         sample("Seeds", "found")],
        ["Valid: the models disagree on the stored input. The budget is in passes through all "
         "models, and 'strong' pays for shrinking out of it. Label kept: a classifier that took no "
         f"part in the search still gives the seed's label. {_DISTANCE} {_OVER_SEEDS}"],
        by_model=False,
    ),
}
# fmt: on


def table_files(results: Results, name: str) -> dict[str, str]:
    """The text of the table's files, by suffix."""
    table = LAYOUTS[name](results)
    return {".csv": to_csv(table.tidy), ".md": to_markdown(table), ".tex": to_latex(table)}
