"""The constraints as the authors' code applies them: in the models' units, and unbounded."""

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array
from deepxplore.search.constraints.base import Constraint, Walk, recast
from deepxplore.search.constraints.features import AddAllFeatures, AddFeatures, Features
from deepxplore.search.constraints.pictures import Dirt, Light, Occlusion, Unconstrained
from deepxplore.search.draws import Draws


class ReleasedPixels(Unconstrained):
    def whole(self, values: Array) -> Array:
        return np.asarray(np.floor(values))


class ReleasedLight(ReleasedPixels, Light):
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

    def __init__(self, constraint: Features) -> None:
        self.rules = constraint.rules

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


_VARIANTS: dict[type[Constraint], type[Constraint]] = {
    Unconstrained: ReleasedPixels,
    Light: ReleasedLight,
    Occlusion: ReleasedOcclusion,
    Dirt: ReleasedDirt,
    AddFeatures: AddAllFeatures,
}


def released(constraint: Constraint, light_gain: float = 1.0) -> Constraint:
    """The authors' form of a built-in constraint; any other is returned as it is."""
    variant = recast(constraint, _VARIANTS)
    if variant is not constraint and isinstance(variant, ReleasedPixels):
        variant.stride = float(variant.unit)
        if isinstance(variant, ReleasedLight):
            variant.gain = light_gain
    return variant
