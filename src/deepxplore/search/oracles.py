"""When models count as disagreeing. `outputs` is always (row, model, output)."""

import copy
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from deepxplore.errors import InputError
from deepxplore.margins import CLEAR, margin
from deepxplore.networks.model import Model, Task
from deepxplore.rows import Array


class Oracle(ABC):
    """Says what a difference is for your task. Implement `disputed`, `direction` and `apart`.

    `outputs` are the models' predictions as (row, model, output), and `target` has the index of one
    model for each row.
    """

    name = "custom"

    @abstractmethod
    def disputed(self, outputs: Array) -> Array:
        """For each row, whether the models disagree."""

    @abstractmethod
    def direction(self, seed_outputs: Array, target: Array) -> Array:
        """Weights over the outputs: the others climb the weighted sum, the target descends it."""

    @abstractmethod
    def apart(self, outputs: Array, target: Array) -> Array:
        """For each row, whether the models disagree and the target is the odd one out."""

    def found(self, outputs: Array, target: Array, direction: Array) -> Array:
        """For each row, whether the search has what it came for."""
        return self.apart(outputs, target)

    def outvoted(self, outputs: Array, target: Array) -> Array:
        """For each row, whether the target stands apart and the others agree, on any answer."""
        count, models, width = outputs.shape
        others = outputs[~_is_target(outputs, target)].reshape(count, models - 1, width)
        return np.asarray(self.apart(outputs, target) & ~self.disputed(others))

    def answers(self, outputs: Array) -> Array:
        """What a suite stores as each model's prediction."""
        return outputs[:, :, 0] if outputs.shape[2] == 1 else outputs

    def describe(self) -> dict[str, Any]:
        """What a suite records of the oracle."""
        return {"name": self.name}


def _is_target(outputs: Array, target: Array) -> Array:
    return np.asarray(np.arange(outputs.shape[1]) == target[:, None])


class ByConfidence(Oracle):
    """What the oracles of classifiers share."""

    margin = 0.0  # the probability by which each model's answer must lead the next

    def describe(self) -> dict[str, Any]:
        return super().describe() | ({"margin": self.margin} if self.margin else {})


class Classes(ByConfidence):
    """Classifiers differ when their most probable classes do."""

    name = "classes"

    def answers(self, outputs: Array) -> Array:
        return np.asarray(outputs.argmax(axis=2))

    def disputed(self, outputs: Array) -> Array:
        return np.asarray(np.ptp(self.answers(outputs), axis=1) > 0)

    def direction(self, seed_outputs: Array, target: Array) -> Array:
        agreed = self.answers(seed_outputs)[:, :1]
        return np.asarray(np.arange(seed_outputs.shape[2]) == agreed, np.float32)

    def apart(self, outputs: Array, target: Array) -> Array:
        """No other model gives the target's answer, whether or not the others agree."""
        answers, is_target = self.answers(outputs), _is_target(outputs, target)
        apart = ((answers == answers[is_target][:, None]) == is_target).all(axis=1)
        second, first = np.partition(outputs[apart], -2, axis=2)[:, :, -2:].transpose(2, 0, 1)
        needed = self.margin and self.margin + CLEAR
        apart[apart] = (first > second * (1 + CLEAR) + needed).all(axis=1)
        return np.asarray(apart)

    def found(self, outputs: Array, target: Array, direction: Array) -> Array:
        kept = self.answers(outputs) == direction.argmax(axis=1)[:, None]
        others_kept = (kept | _is_target(outputs, target)).all(axis=1)
        return np.asarray(self.apart(outputs, target) & others_kept)


class MultiLabel(ByConfidence):
    """Multi-label classifiers differ when their sets of labels do: those above one half."""

    name = "multi-label"

    def answers(self, outputs: Array) -> Array:
        return outputs > 0.5

    def disputed(self, outputs: Array) -> Array:
        answers = self.answers(outputs)
        return np.asarray((answers != answers[:, :1]).any(axis=(1, 2)))

    def direction(self, seed_outputs: Array, target: Array) -> Array:
        """Turn the label of which the target is least sure."""
        lead = seed_outputs[_is_target(seed_outputs, target)] - 0.5
        weakest = np.arange(lead.shape[1]) == np.abs(lead).argmin(axis=1, keepdims=True)
        return np.asarray(np.where(lead > 0, 1, -1) * weakest, np.float32)

    def apart(self, outputs: Array, target: Array) -> Array:
        answers, is_target = self.answers(outputs), _is_target(outputs, target)
        as_target = (answers == answers[is_target][:, None]).all(axis=2)
        is_clear = (np.abs(outputs - 0.5) > CLEAR + self.margin / 2).all(axis=(1, 2))
        return np.asarray((as_target == is_target).all(axis=1) & is_clear)

    def found(self, outputs: Array, target: Array, direction: Array) -> Array:
        left = ((outputs - 0.5) * direction[:, None]).sum(axis=2) < 0
        is_alone = (left == _is_target(outputs, target)).all(axis=1)
        return np.asarray(self.outvoted(outputs, target) & is_alone)


