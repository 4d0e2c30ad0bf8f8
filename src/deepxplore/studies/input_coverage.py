"""Figure 9: neuron coverage of equally many DeepXplore, adversarial and random inputs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from deepxplore import rows
from deepxplore.basis import weakest
from deepxplore.checkpoints import Trials
from deepxplore.coverage.profile import coverage_at
from deepxplore.rows import Array
from deepxplore.search.constraints.pictures import Light
from deepxplore.studies.searcher import Searcher
from deepxplore.studies.subject import Subject
from deepxplore.suite import Suite


def at_random_brightness(light: Light, seeds: Array, rng: np.random.Generator) -> Array:
    """Each seed at one of its 511 brightnesses, as a valid input."""
    shift = rng.integers(-255, 256, len(seeds)) * light.stride
    return light.valid(light.start(seeds) + rows.per_row(shift, seeds), seeds)


def _at_each(thresholds: list[float], search: Callable[[float], Suite]) -> list[Suite]:
    first = search(thresholds[0])
    # The threshold acts through the coverage, which no seed of the first block has seen.
    if first.summary()["seeds"] <= first.settings["block"]:
        return [first] * len(thresholds)
    return [first, *map(search, thresholds[1:])]


def measure(
    subject: Subject,
    *,
    shares: list[float],
    repeats: int,
    seeds: int,
    max_steps: int,
    thresholds: list[float],
    search_at_each: bool,
    seeds_for_each: int,
    pgd_steps: int,
    pgd_share: float,
) -> Trials:
    """With no `shares` of the test set, the inputs are as many as `seeds` seeds give."""
    searcher = Searcher(subject)
    attacks = [searcher.attack(network) for network in subject.networks]
    usual = searcher.constraint(searcher.usual)
    basis = weakest(subject.basis, subject.dataset.test_basis or subject.basis)

    def run(share: float, repeat: int) -> Trials:
        wanted = math.ceil(share * len(subject.test)) if share else seeds
        tries = wanted * seeds_for_each if share else wanted
        index = searcher.seeds(tries, f"coverage {share}", repeat)

        def search(count: int, **changes: Any) -> Suite:
            seed = subject.seed_for("coverage", repeat)
            settings = searcher.settings(max_steps=max_steps, max_found=count, seed=seed, **changes)
            batch_size = min(2 * count + 6, searcher.engine.batch_size(usual))
            return searcher.run(index, settings, batch_size=batch_size)

        if search_at_each:
            ours = _at_each(thresholds, lambda threshold: search(wanted, threshold=threshold))
        else:
            ours = [search(wanted)] * len(thresholds)
        if not (count := min(map(len, ours))):
            return []
        starts = subject.seed_pool.inputs[index[:count]]
        rivals = {
            "no_coverage": search(count, lambda2=0.0).inputs,
            "random": subject.test.inputs[subject.sample(count, f"random {share}", repeat)],
        }
        if isinstance(usual, Light):
            rng = subject.rng(f"brightness {share}", repeat)
            rivals["brightness"] = at_random_brightness(usual, ours[0].seeds[:count], rng)

        trials: Trials = []
        for network, attack in zip(subject.networks, attacks, strict=True):
            own = {"fgsm": attack.fgsm(starts), "pgd": attack.pgd(starts, pgd_steps, pgd_share)}
            sets = [
                ("deepxplore", suite.inputs[:count], [threshold])
                for suite, threshold in zip(ours, thresholds, strict=True)
            ]
            sets += [(method, inputs, thresholds) for method, inputs in (rivals | own).items()]
            for method, inputs, levels in sets:
                trial = {"share": share, "repeat": repeat, "model": network.name, "method": method}
                trial |= {"wanted": count, "inputs": rows.count(inputs)}
                trial |= {"neurons": network.neurons, "basis": basis}
                points = zip(levels, coverage_at(network, inputs, levels), strict=True)
                trials += [trial | {"threshold": t, "coverage": value} for t, value in points]
        return trials

    return [
        trial
        for share in shares or [0]
        for repeat in range(repeats)
        for trial in subject.checkpoints.trials(f"{share}-{repeat}", run, share, repeat)
    ]
