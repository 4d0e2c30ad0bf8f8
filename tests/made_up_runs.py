"""Results folders that hold trials written by hand."""

from deepxplore import files
from deepxplore.reproduction.audit.findings import findings
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.trials import write_trials

YES, NO, MAYBE = "reproduced", "not reproduced", "inconclusive"


def run_with(folder, **studies):
    """A study's trials are MNIST's, or a dict by dataset. PDF is not run unless it has some."""
    status = {"status": "ready", "basis": "paper", "weights_basis": "paper"}
    datasets = {"mnist": status, "pdf": {"status": "not run", "reason": "get the tables"}}
    for name, given in studies.items():
        for dataset, trials in (given if isinstance(given, dict) else {"mnist": given}).items():
            datasets[dataset] = status
            write_trials(folder / f"trials/{name}/{dataset}.csv", trials, "paper")
    files.write_record(folder / "run.json", {"datasets": datasets, "protocol": 2}, 1)
    return Results(folder)


def audited(folder, **studies):
    return {each.claim.id: each for each in findings(run_with(folder, **studies))}


def attempts(judged=("light",), **solved):
    """40 seeds under each constraint, which finds those named."""
    return [
        {"model": "MNI_C1", "constraint": constraint, "judged": int(constraint in judged)}
        | {"seed_index": seed, "outcome": "found" if seed in seeds else "failed", "steps": 3}
        | {"survives": 1 if seed in seeds else None, "distance": 1.0, "flat": int(seed < 5)}
        for constraint, seeds in solved.items()
        for seed in range(40)
    ]
