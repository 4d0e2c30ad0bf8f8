"""The inner loop: start seeds, take one step with all rows in flight, and judge them."""

from collections.abc import Callable

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.rows import Array, Rows
from deepxplore.search import activity
from deepxplore.search import batch as batches
from deepxplore.search.batch import Batch
from deepxplore.search.constraints.base import Constraint, Walk
from deepxplore.search.draws import Draws, keys
from deepxplore.search.ledger import Candidates, Ledger
from deepxplore.search.objective import Aim, Evaluation, Objective
from deepxplore.search.oracles import Oracle
from deepxplore.search.settings import Settings
from deepxplore.suite import DISPUTED, FAILED, FOUND


def normalise(gradient: Array, unit: float | Array = 1.0) -> Array:
    """Divide each row by its root mean square in the models' input unit, as the authors do."""
    if np.ndim(unit):
        return normalise(gradient * np.asarray(unit, np.float32))
    vectors = rows.flat(gradient)
    size = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) / vectors.shape[1])
    if not np.isfinite(size).all():
        raise InputError("A model's gradient is NaN or infinite. Look for a root or a log of zero.")
    return np.asarray(gradient / rows.per_row(size + 1e-5 / float(unit), gradient))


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
        self.shrinks = bool(settings.shrink_passes and constraint.shrinks)
        self._stores_as_judged = (
            settings.judge == "valid" and not self.shrinks and not constraint.encoded_state
        )

    def start(self, attempt: Array, seeds: Rows, seed_index: Array, cycle: Array) -> Batch:
        """Rows for these seeds. What the models make of them is filled in by their first pass."""
        zeros, models = np.zeros(len(attempt), np.int64), len(self.objective.networks)
        draws = Draws(keys(self.settings.seed, seed_index, cycle), zeros)
        target = draws.integers("target", models)[:, 0]
        if self.settings.target is not None:
            target = zeros + self.settings.target
        outputs = self.blank_outputs(len(attempt))
        return {
            "attempt": attempt,
            "seed_index": seed_index,
            "key": draws.keys,
            "target": target,
            "steps": zeros,
            "passes": zeros,
            "first_apart": zeros - 1,
            "outcome": zeros + FAILED,
            "seeds": seeds,
            "state": self.constraint.start(seeds),
            "seed_predictions": self.oracle.answers(outputs),
            "direction": outputs[:, 0],
            "neurons": np.zeros((len(attempt), models), np.int64),
            **batches.as_columns(self.constraint.place(seeds, draws)),
        }

    def blank_outputs(self, count: int) -> Array:
        networks = self.objective.networks
        return np.zeros((count, len(networks), networks[0].output_size), np.float32)

    def evaluate(self, flight: Batch, inputs: Rows, neurons: Array) -> Evaluation:
        aim = Aim(flight["direction"], flight["target"], neurons, self._lambdas)
        return self.objective(inputs, aim)

    def is_found(self, flight: Batch, outputs: Array) -> Array:
        if self.settings.found_when == "any":
            return self.oracle.disputed(outputs)
        if self.settings.found_when == "apart":
            return self.oracle.apart(outputs, flight["target"])
        if self.settings.found_when == "outvoted":
            return self.oracle.outvoted(outputs, flight["target"])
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

    def _inputs(self, flight: Batch) -> Rows:
        if self.settings.judge == "raw":
            return flight["state"]
        inputs, fresh = (
            self.constraint.valid(flight["state"], flight["seeds"]),
            flight["steps"] == 0,
        )
        if fresh.any() and not rows.is_sparse(inputs):
            inputs[fresh] = flight["seeds"][fresh]  # a user's constraint may not let them pass
        return inputs

    def _meet_seeds(self, flight: Batch, inputs: Rows, neurons: Array, result: Evaluation) -> Batch:
        """What rows learn from their first pass. Mends `result` where its guess was wrong."""
        fresh = np.flatnonzero(flight["steps"] == 0)
        if not len(fresh):
            return {}
        outputs = result.outputs[fresh]
        known = {name: flight[name].copy() for name in ("outcome", "seed_predictions", "direction")}
        known["outcome"][fresh] = np.where(self.oracle.disputed(outputs), DISPUTED, FAILED)
        known["seed_predictions"][fresh] = self.oracle.answers(outputs)
        known["direction"][fresh] = self.oracle.direction(outputs, flight["target"][fresh])
        is_wrong = (known["direction"][fresh] != result.direction[fresh]).any(axis=1)
        wrong = fresh[is_wrong & (known["outcome"][fresh] != DISPUTED)]
        if len(wrong):
            again = self.evaluate(
                batches.take(flight | known, wrong), inputs[wrong], neurons[wrong]
            )
            result.leads[wrong], result.gradient[wrong] = again.leads, again.gradient
        return known

    def advance(self, flight: Batch, ledger: Ledger) -> tuple[Batch, Batch]:
        """Judge each row's input, then move the rows that go on. Returns those and the rest."""
        inputs, neurons = self._inputs(flight), self._draw_neurons(flight, ledger.candidates)
        result = self.evaluate(flight, inputs, neurons)
        flight = flight | self._meet_seeds(flight, inputs, neurons, result)

        outputs, steps, first = result.outputs, flight["steps"], flight["first_apart"]
        agreed = flight["outcome"] != DISPUTED
        found = self.is_found(flight, outputs) & (steps > 0)
        newly_apart = self.oracle.apart(outputs, flight["target"]) & (first < 0) & agreed
        flight |= {
            "passes": flight["passes"] + agreed,
            "first_apart": np.where(newly_apart, steps, first),
            "outcome": np.where(found, FOUND, flight["outcome"]),
            "gradient": result.gradient,
        }
        over = found | ~agreed | (steps >= ledger.step_limit)
        finished = batches.take(flight | {"outputs": outputs}, over) if over.any() else {}
        if finished and result.kept and self._stores_as_judged:
            covered, which = ledger.covered_at(finished["attempt"].min()), np.flatnonzero(over)
            threshold = self.settings.threshold
            finished["active"] = activity.from_pass(result.kept, which, covered, threshold)
        if over.all():
            return {}, finished
        going = batches.take(flight | {"leads": result.leads}, ~over)
        return self._move(going) | {"neurons": neurons[~over]}, finished

    def _move(self, going: Batch) -> Batch:
        gradient, leads = going.pop("gradient"), going.pop("leads")
        draws = Draws(going["key"], going["steps"])
        if self.settings.score == "random":
            gradient = draws.normal("gradient", gradient.shape[1:])
        elif self.constraint.columns is None:  # bits are chosen by rank, whatever the scale
            gradient = normalise(gradient, self.constraint.unit)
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
