"""Every table: its measures, the trials that they come from, and its layout."""

import dataclasses
from collections.abc import Iterator

import pandas as pd

from deepxplore.errors import InputError
from deepxplore.reproduction.audit.measures import (
    ceilings,
    coverage_gains,
    effort,
    gains,
    models,
    searches,
)
from deepxplore.reproduction.audit.results import EARLIER, Results, title
from deepxplore.reproduction.render import benchmark_tables, earlier_tables
from deepxplore.reproduction.render.evasion_tables import Evasions
from deepxplore.reproduction.render.formats import Table, to_csv, to_latex, to_markdown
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
from deepxplore.reproduction.render.paper_tables import in_papers_layout
from deepxplore.reproduction.render.sweep_tables import Sweep

_OVER_TRAININGS = "Brackets: 95% interval over trainings."
_FLAT = (
    "A flat picture is one colour, and a nearly flat one spans at most 25 grey levels. Steps and "
    "L1 are means over the inputs found. Fewer than 30 seeds are not scaled up."
)


# fmt: off
_IN_DETAIL: dict[str, Tabular] = {
    "table01": Layout(
        models.table01, ["accuracy"],
        "Table 1. The models, their neurons and their accuracy",
        [Column("Architecture", "architecture")],
        [Column("Neurons", "neurons"), paper("neurons"), Column("Accuracy|%", "accuracy", 2),
         paper("accuracy"), Column("Trivial|%", "trivial", 2), sample("Inputs", "accuracy")],
        ["Accuracy is top-5 for ImageNet, and 1 - MSE for Driving. Trivial: always naming the "
         "commonest classes, or steering straight. Brackets: 95% interval over test inputs. The "
         "paper's ImageNet values are for VGG-16, VGG-19 and ResNet50."],
    ),
    "table02": Layout(
        searches.table02, ["differences"],
        "Table 2. Verified differences, with each model as the target",
        [Column("Constraint", "constraint")],
        [Column("Found", "found"), sample("Seeds", "differences"),
         Column("Of 2,000", "differences"), paper("differences"), Column("Flat|%", "flat"),
         Column("Nearly flat|or flat, %", "nearly_flat"), Column("Steps", "steps", 1),
         Column("L1", "distance", 1)],
        [f"{_FLAT} {DISTANCE} {OVER_SEEDS}"],
    ),
    "constraints": Layout(
        searches.constraints, ["differences"],
        "Table 2's search under each constraint on pictures",
        [Column("Constraint", "constraint")],
        [Column("Found", "found"), sample("Seeds", "differences"),
         Column("Of 2,000", "differences"), Column("Flat|%", "flat"), Column("Steps", "steps", 1),
         Column("L1", "distance", 1)],
        ["The paper uses occlusion and dirt for Figure 8 alone, and prints no counts for them. "
         f"{_FLAT} L1 is the distance from the seed, with pixels in [0, 1]. {OVER_SEEDS}"],
    ),
    "table03": Evasions(
        "drebin", "Table 3. Android features that pass malware as benign", 3,
        "The first two malware seeds for which one model now says benign. Three of the added "
        "features are listed, as in the paper; each moved from 0 to 1, so none moved most.",
    ),
    "table04": Evasions(
        "pdf", "Table 4. The PDF features that moved most to pass malware as benign", 3,
        "The first two malware seeds for which one model now says benign. Features are ranked in "
        "standard deviations and shown in raw units. These are feature vectors: no file was built.",
    ),
    "table05": Layout(
        searches.table05, ["diversity"],
        "Table 5. Diversity without and with the coverage term",
        [setting("λ₂", "lambda2")],
        [Column("Diversity|L1", "diversity", 1), paper("diversity"),
         Column("Coverage|%", "coverage", 1), paper("coverage"),
         Column("Differences|of 2,000", "differences"), paper("differences"),
         sample("Runs", "coverage")],
        ["Both arms search the same seeds. The paper prints three runs. Differences are scaled to "
         f"2,000 seeds; coverage is that of the inputs found. {OVER_REPEATS}"],
        by_model=False, only="mnist",
    ),
    "table06": Layout(
        models.table06, ["code_coverage", "whole_test_set"],
        "Table 6. Line coverage against neuron coverage", [],
        [Column("Lines|%", "code_coverage"), paper("code_coverage"),
         Column("Neurons|%", "neuron_coverage", 1), paper("neuron_coverage"),
         Column("Neurons|whole test set", "whole_test_set", 1), paper("whole_test_set"),
         Column("Lines|one input", "code_coverage_one_input"),
         Column("Neurons|one input", "neuron_coverage_one_input", 1),
         sample("Draws", "neuron_coverage")],
        ["Lines are those of the functions that build and run the model, measured with "
         "coverage.py. Code without branches reaches 100% by construction, which is the paper's "
         "point. Brackets: 95% interval over draws of random test inputs."],
    ),
    "whole_test_set": Layout(
        models.whole_test_set, ["whole_test_set"],
        "The neurons that the whole test set covers",
        [setting("Threshold", "t")],
        [Column("Neurons|%", "coverage", 1), sample("Inputs", "coverage")],
        ["The paper names no threshold for these numbers, which stand beside Table 6. It gives "
         "57.7, 76.4 and 83.6% for the LeNets, and 100% for PDF."],
    ),
    "table07": Layout(
        models.table07, ["overlap"],
        "Table 7. Active neurons that two inputs share",
        [Column("Classes", "classes")],
        [Column("Threshold", "threshold", 2), Column("Neurons", "neurons"),
         Column("Active", "active", 1), paper("active"), Column("Overlap", "overlap", 1),
         paper("overlap"), sample("Draws", "overlap")],
        [f"Means over pairs. The paper gives no threshold; the first is judged. {OVER_REPEATS}"],
        only="mnist",
    ),
    "table08": Layout(
        effort.table08, ["full_coverage"],
        "Table 8. Time and seeds to full coverage", [],
        [Column("Seconds", "time", 2), paper("time"), Column("Seeds", "seeds", 1), paper("seeds"),
         Column("Coverage|% reached", "coverage", 1), sample("Runs", "coverage")],
        ["Dense layers are left out for picture models. A run times out when its budget of steps "
         f"ends first. It counts with what it spent, so the true mean is higher. {OVER_REPEATS}"],
    ),
    "table09": Sweep(effort.table09, "Table 9. The first difference, by s"),
    "table10": Sweep(effort.table10, "Table 10. The first difference, by λ₁"),
    "table11": Sweep(effort.table11, "Table 11. The first difference, by λ₂"),
    "table12": Layout(
        effort.table12, ["twins"],
        "Table 12. Steps to tell LeNet-1 from a similar twin",
        [setting("Twin")],
        [Column("Steps", "iterations", 1), paper("iterations"),
         Column("Steps|when found", "when_found", 1), Column("Timed out|%", "timed_out"),
         Column("Seeds", "seeds"), sample("Trainings", "timed_out")],
        ["The twin has that many samples fewer, filters (neurons) more in each layer, or epochs "
         "more. By default a seed that timed out counts with all its steps. " + _OVER_TRAININGS],
        by_model=False, only="mnist",
    ),
    "coverage_gains": Layout(
        coverage_gains.figure09, ["input_coverage"],
        "Figure 9 in numbers: the coverage that DeepXplore's inputs gain",
        [setting("Over", "over")],
        [Column("Inputs", "inputs"), Column("Gain|points", "coverage_gain", 1),
         paper("coverage_gain"), Column("Gain|% of the rival's", "relative_gain", 1),
         Column("FGSM covers|%", "adversarial_coverage", 1), paper("adversarial_coverage"),
         Column("Runs", "runs")],
        ["Averaged over models and thresholds. 'All' weights each dataset by its neurons, as the "
         "paper's numbers do, and is comparable only with the paper's ImageNet models. Random "
         "brightness: the seeds of DeepXplore's inputs, with no search. A dash: the search or the "
         f"rival found too few inputs. {OVER_REPEATS}"],
        by_model=False,
    ),
    "retraining_leads": Layout(
        gains.figure10, ["retraining"],
        "Figure 10 in numbers: the lead of DeepXplore's additions",
        [setting("Over", "over", "either")],
        [Column("Mean lead|points", "lead", 2), paper("lead"),
         Column("Largest lead|points", "largest_accuracy_gain", 2), paper("largest_accuracy_gain")],
        ["The paper claims a lead of 1 to 3 points over random and adversarial additions. The mean "
         "and the largest are over the models and the epochs from 1 on. The control only trains "
         f"longer. {_OVER_TRAININGS}"],
        by_model=False, only="mnist",
    ),
    "retraining": Layout(
        gains.retraining, ["retraining"],
        "Accuracy before and after retraining",
        [setting("Added", "added")],
        [Column("Before|%", "before", 2), Column("Gain|points", "gain", 2),
         Column("Differences|% before", "on_differences_before"),
         Column("Differences|% after", "on_differences"),
         Column("Votes|% right", "vote_keeps_label"), Column("Runs", "runs")],
        ["The control only trains longer. Differences: accuracy on fresh ones, whose seeds no "
         "addition came from. Votes: how often the majority's label is the seed's true one. "
         + _OVER_TRAININGS],
        only="mnist",
    ),
    "pollution": Layout(
        gains.pollution, ["pollution"],
        "Pollution. Mislabelled training digits identified",
        [setting("Ranked by", "ranking", "generated inputs")],
        [Column("Identified|%", "identified", 1), paper("identified"),
         Column("Polluted", "polluted"), Column("Labelled 1", "suspects"),
         Column("Queries|fewest", "queries"), sample("n", "identified")],
        ["As many images are flagged as were polluted. The other rankings are controls that "
         "need no search. Queries are the inputs that the images are ranked by, in the repeat "
         "whose search found the fewest. Brackets: 95% interval over repeats, or over the flagged "
         "images where there is one run."],
        by_model=False, only="mnist",
    ),
    "ceilings": Layout(
        ceilings.ceilings,
        ["ceilings", "differences", "twins", "coverage_ceilings", "input_coverage"],
        "Ceilings: what no search under lighting could beat from these seeds",
        [setting("Item", "item"), setting("Setting")],
        [Column("Search|%", "reached", 1), Column("Ceiling|%", "ceiling", 1),
         Column("Ceiling|not flat", "not_flat", 1),
         Column("Ceiling|not nearly flat", "not_nearly_flat", 1), Column("Paper|%", "printed", 1),
         Column("", "reach"), sample("Seeds", "ceiling")],
        ["Each seed is tried at all 511 brightnesses. For Tables 2 and 12 the numbers are shares "
         "of the seeds, by the rule for 'found' or the twin. For Figure 9 they are the coverage in "
         "its first run. A number of the paper's is out of reach where it lies above the ceiling's "
         "interval. That holds for these weights and seeds, and the released weights are not quite "
         f"the paper's. A nearly flat picture spans at most 25 grey levels. {OVER_SEEDS}"],
    ),
    "survival": Layout(
        searches.survival, ["comparison"],
        "Do the differences survive saving?", benchmark_tables.SEARCH,
        [Column("Seeds", "seeds"), Column("Claimed", "claimed"), Column("Survive", "surviving"),
         Column("Flat", "flat"), Column("Same as|seed", "unchanged"),
         Column("Out of|range", "impossible"), Column("L1|median", "distance", 1)],
        ["'released' follows the authors' code, within its own cap of steps, and judges an "
         "unclipped tensor. Survive: the models still disagree on the nearest input that can be "
         "stored. Flat: one colour. Out of range: the tensor held a pixel or feature value that "
         f"is not allowed. {DISTANCE}"],
        by_model=False,
    ),
    "coverage_term": Layout(
        searches.coverage_term, ["comparison"],
        "Does the coverage term help?", benchmark_tables.SEARCH,
        [Column("Found|%", "found", 1), Column("Behind 'paper'|points", "behind_joint", 1),
         Column("Coverage|%", "coverage", 1), Column("Neuron fired|%", "fired", 1),
         sample("Seeds", "found")],
        ["The same seeds, targets and budget for the joint objective ('paper'), for it without "
         "the neuron term, and for random steps. Neuron fired: how often the neuron drawn for the "
         f"last step is active in the input found; only 'paper' aims at it. {OVER_SEEDS}"],
        by_model=False,
    ),
    **benchmark_tables.TABLES,
}
# fmt: on


