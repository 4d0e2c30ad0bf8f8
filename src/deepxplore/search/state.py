"""What a search knows of each attempt. An attempt is the search from one seed, in one cycle."""

from dataclasses import dataclass

from deepxplore.rows import Array, Rows
from deepxplore.search.columns import Columns


@dataclass(frozen=True)
class Attempts(Columns):
    """Attempts that are pending, or in the batch. `Suite` explains the fields that it shares."""

    number: Array  # counted from 0, in the order of the seeds
    key: Array  # of its random draws
    seed_index: Array
    target: Array
    steps: Array
    passes: Array
    first_apart: Array
    outcome: Array
    seeds: Rows
    state: Rows  # continuous: not yet rounded or clipped
    seed_predictions: Array
    direction: Array  # the oracle's; zeros until the seed's first pass
    goals: Array  # (row, model): the criterion's, as drawn for the last step
    parameters: dict[str, Array]  # the constraint's and the method's own


@dataclass(frozen=True)
class Finished(Columns):
    """Attempts that have ended, with their last pass."""

    attempts: Attempts
    outputs: Array
    gradient: Array


@dataclass(frozen=True)
class Outcomes(Columns):
    """What a suite keeps of every attempt."""

    number: Array
    seed_index: Array
    target: Array
    outcome: Array
    steps: Array
    passes: Array
    first_apart: Array


@dataclass(frozen=True)
class Finds(Columns):
    """What a suite keeps of the attempts that found an input."""

    number: Array
    seeds: Rows
    inputs: Rows
    seed_index: Array
    target: Array
    steps: Array
    seed_predictions: Array
    predictions: Array
    survives: Array
    out_of_range: Array
    neurons: Array
    parameters: dict[str, Array]
