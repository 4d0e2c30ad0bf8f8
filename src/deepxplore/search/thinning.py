"""Thinning a change: the climb goes on, within an L1 distance that narrows with each success.

A try that fails is the start of the next. In a rough model, going back to the last success would
fail in the same way again. Only values that the find had changed may move.
"""

from dataclasses import dataclass

import numpy as np

from deepxplore import rows
from deepxplore.constraints.features import Features
from deepxplore.constraints.pictures import Unconstrained
from deepxplore.rows import Array
from deepxplore.search.columns import Columns

Thinnable = Unconstrained | Features

MOMENTUM = 0.5
STRIDE, STRIDE_POWER = 2.4, 0.75  # a step is STRIDE x cut ** STRIDE_POWER times the change's length
_HALVINGS = 18


def within(change: Array, low: Array, high: Array, radius: Array) -> Array:
    """The nearest rows between `low` and `high` whose absolute values sum to at most `radius`."""
    amount, room = np.abs(change), np.where(change > 0, high, -low)
    too_little, enough = np.zeros_like(amount[:, :1]), amount.max(axis=1, keepdims=True)
    for _ in range(_HALVINGS):
        taken = (too_little + enough) / 2
        fits = np.clip(amount - taken, 0, room).sum(axis=1, keepdims=True) <= radius[:, None]
        too_little, enough = np.where(fits, too_little, taken), np.where(fits, taken, enough)
    return np.asarray(np.sign(change) * np.clip(amount - enough, 0, room))


@dataclass(frozen=True)
class Thinning(Columns):
    """The last try of each row. Its arrays are flat, and in the constraint's unit."""

    change: Array
    low: Array
    high: Array
    heading: Array
    radius: Array

    @classmethod
    def start(cls, constraint: Thinnable, seeds: Array, inputs: Array) -> "Thinning":
        seeds = constraint.start(seeds)
        change, low, high = (
            rows.flat(np.where(inputs == seeds, 0, (end - seeds) / constraint.unit))
            for end in (inputs, *constraint.limits(seeds))
        )
        return cls(change, low, high, np.zeros_like(change), np.abs(change).sum(axis=1))

    def next(self, slope: Array, distance: Array, cut: Array, held: Array) -> "Thinning":
        """`distance` is of the smallest difference so far, and `held` says if this try was one."""
        change, low, high, slope = self.change, self.low, self.high, rows.flat(slope)
        narrower = np.minimum(self.radius, distance) * (1 - cut)
        wider = np.minimum(self.radius * (1 + cut / 2), distance * (1 - cut / 2))
        radius = np.where(held, narrower, wider)

        slope = slope * np.where(slope > 0, change < high, change > low)
        heading = MOMENTUM * self.heading + (1 - MOMENTUM) * slope / (_length(slope) + 1e-30)
        stride = (STRIDE * cut[:, None] ** STRIDE_POWER * _length(change)).astype(change.dtype)
        return Thinning(
            within(change + stride * heading, low, high, radius), low, high, heading, radius
        )


def _length(values: Array) -> Array:
    return np.asarray(np.linalg.norm(values, axis=1, keepdims=True))
