"""Table 5: the same seeds searched with and without the coverage term."""

from collections.abc import Sequence

import numpy as np

from deepxplore import rows
from deepxplore.checkpoints import Trials
from deepxplore.coverage.network import Network
from deepxplore.coverage.profile import Coverage
from deepxplore.rows import Rows
from deepxplore.studies.searcher import Searcher
from deepxplore.studies.subject import Subject


def diversity(seeds: Rows, inputs: Rows) -> float | None:
    """The mean L1 distance from the seed, with pixels in [0, 1]."""
    return float(rows.distance(seeds, inputs, 255).mean()) if rows.count(seeds) else None


def pooled_coverage(networks: Sequence[Network], inputs: Rows, threshold: float) -> float:
    covered = [Coverage(network, threshold).update(inputs).covered for network in networks]
    return float(np.concatenate(covered).mean())


def measure(
    subject: Subject, seeds: int, max_steps: int, repeats: int, threshold: float, constraint: str
) -> Trials:
    searcher = Searcher(subject)

    def run(repeat: int) -> Trials:
        index, trials = searcher.seeds(seeds, "diversity", repeat), []
        for lambda2 in (0, 1):
            seed = subject.seed_for("diversity", repeat)
            settings = searcher.settings(
                lambda2=lambda2, threshold=threshold, max_steps=max_steps, seed=seed
            )
            suite = searcher.run(index, settings, constraint)
            trials.append(
                {
                    "repeat": repeat,
                    "lambda2": lambda2,
                    "seeds": len(index),
                    "found": len(suite),
                    "diversity": diversity(suite.seeds, suite.inputs),
                    "coverage": pooled_coverage(subject.networks, suite.inputs, threshold),
                }
            )
        return trials

    return [row for n in range(repeats) for row in subject.checkpoints.trials(f"{n}", run, n)]
