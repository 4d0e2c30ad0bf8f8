"""What guides a search beside the disagreement: goals that its finds should come to cover."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from deepxplore.coverage.profile import neuron_values
from deepxplore.errors import InputError
from deepxplore.networks.model import Model
from deepxplore.rows import Array, Rows


class Criterion(ABC):
    """A coverage criterion. Implement `covers`; by default a goal is to raise one neuron.

    At each step a search draws, for each model, a goal that no find has covered, and climbs the
    neuron that `aim` names for it. A criterion keeps no state: the search tracks what is covered.
    """

    name = "custom"

    @abstractmethod
    def covers(self, model: Model, inputs: Rows) -> Array:
        """Which of the `model`'s goals each of the `inputs` covers, as booleans (input, goal)."""

    def goals(self, model: Model) -> int:
        """How many goals the `model` has."""
        return model.neurons

    def aim(self, model: Model, goals: Array, inputs: Rows) -> tuple[Array, Array]:
        """For each row's goal and current input: a neuron, and 1 to raise it or -1 to lower it."""
        return goals, np.ones(len(goals))

    def describe(self) -> dict[str, object]:
        """What a suite records among its settings."""
        return {"criterion": self.name}


@dataclass(frozen=True)
class NeuronCoverage(Criterion):
    """DeepXplore's criterion: every neuron should be active for some input.

    Args:
        threshold: A neuron is active when its scaled value, from 0 to 1, is strictly above this.
    """

    threshold: float = 0.0

    name = "neuron coverage"

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"threshold is {self.threshold}. Give a share from 0 to 1.")

    def covers(self, model: Model, inputs: Rows) -> Array:
        return neuron_values(model, inputs) > self.threshold

    def describe(self) -> dict[str, object]:
        return {"threshold": self.threshold}
