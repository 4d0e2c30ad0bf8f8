"""The inner loop: start seeds, take one step with all rows in flight, and judge them."""

from collections.abc import Callable

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.rows import Array, Rows
from deepxplore.search import batch as batches
from deepxplore.search.batch import Batch
from deepxplore.search.constraints.base import Constraint, Walk
from deepxplore.search.draws import Draws, keys
from deepxplore.search.ledger import Candidates
from deepxplore.search.objective import Aim, Evaluation, Objective
from deepxplore.search.oracles import Oracle
from deepxplore.search.settings import Settings
from deepxplore.suite import DISPUTED, FAILED, FOUND


def normalise(gradient: Array) -> Array:
    """Divide each row by its root mean square, as the authors do."""
    vectors = rows.flat(gradient)
    size = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) / vectors.shape[1])
    if not np.isfinite(size).all():
        raise InputError("A model's gradient is NaN or infinite. Look for a root or a log of zero.")
    return np.asarray(gradient / rows.per_row(size + 1e-5, gradient))


class Climb:
    def __init__(
        self,
        objective: Objective,
        predict: Callable[[Rows], Array],
        oracle: Oracle,
        constraint: Constraint,
        settings: Settings,
    ) -> None:
        self.objective, self.predict, self.oracle = objective, predict, oracle
        self.constraint, self.settings = constraint, settings
        self._lambdas = np.array([settings.lambda1, settings.lambda2], np.float32)
        self._unit = np.asarray(constraint.unit, np.float32)

    def start(self, attempt: Array, seeds: Rows, seed_index: Array, cycle: Array) -> Batch:
        """Rows for these seeds. Those with the outcome DISPUTED are finished already."""
        zeros, models = np.zeros(len(attempt), np.int64), len(self.objective.networks)
        draws = Draws(keys(self.settings.seed, seed_index, cycle), zeros)
        target = draws.integers("target", models)[:, 0]
        if self.settings.target is not None:
            target = zeros + self.settings.target
        outputs = self.predict(seeds)
        return {
            "attempt": attempt,
            "seed_index": seed_index,
            "key": draws.keys,
            "target": target,
            "steps": zeros,
            "passes": zeros,
            "first_apart": zeros - 1,
            "outcome": np.where(self.oracle.disputed(outputs), DISPUTED, FAILED),
            "seeds": seeds,
            "state": self.constraint.start(seeds),
            "seed_predictions": self.oracle.answers(outputs),
            "direction": self.oracle.direction(outputs, target).astype(np.float32),
            "neurons": np.zeros((len(attempt), models), np.int64),
            **batches.as_columns(self.constraint.place(seeds, draws)),
        }

    def evaluate(self, flight: Batch, inputs: Rows, neurons: Array) -> Evaluation:
        aim = Aim(flight["direction"], flight["target"], neurons, self._lambdas)
        return self.objective(inputs, aim)

    def is_found(self, flight: Batch, outputs: Array) -> Array:
        if self.settings.found_when == "any":
            return self.oracle.disputed(outputs)
        if self.settings.found_when == "apart":
            return self.oracle.apart(outputs, flight["target"])
        return self.oracle.found(outputs, flight["target"], flight["direction"])

    def _draw_neurons(self, flight: Batch, candidates: Candidates) -> Array:
        step = flight["steps"] * (self.settings.neuron_draw == "step")
        neurons: Array = np.zeros_like(flight["neurons"])
        shares = Draws(flight["key"], step).uniform("neuron", neurons.shape[1])
        for first, by_model in candidates.items():
            later = flight["attempt"] >= first
            for model, among in enumerate(by_model):
                if len(among):
                    neurons[later, model] = among[(shares[later, model] * len(among)).astype(int)]
        return neurons

    def advance(
        self, flight: Batch, candidates: Candidates, step_limit: int
    ) -> tuple[Batch, Batch]:
        """Judge each row's input, then move the rows that go on. Returns those and the rest."""
        inputs = flight["state"]
        if self.settings.judge == "valid":
            inputs = self.constraint.valid(inputs, flight["seeds"])
        neurons = self._draw_neurons(flight, candidates)
        outputs, leads, gradient = self.evaluate(flight, inputs, neurons)

        steps, first = flight["steps"], flight["first_apart"]
        found = self.is_found(flight, outputs) & (steps > 0)
        newly_apart = self.oracle.apart(outputs, flight["target"]) & (first < 0)
        flight = flight | {
            "passes": flight["passes"] + 1,
            "first_apart": np.where(newly_apart, steps, first),
            "outcome": np.where(found, FOUND, FAILED),
        }
        over = found | (steps >= step_limit)
        flight["gradient"] = gradient
        finished = batches.take(flight | {"outputs": outputs}, over) if over.any() else {}
        if over.all():
            return {}, finished
        going = batches.take(flight | {"leads": leads}, ~over)
        return self._move(going) | {"neurons": neurons[~over]}, finished

    def _move(self, going: Batch) -> Batch:
        gradient, leads = going.pop("gradient"), going.pop("leads")
        draws = Draws(going["key"], going["steps"])
        if self.settings.score == "random":
            gradient = draws.normal("gradient", gradient.shape[1:])
        elif self.constraint.columns is None:  # bits are chosen by rank, whatever the scale
            gradient = normalise(gradient * self._unit)
        walk = Walk(
            going["seeds"],
            going["state"],
            batches.parameters(going),
            draws,
            leads,
            going["target"],
        )
        state = self.constraint.move(walk, gradient, self.settings.step)
        return (
            going | batches.as_columns(walk.parameters) | {"state": state, "steps": draws.step + 1}
        )
