"""What `strong` does for two classifiers that almost agree, such as a model and its export.

Large steps jump over the thin layer in which they differ. Newton's steps land in it, and rounding
at random lets each try land somewhere else.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deepxplore import rows
from deepxplore.constraints.base import BuiltIn, Constraint, Walk, has_own_moves, variant
from deepxplore.constraints.features import Features
from deepxplore.constraints.pictures import Dirt, Occlusion, Unconstrained
from deepxplore.networks.model import Model, raw_outputs
from deepxplore.rows import Array, Rows
from deepxplore.search.methods.strong import GuidedOcclusion, Strong, best_corners, box_sums
from deepxplore.subclasses import built_in_base

MOST_APART = 0.15  # of the usual lead: how far the two models' leads may be from each other
_PROBED_SEEDS = 32
LONGEST_STEP = 3.0  # times the `step`, as the root mean square over the values that may move
STEPS_WITHOUT_NOISE, NOISE = 6, 0.02  # after these, noise grows by this share of a `step` each step


def newton(
    state: Array, start: Array, slope: Array, low: Array, high: Array, longest: float
) -> Array:
    """The nearest to `start`, within the limits, where `slope` promises 1 more than at `state`."""
    moved, slope = np.clip(start, low, high), slope.astype(np.float64)
    for _ in range(4):  # what the limits cut off is made up by the values that are still free
        free = slope * np.where(slope > 0, moved < high, moved > low)
        left = 1 - rows.flat(slope * (moved - state)).sum(axis=1)
        size = left / (rows.flat(free**2).sum(axis=1) + 1e-300)
        moved = np.clip(moved + rows.per_row(size, free) * free, low, high)
    change = moved - state
    length = np.sqrt(rows.flat(change**2).sum(axis=1) / rows.flat(low < high).sum(axis=1).clip(1))
    return np.asarray(state + change * rows.per_row(longest / np.maximum(length, longest), change))


def _step(
    walk: Walk,
    state: Array,
    gradient: Array,
    limits: Sequence[float | Array],
    unit: float | Array,
    whole: bool | Array,
    step: float,
) -> Array:
    """Newton's step in the `unit` of each value, with noise, and rounded at random if `whole`."""
    unit = np.where(np.greater(unit, 0), unit, 1)
    low, high = (np.broadcast_to(end, state.shape) for end in limits)
    start = state / unit
    loudness = NOISE * step * np.clip(walk.draws.step - STEPS_WITHOUT_NOISE, 0, 25)
    if loudness.any():  # it comes first, so that Newton's step makes up for it
        start += rows.per_row(loudness, state) * walk.draws.normal("noise", state.shape[1:])
    longest = LONGEST_STEP * step
    moved = unit * newton(state / unit, start, gradient * unit, low / unit, high / unit, longest)
    chance = walk.draws.uniform("rounding", state[0].size).reshape(state.shape)
    moved = np.where(whole & (moved != walk.seeds), np.floor(moved + chance), moved)
    return np.asarray(np.clip(moved, low, high), state.dtype)


def _in_grey_levels(
    constraint: Unconstrained, walk: Walk, state: Array, gradient: Array, free: Array, step: float
) -> Array:
    limits = [np.where(free, end, state) for end in constraint.limits(walk.seeds)]
    is_whole = walk.seeds.dtype.kind != "f"
    return _step(walk, state, gradient, limits, constraint.stride, is_whole, step)


class NewtonPixels(Unconstrained):
    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        return _in_grey_levels(self, walk, walk.state, gradient, np.array(True), step)


class NewtonOcclusion(GuidedOcclusion):
    shrinks = ""

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        state, nowhere = self.start_rounds(walk, gradient), np.zeros(gradient.shape, bool)
        free = self.paste(nowhere, walk.parameters["rectangle"], np.array(True))
        return _in_grey_levels(self, walk, state, gradient, free, 3 * step)


class NewtonDirt(Dirt):
    """The most helpful square darkens as far as is needed. Past the middle, all dirt fades."""

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        darkest = np.maximum(walk.state - step * self.stride, self.limits(walk.seeds)[0])
        corners = best_corners(box_sums(gradient * (darkest - walk.state), self))
        darker = self.paste(walk.state, corners, self.inside(darkest, corners))
        is_target = np.arange(2) == walk.target[:, None]
        is_past = rows.per_row(walk.leads[is_target] > walk.leads[~is_target], darker)
        change = np.where(is_past, walk.seeds, darker) - walk.state
        share = 1 / np.maximum(rows.flat(gradient * change).sum(axis=1), 1)
        moved = walk.state + rows.per_row(share, change) * change
        if walk.seeds.dtype.kind != "f":
            moved = np.floor(
                moved + walk.draws.uniform("rounding", moved[0].size).reshape(moved.shape)
            )
        return np.asarray(moved, walk.state.dtype)


class NewtonFeatures(Features):
    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        state = self.start(self.valid(walk.state, walk.seeds))
        whole = self.rules.whole | (walk.seeds.dtype.kind != "f")
        limits = self.limits(walk.seeds)
        return _step(walk, state, gradient, limits, self.rules.deviation, whole, 3 * step)


_VARIANTS: dict[type[BuiltIn], type[BuiltIn]] = {
    Unconstrained: NewtonPixels,
    Occlusion: NewtonOcclusion,
    Dirt: NewtonDirt,
    Features: NewtonFeatures,
}


@dataclass(frozen=True, kw_only=True)
class NearTwins(Strong):
    """Its finds are near their seeds as they come, and would not survive shrinking."""

    shrink_passes: int = 0

    score = "boundary"

    def move(self, walk: Walk, gradient: Array, constraint: Constraint, step: float) -> Rows:
        return constraint.move(walk, gradient, step)

    def constrain(self, constraint: Constraint, models: Sequence[Model]) -> Constraint:
        return variant(constraint, _VARIANTS)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"moves": "newton"}


def are_near_twins(models: Sequence[Model], seeds: Rows, constraint: Constraint) -> bool:
    """Whether Newton's steps suit these models and this constraint."""
    can_step = built_in_base(constraint) in _VARIANTS and not has_own_moves(constraint)
    if len(models) != 2 or models[0].regression or not can_step:
        return False
    # Of a model with no gradient, something is known only where the other changes its answer.
    return not all(model.has_gradient for model in models) or almost_agree(models, seeds)


def almost_agree(models: Sequence[Model], seeds: Rows) -> bool:
    """Whether two classifiers' answers lead by nearly the same."""
    outputs = np.clip(np.nan_to_num(raw_outputs(models, seeds[:_PROBED_SEEDS])), 1e-30, None)
    if models[0].multi_label:
        leads = np.log(outputs / np.maximum(1 - outputs, 1e-7))
    else:
        best = np.argsort(outputs[:, :1], axis=2)[..., -2:]
        leads = np.diff(np.log(np.take_along_axis(outputs, best, 2)), axis=2)
    return bool(np.median(np.ptp(leads, axis=1)) < MOST_APART * np.median(np.abs(leads)))
