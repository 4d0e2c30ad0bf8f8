"""Tables 9 to 11 in steps: many runs to a first difference, paired over the settings."""

from typing import Any

import numpy as np

from deepxplore.checkpoints import Trials
from deepxplore.studies.searcher import Searcher
from deepxplore.studies.subject import Subject
from deepxplore.suite import FOUND


def measure(
    subject: Subject, runs: int, max_steps: int, step_budget: int, sweeps: dict[str, list[float]]
) -> Trials:
    """A run tries one seed after another. Nothing is covered before its first find, so all runs
    can take each turn in one batch and one block."""
    searcher = Searcher(subject)
    caps = [min(max_steps, step_budget - spent) for spent in range(0, step_budget, max_steps)]
    seeds = [searcher.seeds(runs, "sweep steps", turn) for turn in range(len(caps))]
    count = min(map(len, seeds))

    def sweep(name: str, value: float) -> Trials:
        steps, found = np.zeros(count, int), np.zeros(count, bool)
        for turn, (index, cap) in enumerate(zip(seeds, caps, strict=True)):
            if found.all():
                break
            going, seed = np.flatnonzero(~found), subject.seed_for("sweep steps", turn)
            changes: dict[str, Any] = {"max_steps": cap, "block": count, "seed": seed, name: value}
            attempts = searcher.run(index[going], searcher.settings(**changes)).attempts
            steps[going] += attempts["steps"]
            found[going] = attempts["outcome"] == FOUND
        return [
            {"parameter": name, "value": value, "repeat": run}
            | {"steps": int(steps[run]), "found": int(found[run])}
            for run in range(count)
        ]

    return [
        trial
        for name, values in sweeps.items()
        for value in values
        for trial in subject.checkpoints.trials(f"{name}-{value}", sweep, name, value)
    ]
