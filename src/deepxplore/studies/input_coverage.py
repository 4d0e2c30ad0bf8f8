"""Figure 9: neuron coverage of equally many DeepXplore, adversarial and random inputs."""

import math
from collections.abc import Mapping

import numpy as np

from deepxplore import rows
from deepxplore.checkpoints import Trials
from deepxplore.coverage.network import Network
from deepxplore.coverage.profile import stream
from deepxplore.rows import Array, Rows
from deepxplore.studies.searcher import Searcher
from deepxplore.studies.subject import Subject
from deepxplore.suite import Suite


def coverage_at(network: Network, inputs: Rows, thresholds: list[float]) -> Array:
    highest = np.zeros(network.neurons, np.float32)
    for values in stream(network, inputs):
        highest = np.maximum(highest, values.max(axis=0))
    return np.asarray((highest > np.array(thresholds)[:, None]).mean(axis=1))


def measure(
    subject: Subject,
    *,
    shares: list[float],
    repeats: int,
    seeds: int,
    max_steps: int,
    thresholds: list[float],
    seeds_for_each: int,
    pgd_steps: int,
    pgd_share: float,
    suites: Mapping[str, Suite] | None = None,
) -> Trials:
    """With no `shares` of the test set, up to `seeds` inputs come from Table 2's `suites`."""
    searcher = Searcher(subject)
    attacks = [searcher.attack(network) for network in subject.networks]

    def run(share: float, repeat: int) -> Trials:
        wanted = math.ceil(share * len(subject.test)) if share else seeds
        tries = wanted * seeds_for_each if share else wanted
        index = searcher.seeds(tries, f"coverage {share}", repeat)

        def found(count: int, lambda2: float) -> Rows:
            seed = subject.seed_for("coverage", repeat)
            settings = searcher.settings(
                max_steps=max_steps, max_found=count, lambda2=lambda2, seed=seed
            )
            return searcher.run(index, settings, batch_size=min(2 * count + 6, usual_batch)).inputs

        usual_batch = searcher.engine.batch_size(searcher.constraint(searcher.usual))
        if share:
            ours = found(wanted, subject.search["lambda2"])
        else:
            pool = rows.concatenate([suite.inputs for suite in (suites or {}).values()])
            ours = pool[subject.rng("coverage", repeat).permutation(rows.count(pool))[:wanted]]
        if not (count := rows.count(ours)):
            return []
        starts = subject.seed_pool.inputs[index[:count]]
        shared = {
            "deepxplore": ours,
            "no_coverage": found(count, 0.0),
            "random": subject.test.inputs[subject.sample(count, f"random {share}", repeat)],
        }
        trials: Trials = []
        for network, attack in zip(subject.networks, attacks, strict=True):
            own = {"fgsm": attack.fgsm(starts), "pgd": attack.pgd(starts, pgd_steps, pgd_share)}
            for method, inputs in (shared | own).items():
                trial = {"share": share, "repeat": repeat, "model": network.name, "method": method}
                trial |= {"wanted": count, "inputs": rows.count(inputs)}
                levels = zip(thresholds, coverage_at(network, inputs, thresholds), strict=True)
                trials += [trial | {"threshold": t, "coverage": value} for t, value in levels]
        return trials

    return [
        trial
        for share in shares or [0]
        for repeat in range(repeats)
        for trial in subject.checkpoints.trials(f"{share}-{repeat}", run, share, repeat)
    ]