def _with_companions() -> Iterator[tuple[str, Tabular]]:
    for name, details in _IN_DETAIL.items():
        if layout := in_papers_layout(name, details):
            yield name, layout
        yield f"{name}{DETAILS}" if layout else name, details


DETAILS = "_details"
TABLES = dict(_with_companions())


def _saying_why_empty(results: Results, table: Table) -> Table:
    empty = [dataset for dataset, trials in results.ran("differences") if not len(trials)]
    why = "there is no seed to search from: the models disagree on every input already"
    lines = [{"dataset": x, "basis": results.basis(x), "differences_note": why} for x in empty]
    notes = [*table.notes, *(f"For {title(dataset)} {why}." for dataset in empty)]
    tidy = pd.concat([table.tidy, pd.DataFrame(lines)]) if empty else table.tidy
    return dataclasses.replace(table, notes=notes, tidy=tidy)


def lay_out(results: Results, name: str) -> Table:
    if results.earlier and not results.having([name]):
        raise InputError(f"{results.folder}: it has no table '{name}'. {EARLIER}")
    table = (_IN_DETAIL | earlier_tables.TABLES if results.earlier else TABLES)[name](results)
    if name.startswith(("table02", "constraints")) and not results.earlier:
        table = _saying_why_empty(results, table)
    if name.endswith(DETAILS):
        return dataclasses.replace(table, title=table.title.replace(". ", " in detail. ", 1))
    return table


def table_files(results: Results, name: str) -> dict[str, str]:
    """The text of the table's files, by suffix."""
    table = lay_out(results, name)
    return {".csv": to_csv(table.tidy), ".md": to_markdown(table), ".tex": to_latex(table)}
