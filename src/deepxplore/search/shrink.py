"""Moving found inputs back toward their seeds for as long as they stay differences."""

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array, Rows
from deepxplore.search import batch as batches
from deepxplore.search.batch import Batch
from deepxplore.search.climb import Climb
from deepxplore.search.constraints.base import Constraint
from deepxplore.search.constraints.features import AddFeatures

FIRST_CUT, SMALLEST_CUT = 0.4, 0.01  # the share of the change that one try gives up


def _thinned(constraint: Constraint, change: Array, gradient: Array, cut: Array) -> Array:
    """Give up `cut` of each row's L1 distance, where it does least for the objective."""
    amount = rows.flat(np.abs(change) / constraint.unit)
    order = np.argsort(rows.flat(gradient * constraint.unit * np.sign(change)), 1, kind="stable")
    ranked = np.take_along_axis(amount, order, 1)
    total = ranked.cumsum(axis=1)
    kept = np.empty_like(amount)
    np.put_along_axis(kept, order, np.clip(total - cut[:, None] * total[:, -1:], 0, ranked), 1)
    return np.asarray(change * (kept / np.where(amount == 0, 1, amount)).reshape(change.shape))


def _fewer_bits(constraint: AddFeatures, work: Batch) -> Rows:
    """Take back `cut` of the added bits, and at least one."""
    row, position = constraint.added(work["inputs"], work["seeds"])
    order = np.lexsort((position, work["gradient"][row, position], row))
    row, position = row[order], position[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)
    kept = rank >= np.ceil(work["cut"] * np.bincount(row, minlength=len(work["cut"])))[row]
    return constraint.add(work["seeds"], row[kept], position[kept])


def _smaller(constraint: Constraint, work: Batch) -> Rows:
    if isinstance(constraint, AddFeatures):
        return _fewer_bits(constraint, work)
    seeds = constraint.start(work["seeds"])
    if constraint.shrinks == "scale":
        change = (work["state"] - seeds) * rows.per_row(1 - work["cut"], seeds)
    else:
        change = _thinned(constraint, work["inputs"] - seeds, work["gradient"], work["cut"])
    return (seeds + change).astype(seeds.dtype)


def shrink(climb: Climb, found: Batch) -> Batch:
    """The rows with smaller inputs. Every try is a pass, and is paid from the seed's steps."""
    settings, constraint = climb.settings, climb.constraint
    last_pass = np.minimum(found["passes"] + settings.shrink_passes, settings.max_steps + 1)
    extra = {"cut": np.full(len(last_pass), FIRST_CUT), "last_pass": last_pass}
    work, done = found | extra | {"place": np.arange(len(last_pass))}, []
    while True:
        going = (work["cut"] >= SMALLEST_CUT) & (work["passes"] < work["last_pass"])
        done.append(batches.take(work, ~going))
        if not going.any():
            finished = batches.join(done)
            return batches.take(finished, np.argsort(finished["place"]))
        work = batches.take(work, going)
        state = _smaller(constraint, work)
        inputs = constraint.valid(state, work["seeds"])
        outputs, _, gradient = climb.evaluate(work, inputs, work["neurons"])
        holds = climb.is_found(work, outputs) & (rows.changed(inputs, work["inputs"]) > 0)
        work["passes"] = work["passes"] + 1
        smaller = {"state": state, "inputs": inputs, "outputs": outputs, "gradient": gradient}
        work = batches.join(
            [
                batches.take(work | smaller, holds),
                batches.take(work | {"cut": work["cut"] / 2}, ~holds),
            ]
        )
