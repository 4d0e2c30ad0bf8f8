"""Moving found inputs back toward their seeds for as long as they stay differences."""

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array, Rows
from deepxplore.search import batch as batches
from deepxplore.search import thinning
from deepxplore.search.batch import Batch
from deepxplore.search.climb import Climb
from deepxplore.search.constraints.base import Constraint
from deepxplore.search.constraints.features import AddFeatures

FIRST_CUT = 0.4  # the share of the change that one try gives up
# What a failure leaves of the cut, and the smallest cut. Thinning learns from its failures.
GIVING_UP, GIVING_UP_THINNING = (0.5, 0.01), (0.8, 0.03)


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
    is_thinned = constraint.shrinks == "thin"
    thin = constraint if is_thinned and isinstance(constraint, thinning.Thinnable) else None
    work |= thinning.start(thin, found) if thin else {}
    left, smallest_cut = GIVING_UP_THINNING if thin else GIVING_UP
    done = []
    while True:
        going = (work["cut"] >= smallest_cut) & (work["passes"] < work["last_pass"])
        done.append(batches.take(work, ~going))
        if not going.any():
            finished = batches.join(done)
            return batches.take(finished, np.argsort(finished["place"]))
        work = batches.take(work, going)
        own = thinning.next_try(thin, work) if thin else {"state": _cut_back(constraint, work)}
        state = own.pop("state")
        work = _try(climb, work | own, state, work["cut"] * left)
