"""The engine, set up for a subject from its facts and the config."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from deepxplore.coverage.network import Network
from deepxplore.rows import Array
from deepxplore.search.baselines import Attack
from deepxplore.search.constraints import features, pictures, released
from deepxplore.search.constraints.base import Constraint
from deepxplore.search.engine import Engine
from deepxplore.search.oracles import Classes, Oracle, Steering, SteeringAroundConstants, Tolerance
from deepxplore.search.settings import Settings, settings_for
from deepxplore.studies.subject import Subject
from deepxplore.suite import Suite


class Searcher:
    def __init__(self, subject: Subject, networks: Sequence[Network] | None = None) -> None:
        self.subject, self.config, self.facts = subject, subject.search, subject.dataset.facts
        self.engine = Engine(networks or subject.networks, self._oracle("paper"))
        self.usual = self.facts.usual_constraint(self.config["constraint"])

    @functools.cached_property
    def _is_constant(self) -> Array:
        """For each model, whether its angle hardly moves from one input to the next."""
        outputs = self.engine.predict(self.subject.seed_pool.inputs[:256])
        return np.asarray(np.ptp(outputs[:, :, 0], axis=0) < self.config["tolerance"] / 10)

    def _oracle(self, search: str) -> Oracle:
        tolerance = self.config["tolerance"]
        if self.facts.oracle != "steering":
            return Tolerance(tolerance) if self.facts.oracle == "tolerance" else Classes()
        if search == "strong":
            return SteeringAroundConstants(tolerance, self._is_constant)
        return Steering(tolerance, search == "released" or self.config["push"] == "down")

    def constraint(self, name: str, search: str = "paper") -> Constraint:
        dataset, config = self.subject.dataset, self.config
        if dataset.rules is not None:
            table = features.Features(dataset.rules)
            return released.EncodedFeatures(table) if search == "released" else table
        if dataset.addable is not None:
            adds_all = search == "paper" and config["add"] == "all"
            return (features.AddAllFeatures if adds_all else features.AddFeatures)(dataset.addable)
        is_black = search == "paper" and config["dirt_turns"] == "black"
        scale: dict[str, Any] = {"bounds": self.facts.bounds, "unit": self.facts.unit}
        constraint = {
            "none": pictures.Unconstrained(**scale),
            "light": pictures.Light(**scale),
            "occlusion": pictures.Occlusion(config["rectangle"], **scale),
            "dirt": (pictures.BlackDirt if is_black else pictures.Dirt)(config["dirt"], **scale),
        }[name]
        if search == "released":
            return released.released(constraint, self.facts.light_gain)
        return constraint

    def settings(self, search: str = "paper", **changes: Any) -> Settings:
        names = ["lambda1", "step", "threshold", "block"]
        names += {"paper": ["lambda2", "neuron_draw", "found_when"], "released": ["lambda2"]}.get(
            search, []
        )
        own = {name: self.config[name] for name in names} | {"seed": self.subject.seed}
        if search == "released":
            own["score"] = self.facts.released_score
        return settings_for(search, **own | changes)

    def run(
        self, index: Array, settings: Settings, constraint: str | None = None, **options: Any
    ) -> Suite:
        """Search from these inputs of the seed pool."""
        self.engine.oracle = self._oracle(settings.search)
        rule = self.constraint(constraint or self.usual, settings.search)
        seeds = self.subject.seed_pool.inputs[index]
        return self.engine.search(seeds, rule, settings, seed_index=index, **options)

    def seeds(
        self, count: int, purpose: str = "seeds", repeat: int = 0, among: Array | None = None
    ) -> Array:
        """Random inputs of the seed pool on which the models agree, or all that there are."""
        pool, wanted = self.subject.seed_pool, self.facts.seed_class
        order = self.subject.rng(purpose, repeat).permutation(len(pool) if among is None else among)
        if wanted is not None and pool.labels is not None:
            order = order[pool.labels[order] == wanted]
        chosen, size = order[:0], self.engine.networks[0].batch_size
        for start in range(0, len(order), size):
            if len(chosen) >= count:
                break
            part = order[start : start + size]
            outputs = self.engine.predict(pool.inputs[part])
            usable = ~self.engine.oracle.disputed(outputs)
            if wanted is not None:
                usable &= outputs[:, 0].argmax(axis=1) == wanted
            chosen = np.concatenate([chosen, part[usable]])
        return chosen[:count]

    def attack(self, network: Network) -> Attack:
        """The config gives epsilon as a share of the range, in deviations, or in bits."""
        constraint, epsilon = self.constraint("none"), self.config["epsilon"]
        if isinstance(constraint, pictures.Unconstrained):
            return Attack(network, constraint, epsilon * 255 * constraint.stride)
        return Attack(network, constraint, epsilon * constraint.unit)
