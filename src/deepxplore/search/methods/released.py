"""What the authors' code does: unbounded steps in the models' units, judged before any rounding."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from deepxplore import rows
from deepxplore.constraints.base import BuiltIn, Constraint, Walk, variant
from deepxplore.constraints.draws import Draws
from deepxplore.constraints.features import AddAllFeatures, AddFeatures, Features
from deepxplore.constraints.pictures import Dirt, Light, Occlusion, Unconstrained
from deepxplore.feature_rules import Rules
from deepxplore.networks.model import Model
from deepxplore.rows import Array
from deepxplore.search.methods.base import Method, Score
from deepxplore.search.oracles import Oracle, pushing_down


class ReleasedPixels(Unconstrained):
    def whole(self, values: Array) -> Array:
        return np.asarray(np.floor(values))


class ReleasedLight(ReleasedPixels, Light):
    stride: float
    gain = 1.0

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        shift = step * self.stride * self.gain * rows.flat(gradient).mean(axis=1)
        return np.asarray(walk.state + rows.per_row(shift, gradient))


class ReleasedOcclusion(ReleasedPixels, Occlusion):
    def place(self, seeds: Array, draws: Draws) -> dict[str, Array]:
        return {"rectangle": self.rectangles(np.zeros((len(seeds), 2), np.int64))}


class ReleasedDirt(ReleasedPixels, Dirt):
    pass


class EncodedFeatures(Features):
    """The state is the encoded row, which the authors' code never rounds again."""

    encoded_state = True

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.unit = 1.0

    def start(self, seeds: Array) -> Array:
        return self.rules.encode(seeds)

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        return np.asarray(walk.state + step * self.allowed(gradient))

    def _raw(self, state: Array, seeds: Array) -> Array:
        # The encoding loses precision, so a feature that never moved keeps the seed's value.
        raw = state * self.rules.deviation + self.rules.mean
        return np.where(state == self.start(seeds), seeds, raw)

    def valid(self, state: Array, seeds: Array) -> Array:
        return super().valid(self._raw(state, seeds), seeds)

    def out_of_range(self, state: Array, seeds: Array) -> Array:
        return super().out_of_range(self._raw(state, seeds), seeds)


_VARIANTS: dict[type[BuiltIn], type[BuiltIn]] = {
    Unconstrained: ReleasedPixels,
    Light: ReleasedLight,
    Occlusion: ReleasedOcclusion,
    Dirt: ReleasedDirt,
    AddFeatures: AddAllFeatures,
}


@dataclass(frozen=True, kw_only=True)
class Released(Method):
    """The authors' code. It judges an unclipped tensor, so a result may not survive saving.

    Where all models standardise a table in the same first layer, it steps behind that layer.

    Args:
        score: The code climbs the `logit`, but on ImageNet the `probability`.
        light_gain: What a step of `Light` is multiplied by: 500 on Driving, 10,000 on ImageNet.
    """

    score: Score = "logit"
    light_gain: float = 1.0

    name = "released"
    found_when = "any"
    neuron_draw = "seed"
    judges_valid = False
    usual_max_steps = 50
    usual_lambda2 = 0.1

    def constrain(self, constraint: Constraint, models: Sequence[Model]) -> Constraint:
        if type(constraint) is Features and (encoding := _shared_encoding(models)):
            encoded = EncodedFeatures(dataclasses.replace(constraint.rules, **encoding))
            encoded.epsilon = constraint.epsilon
            return encoded
        constraint = variant(constraint, _VARIANTS)
        if isinstance(constraint, ReleasedPixels):
            constraint.stride = constraint.unit
        if isinstance(constraint, ReleasedLight):
            constraint.gain = self.light_gain
        return constraint

    def orient(self, oracle: Oracle) -> Oracle:
        return pushing_down(oracle)


def _shared_encoding(models: Sequence[Model]) -> Mapping[str, Any] | None:
    first = models[0].encoding or {}
    same = all(
        model.encoding and np.array_equal(model.encoding[name], values)
        for model in models
        for name, values in first.items()
    )
    return first if same else None
