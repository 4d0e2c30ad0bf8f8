"""Every table and figure, with the trials that it is computed from."""

from collections.abc import Iterable

PAPERS_DATASETS = ("mnist", "imagenet", "driving", "pdf", "drebin")
TABLES = {
    "table01": ["accuracy"],
    "table02": ["differences"],
    "constraints": ["differences"],
    "table03": ["differences_examples"],
    "table04": ["differences_examples"],
    "table05": ["diversity"],
    "table06": ["code_coverage", "whole_test_set"],
    "whole_test_set": ["whole_test_set"],
    "table07": ["overlap"],
    "table08": ["full_coverage"],
    "table09": ["sweeps", "sweep_steps"],
    "table10": ["sweeps", "sweep_steps"],
    "table11": ["sweeps", "sweep_steps"],
    "table12": ["twins"],
    "coverage_gains": ["input_coverage"],
    "retraining_leads": ["retraining"],
    "retraining": ["retraining"],
    "pollution": ["pollution"],
    "survival": ["comparison"],
    "coverage_term": ["comparison"],
    "searches": ["comparison", "referee"],
}
FIGURES = {
    "figure08": ["differences_examples"],
    "figure09": ["input_coverage"],
    "figure10": ["retraining"],
    "pollution": ["pollution", "pollution_examples"],
}
TRIALS = sorted(
    {name for names in (*TABLES.values(), *FIGURES.values()) for name in names}
    | {"comparison_examples"}
)
_NOT_IN_EARLIER_RUNS = ("constraints", "whole_test_set", "retraining_leads", "sweep_steps")


def part_of_run(names: Iterable[str], earlier: bool) -> list[str]:
    """Those of the tables or trials that a run of this protocol has."""
    return [name for name in names if not (earlier and name in _NOT_IN_EARLIER_RUNS)]


def is_made_for(trials: str, dataset: str) -> bool:
    if trials == "whole_test_set":
        return dataset in ("mnist", "pdf")
    if trials.startswith(("overlap", "diversity", "twins", "retraining", "pollution", "referee")):
        return dataset == "mnist"
    return dataset in PAPERS_DATASETS or not trials.startswith("comparison")