class Tolerance(Oracle):
    """Regressors differ when two of them are far apart on some output.

    Args:
        tolerance: The largest gap that is no difference.
    """

    name = "tolerance"

    def __init__(self, tolerance: float) -> None:
        if not 0 < tolerance < np.inf:
            raise InputError(f"The tolerance is {tolerance}. Give a number above 0.")
        self.tolerance = float(tolerance)

    def _beyond(self, outputs: Array, slack: float | Array) -> Array:
        return np.asarray(np.ptp(outputs, axis=1) > self.tolerance + slack)

    def disputed(self, outputs: Array) -> Array:
        return np.asarray(self._beyond(outputs, 0).any(axis=1))

    def direction(self, seed_outputs: Array, target: Array) -> Array:
        """Widen the largest gap that the target has already."""
        gap = seed_outputs.mean(axis=1) - seed_outputs[_is_target(seed_outputs, target)]
        widest = np.arange(gap.shape[1]) == np.abs(gap).argmax(axis=1, keepdims=True)
        return np.asarray(np.where(gap < 0, -1, 1) * widest, np.float32)

    def apart(self, outputs: Array, target: Array) -> Array:
        slack = margin(outputs, self.tolerance)[:, None]
        beyond = np.asarray(self._beyond(outputs, slack).any(axis=1))
        if not beyond.any():
            return beyond
        gap = np.abs(outputs - np.median(outputs, axis=1, keepdims=True)).max(axis=2)
        # Two models are always equally far from their median, but for rounding.
        widest = gap.max(axis=1)
        farthest = gap[_is_target(outputs, target)] >= widest - margin(outputs, widest)
        return np.asarray(beyond & farthest)

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "tolerance": self.tolerance}


class Steering(Tolerance):
    """Steering angles differ when they are far apart and do not share one sign.

    Args:
        tolerance: The largest gap that is no difference.
        always_down: Whether the target is pushed down, and not away from the seed's side.
    """

    name = "steering"

    def __init__(self, tolerance: float, always_down: bool = False) -> None:
        super().__init__(tolerance)
        self.always_down = always_down

    def _beyond(self, outputs: Array, slack: float | Array) -> Array:
        both_sides = (outputs.min(axis=1) <= -slack) & (outputs.max(axis=1) >= slack)
        return np.asarray(super()._beyond(outputs, slack) & both_sides)

    def direction(self, seed_outputs: Array, target: Array) -> Array:
        """Push the target away from the side that the seed steers to."""
        side = np.where(np.median(seed_outputs, axis=1) < 0, -1, 1)
        return np.asarray(np.ones_like(side) if self.always_down else side, np.float32)


def pushing_down(oracle: Oracle) -> Oracle:
    """`Steering` as the authors' code has it. Any other oracle, a subclass too, stays as it is."""
    return Steering(oracle.tolerance, always_down=True) if type(oracle) is Steering else oracle


def task_of(oracle: Oracle | None) -> Task | None:
    """What a built-in oracle says that the models do."""
    tasks: dict[type, Task] = {
        Classes: "classes",
        MultiLabel: "multi-label",
        Tolerance: "regression",
    }
    return next((task for kind, task in tasks.items() if isinstance(oracle, kind)), None)


def usual_oracle(model: Model) -> Oracle:
    if model.regression:
        raise InputError(
            f"{model.name}: it seems to give values, not classes. If it is a regressor, say how "
            "far apart answers must be to differ: --tolerance, or oracle=Tolerance(...). If it "
            "gives logits, say so: --task classes, or oracle=Classes()."
        )
    return MultiLabel() if model.multi_label else Classes()


def with_margin(oracle: Oracle, probability: float) -> Oracle:
    if not 0 <= probability < 1:
        raise InputError(f"margin is {probability}. Give a probability from 0 to below 1.")
    if not probability:
        return oracle
    if not isinstance(oracle, ByConfidence):
        raise InputError("A margin is for classifiers. For regressors, raise the tolerance.")
    stricter = copy.copy(oracle)
    stricter.margin = float(probability)
    return stricter
