"""Moving found inputs back toward their seeds for as long as they stay differences."""

from itertools import product

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array, Rows
from deepxplore.search import batch as batches
from deepxplore.search import thinning
from deepxplore.search.batch import Batch
from deepxplore.search.climb import Climb
from deepxplore.search.constraints.base import Constraint
from deepxplore.search.constraints.features import AddFeatures
from deepxplore.search.constraints.pictures import Light

FIRST_CUT = 0.4  # the share of the change that one try gives up
# What a failure leaves of the cut, and the smallest cut. Thinning learns from its failures.
GIVING_UP, GIVING_UP_THINNING = (0.5, 0.01), (0.8, 0.03)
SWEEP_STEP = 10  # grey levels


def _fewer_bits(constraint: AddFeatures, work: Batch) -> Rows:
    """Take back `cut` of the added bits, and at least one."""
    row, position = constraint.added(work["inputs"], work["seeds"])
    order = np.lexsort((position, work["gradient"][row, position], row))
    row, position = row[order], position[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)
    kept = rank >= np.ceil(work["cut"] * np.bincount(row, minlength=len(work["cut"])))[row]
    return constraint.add(work["seeds"], row[kept], position[kept])


def _cut_back(constraint: Constraint, work: Batch) -> Rows:
    """The smallest difference so far, less `cut` of its change."""
    if isinstance(constraint, AddFeatures):
        return _fewer_bits(constraint, work)
    seeds = constraint.start(work["seeds"])
    change = (work["state"] - seeds) * rows.per_row(1 - work["cut"], seeds)
    return (seeds + change).astype(seeds.dtype)


def _try(climb: Climb, work: Batch, state: Rows, cut_after_failure: Array) -> Batch:
    """Judge the states, and keep those that are smaller differences. The rows change order."""
    inputs = climb.constraint.valid(state, work["seeds"])
    outputs, _, gradient, *_ = climb.evaluate(work, inputs, work["neurons"])
    held = climb.is_found(work, outputs)
    distance = rows.distance(inputs, work["seeds"], climb.constraint.unit)
    work = work | {"passes": work["passes"] + 1, "held": held, "last_gradient": gradient}
    smaller = {"state": state, "inputs": inputs, "outputs": outputs, "gradient": gradient}
    is_better = held & (distance < work["distance"])
    return batches.join(
        [
            batches.take(work | smaller | {"distance": distance}, is_better),
            batches.take(work | {"cut": cut_after_failure}, ~is_better),
        ]
    )


def _narrow(climb: Climb, work: Batch, thin: thinning.Thinnable | None = None) -> Batch:
    """Cut each change back until the cut is too small to matter."""
    constraint, done = climb.constraint, []
    left, smallest_cut = GIVING_UP_THINNING if thin else GIVING_UP
    while True:
        going = (work["cut"] >= smallest_cut) & (work["passes"] < work["last_pass"])
        done.append(batches.take(work, ~going))
        if not going.any():
            return batches.join(done)
        work = batches.take(work, going)
        own = thinning.next_try(thin, work) if thin else {"state": _cut_back(constraint, work)}
        state = own.pop("state")
        work = _try(climb, work | own, state, work["cut"] * left)


def _sweep(climb: Climb, light: Light, work: Batch) -> Batch:
    """Try each nearer brightness that `paper` could step on. Cutting back sees only one side."""
    budget = climb.settings.max_steps + 1
    for levels, sign in product(range(SWEEP_STEP, 256, SWEEP_STEP), (1, -1)):
        state = light.start(work["seeds"]) + sign * levels * light.stride
        distance = rows.distance(light.valid(state, work["seeds"]), work["seeds"], light.unit)
        going = (distance > 0) & (distance < work["distance"]) & (work["passes"] < budget)
        if going.any():
            tried = batches.take(work, going)
            afresh = {
                "cut": np.full(batches.size(tried), FIRST_CUT),
                "last_pass": np.minimum(tried["last_pass"] + 1, budget),  # not one of the cuts
            }
            tried = _try(climb, tried | afresh, state[going], tried["cut"])
            work = batches.join([tried, batches.take(work, ~going)])
    return work


def shrink(climb: Climb, found: Batch) -> Batch:
    """The rows with smaller inputs. Every try is a pass, and is paid from the seed's steps."""
    settings, constraint, count = climb.settings, climb.constraint, batches.size(found)
    work = found | {
        "place": np.arange(count),
        "cut": np.full(count, FIRST_CUT),
        "last_pass": np.minimum(found["passes"] + settings.shrink_passes, settings.max_steps + 1),
        "distance": rows.distance(found["inputs"], found["seeds"], constraint.unit),
        "held": np.ones(count, bool),
        "last_gradient": found["gradient"],
    }
    if constraint.shrinks == "thin" and isinstance(constraint, thinning.Thinnable):
        work = _narrow(climb, work | thinning.start(constraint, found), constraint)
    else:
        work = _narrow(climb, work)
    if isinstance(constraint, Light):
        work = _narrow(climb, _sweep(climb, constraint, work))
    return batches.take(work, np.argsort(work["place"]))
