"""The algorithm as the paper describes it, and a control for it that ignores the gradient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from deepxplore.constraints.base import Constraint, Walk, variant
from deepxplore.constraints.features import AddAllFeatures, AddFeatures
from deepxplore.constraints.pictures import Dirt
from deepxplore.errors import require_choice
from deepxplore.networks.model import Model
from deepxplore.rows import Array, Rows
from deepxplore.search.methods.base import FoundWhen, Method, NeuronDraw
from deepxplore.search.oracles import Oracle, pushing_down

DirtTurns = Literal["darker", "black"]
Add = Literal["best", "all"]
Push = Literal["away", "down"]


class BlackDirt(Dirt):
    """The square turns black at once, as in the paper's Figure 8."""

    def darker(self, squares: Array, step: float) -> Array:
        return np.full_like(squares, self.in_rectangle(self.bounds[0]))

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "black": True}


@dataclass(frozen=True, kw_only=True)
class Paper(Method):
    """Climbs the joint objective on probabilities, and judges the input that is stored.

    The pipeline reads the paper as `found_when="apart", dirt_turns="black", add="all",
    push="down"`.

    Args:
        found_when: What counts as found; see `Method`.
        neuron_draw: A new neuron at each `step`, or one for each `seed`.
        dirt_turns: A square of `Dirt` gets `darker` by one step, or turns `black`.
        add: A step of `AddFeatures` adds the `best` bit, or `all` that help.
        push: Under `Steering`, the target is pushed `away` from the seed's side, or `down`.
    """

    found_when: FoundWhen = "target"
    neuron_draw: NeuronDraw = "step"
    dirt_turns: DirtTurns = "darker"
    add: Add = "best"
    push: Push = "away"

    name = "paper"
    usual_lambda2 = 0.1

    def __post_init__(self) -> None:
        require_choice("dirt_turns", self.dirt_turns, DirtTurns)
        require_choice("add", self.add, Add)
        require_choice("push", self.push, Push)

    def constrain(self, constraint: Constraint, models: Sequence[Model]) -> Constraint:
        # Within an epsilon, a square cannot turn black.
        if self.dirt_turns == "black" and getattr(constraint, "epsilon", None) is None:
            constraint = variant(constraint, {Dirt: BlackDirt})
        if self.add == "all":
            constraint = variant(constraint, {AddFeatures: AddAllFeatures})
        return constraint

    def orient(self, oracle: Oracle) -> Oracle:
        return pushing_down(oracle) if self.push == "down" else oracle


class RandomSteps(Paper):
    """Noise takes the place of the gradient."""

    score = None

    def move(self, walk: Walk, gradient: Array, constraint: Constraint, step: float) -> Rows:
        return constraint.move(walk, walk.draws.normal("gradient", gradient.shape[1:]), step)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"score": "random"}
