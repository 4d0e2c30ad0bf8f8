"""Thinning a change: the climb goes on, within an L1 distance that narrows with each success.

A try that fails is the start of the next. In a rough model, going back to the last success would
fail in the same way again. Only values that the find had changed may move.
"""

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array
from deepxplore.search.batch import Batch
from deepxplore.search.constraints.features import Features
from deepxplore.search.constraints.pictures import Unconstrained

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


def start(constraint: Thinnable, found: Batch) -> Batch:
    """The columns that `next_try` needs. They are flat, and in the constraint's unit."""
    seeds = constraint.start(found["seeds"])
    change, low, high = (
        rows.flat(np.where(found["inputs"] == seeds, 0, (end - seeds) / constraint.unit))
        for end in (found["inputs"], *constraint.limits(seeds))
    )
    own = {"change": change, "low": low, "high": high, "heading": np.zeros_like(change)}
    return own | {"radius": np.abs(change).sum(axis=1)}


def next_try(constraint: Thinnable, work: Batch) -> Batch:
    """The state to try, with the new columns."""
    change, low, high, cut = (work[name] for name in ("change", "low", "high", "cut"))
    narrower = np.minimum(work["radius"], work["distance"]) * (1 - cut)
    wider = np.minimum(work["radius"] * (1 + cut / 2), work["distance"] * (1 - cut / 2))
    radius = np.where(work["held"], narrower, wider)

    slope = rows.flat(work["last_gradient"] * constraint.unit)
    slope = slope * np.where(slope > 0, change < high, change > low)
    heading = MOMENTUM * work["heading"] + (1 - MOMENTUM) * slope / (_length(slope) + 1e-30)
    stride = (STRIDE * cut[:, None] ** STRIDE_POWER * _length(change)).astype(change.dtype)
    change = within(change + stride * heading, low, high, radius)

    seeds = constraint.start(work["seeds"])
    state = seeds + change.reshape(seeds.shape) * constraint.unit
    return {"state": state, "change": change, "heading": heading, "radius": radius}


def _length(values: Array) -> Array:
    return np.asarray(np.linalg.norm(values, axis=1, keepdims=True))
