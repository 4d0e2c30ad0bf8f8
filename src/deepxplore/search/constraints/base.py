"""The interface between the engine and a kind of input."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array, Rows
from deepxplore.search.draws import Draws


@dataclass(frozen=True)
class Walk:
    """The rows in flight, as a constraint sees them. Every array has one row a seed."""

    seeds: Rows
    state: Rows  # continuous: not yet rounded or clipped
    parameters: dict[str, Array]  # from `place`; `move` may replace entries
    draws: Draws
    leads: Array  # (row, model): above 0 where the model answers as the search wants it to
    target: Array


class Constraint(ABC):
    """Says how an input may change. Implement `move` and `valid`; the rest is optional."""

    name = "custom"
    usual_step = 1.0  # used where the caller names none
    # The gradient is normalised in the models' input unit, which is this many natural units.
    unit: float | Array = 1.0
    # For sparse inputs: the features to take gradients for.
    columns: Array | None = None
    # Whether the state is in the units after the models' first layer, not in natural ones.
    encoded_state = False
    # How `strong` may shrink a change: "scale" it as a whole, "thin" it out, or not at all.
    shrinks = ""

    @abstractmethod
    def move(self, walk: Walk, gradient: Array, step: float) -> Rows:
        """The next state, given the normalised gradient of the objective."""

    @abstractmethod
    def valid(self, state: Rows, seeds: Rows) -> Rows:
        """The nearest input that could exist, with the seeds' type. The models judge this."""

    def check(self, seeds: Rows) -> None:  # noqa: B027
        """Raise InputError if the constraint cannot apply to these seeds."""

    def start(self, seeds: Rows) -> Rows:
        if rows.is_sparse(seeds):
            return seeds
        return seeds.astype(np.result_type(seeds.dtype, np.float32))

    def place(self, seeds: Rows, draws: Draws) -> dict[str, Array]:
        """Each row's own parameters. The suite stores those that do not start with `_`."""
        return {}

    def out_of_range(self, state: Rows, seeds: Rows) -> Array:
        """For each row, how many values of the state could not exist."""
        return np.zeros(rows.count(seeds), np.int64)

    def describe(self) -> dict[str, Any]:
        """What the suite records: plain values and arrays."""
        return {"name": self.name}


def recast(
    constraint: Constraint, variants: dict[type[Constraint], type[Constraint]]
) -> Constraint:
    """A built-in constraint with the same fields and another search's moves; others as they are."""
    if type(constraint) not in variants:
        return constraint
    variant = copy.copy(constraint)
    variant.__class__ = variants[type(constraint)]
    return variant
