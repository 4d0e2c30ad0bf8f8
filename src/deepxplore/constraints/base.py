"""The interface between the engine and a kind of input."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from deepxplore import rows
from deepxplore.constraints.draws import Draws
from deepxplore.errors import InputError
from deepxplore.rows import Array, Rows
from deepxplore.subclasses import built_in_base, overrides


@dataclass(frozen=True)
class Walk:
    """The batch of a search, as a constraint or a method sees it. Every array has one row a seed.

    Args:
        seeds: Where each row started.
        state: Where it is now. This is continuous: not yet rounded or clipped.
        parameters: What `place` returned. `move` may replace entries.
        draws: Random numbers that depend on the seed and the step, and not on the batch:
            `uniform(purpose, columns)`, `integers(purpose, *limits)` and `normal(purpose, shape)`.
        leads: As (row, model): above 0 where the model answers as the search wants it to.
        target: The model that each row is to mislead.
    """

    seeds: Rows
    state: Rows
    parameters: dict[str, Array]
    draws: Draws
    leads: Array
    target: Array


class Constraint(ABC):
    """Says how an input may change. Implement `move` and `valid`; the rest is optional.

    `move` takes a step on a continuous state, and the models judge what `valid` makes of it.
    """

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
        """The next state of the `walk`, given the normalised `gradient` and the `step` size."""

    @abstractmethod
    def valid(self, state: Rows, seeds: Rows) -> Rows:
        """The input nearest to `state` that could exist, with the type of `seeds`."""

    def check(self, seeds: Rows) -> None:  # noqa: B027
        """Raise InputError if the constraint cannot apply to these seeds."""

    def start(self, seeds: Rows) -> Rows:
        """The state that stands for the `seeds` themselves."""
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


class BuiltIn(Constraint):
    """A constraint for which a method may have moves of its own."""

    epsilon: float | None = None  # the most that a value may move

    def describe(self) -> dict[str, Any]:
        return super().describe() | ({} if self.epsilon is None else {"epsilon": self.epsilon})

    def fitted(
        self, seeds: Rows, channels_first: bool = False, columns: Sequence[str] | None = None
    ) -> Self:
        """A copy in which what the caller left open is worked out from all the seeds."""
        return self


def has_own_moves(constraint: Constraint) -> bool:
    """Whether a user's subclass of a built-in constraint says itself where an input may go."""
    return isinstance(constraint, BuiltIn) and overrides(constraint, "move", "place", "start")


def _joined(subclass: type, form: type[BuiltIn]) -> type[BuiltIn]:
    return type(subclass.__name__, (subclass, form), {"__module__": subclass.__module__})


def variant(constraint: Constraint, variants: Mapping[type[BuiltIn], type[BuiltIn]]) -> Constraint:
    """A method's form of a built-in constraint. What a subclass overrides comes before it."""
    kind, base = type(constraint), built_in_base(constraint)
    if base not in variants or has_own_moves(constraint):
        return constraint
    form = variants[base]
    varied = object.__new__(form if kind is base else _joined(kind, form))
    vars(varied).update(vars(constraint))
    return varied


def within(constraint: Constraint, epsilon: float) -> Constraint:
    """A copy under which no value moves by more than `epsilon`."""
    if not 0 < epsilon < np.inf:
        raise InputError(f"epsilon is {epsilon}. Give a number above 0.")
    if not isinstance(constraint, BuiltIn) or constraint.columns is not None:
        raise InputError(f"The constraint '{constraint.name}' has no epsilon. Leave it out.")
    narrowed = copy.copy(constraint)
    narrowed.epsilon = float(epsilon)
    return narrowed
