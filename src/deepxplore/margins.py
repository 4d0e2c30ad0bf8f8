"""How much of a regressor's answer may be rounding. The search and the verifier both go by it."""

import numpy as np

from deepxplore.rows import Array

# A difference that rests on a smaller lead could vanish with the rounding on another machine.
CLEAR = 1e-4
_OF_THE_VALUE = 2e-6  # some twenty steps of float32


def margin(values: Array, gap: float | Array) -> Array:
    """For each row of (row, model, output): by how much a gap of this size may be off."""
    return np.asarray(CLEAR * gap + _OF_THE_VALUE * np.abs(values).max(axis=(1, 2), initial=0))
