"""Results folders that hold trials written by hand."""

from deepxplore import files
from deepxplore.reproduction.audit.findings import findings
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.trials import write_trials

YES, NO, MAYBE = "reproduced", "not reproduced", "inconclusive"


def run_with(folder, readings=(), **studies):
    """A study's trials are MNIST's, or a dict by dataset. PDF is not run unless it has some.

    `readings` has, by name, a kind of MNIST's trials and those trials, or None if it was not run.
    """
    status = {"status": "ready", "basis": "paper", "weights_basis": "paper"}
    datasets = {"mnist": status, "pdf": {"status": "not run", "reason": "get the tables"}}
    for name, given in studies.items():
        for dataset, trials in (given if isinstance(given, dict) else {"mnist": given}).items():
            datasets[dataset] = status
            write_trials(folder / f"trials/{name}/{dataset}.csv", trials, "paper")
    listed = {}
    for name, (kind, trials) in dict(readings).items():
        path = f"trials/readings/{kind}/mnist/{name}.csv"
        listed[name] = {"point": "a point", "reading": name, "trials": {f"{kind}/mnist": path}}
        if trials is not None:
            write_trials(folder / path, trials, "paper")
    run = {"datasets": datasets, "protocol": 2, "readings": listed}
    files.write_record(folder / "run.json", run, 1)
    return Results(folder)


def audited(folder, **studies):
    return {each.claim.id: each for each in findings(run_with(folder, **studies))}


def attempts(judged=("light",), **solved):
    """40 seeds under each constraint, which finds those named."""
    return [
        {"model": "MNI_C1", "constraint": constraint, "judged": int(constraint in judged)}
        | {"seed_index": seed, "outcome": "found" if seed in seeds else "failed", "steps": 3}
        | {"survives": 1 if seed in seeds else None, "distance": 1.0, "flat": int(seed < 5)}
        | {"contrast": 0 if seed < 5 else 4 * seed, "step_cap": 100}
        | {"lambda1": 1, "lambda2": 0.1, "step": 10, "threshold": 0}
        for constraint, seeds in solved.items()
        for seed in range(40)
    ]
