"""A method with some parts exchanged, for the arguments of `generate` that ask for that."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from deepxplore.constraints.base import Constraint, Walk
from deepxplore.constraints.draws import Draws
from deepxplore.errors import require_choice
from deepxplore.networks.model import Model
from deepxplore.rows import Array, Rows
from deepxplore.search.methods.base import FoundWhen, Method, NeuronDraw, Score
from deepxplore.search.methods.paper import Paper, RandomSteps
from deepxplore.search.methods.released import Released
from deepxplore.search.methods.strong import Strong
from deepxplore.search.oracles import Oracle

Judge = Literal["valid", "raw"]
Moves = Literal["paper", "released", "guided"]
_MOVES = {"paper": Paper(), "released": Released(), "guided": Strong()}


class Changes(NamedTuple):
    """None keeps the method's own."""

    score: Score | Literal["random"] | None
    neuron_draw: NeuronDraw | None
    judge: Judge | None
    found_when: FoundWhen | None
    moves: Moves | None
    shrink_passes: int | None


class Varied(Method):
    def __init__(self, method: Method, changes: Changes) -> None:
        require_choice("judge", changes.judge or "valid", Judge)
        require_choice("moves", changes.moves or "paper", Moves)
        self.method, self.name = method, method.name
        self.changes = {k: v for k, v in changes._asdict().items() if v is not None}
        self.usual_max_steps, self.usual_lambda2 = method.usual_max_steps, method.usual_lambda2
        self.score = None if changes.score == "random" else changes.score or method.score
        self.neuron_draw = changes.neuron_draw or method.neuron_draw
        self.found_when = changes.found_when or method.found_when
        self.judges_valid = changes.judge == "valid" if changes.judge else method.judges_valid
        self.shrink_passes = self.changes.get("shrink_passes", method.shrink_passes)
        self._stepping = RandomSteps() if changes.score == "random" else method
        self._constraining = _MOVES[changes.moves] if changes.moves else method

    def move(self, walk: Walk, gradient: Array, constraint: Constraint, step: float) -> Rows:
        return self._stepping.move(walk, gradient, constraint, step)

    @property
    def leaves_gradient_to_constraint(self) -> bool:
        return self._stepping.leaves_gradient_to_constraint

    def place(self, seeds: Rows, draws: Draws) -> dict[str, Array]:
        return self.method.place(seeds, draws)

    def constrain(self, constraint: Constraint, models: Sequence[Model]) -> Constraint:
        own = self._constraining.constrain(constraint, models)
        return constraint if own.encoded_state and self.judges_valid else own

    def orient(self, oracle: Oracle) -> Oracle:
        return self.method.orient(oracle)

    def describe(self) -> dict[str, object]:
        return self.method.describe() | self.changes
