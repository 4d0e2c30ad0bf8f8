"""Every table and figure, with the trials that it is computed from."""

PAPERS_DATASETS = ("mnist", "imagenet", "driving", "pdf", "drebin")
TABLES = {
    "table01": ["accuracy"],
    "table02": ["differences"],
    "table03": ["differences_examples"],
    "table04": ["differences_examples"],
    "table05": ["diversity"],
    "table06": ["code_coverage"],
    "table07": ["overlap"],
    "table08": ["full_coverage"],
    "table09": ["sweeps"],
    "table10": ["sweeps"],
    "table11": ["sweeps"],
    "table12": ["twins"],
    "coverage_gains": ["input_coverage"],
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


def is_made_for(trials: str, dataset: str) -> bool:
    if trials.startswith(("overlap", "diversity", "twins", "retraining", "pollution", "referee")):
        return dataset == "mnist"
    return dataset in PAPERS_DATASETS or not trials.startswith("comparison")
