"""What each column of a table may do, and the encoding that the PDF models expect."""

from dataclasses import dataclass

import numpy as np

from deepxplore.rows import Array


@dataclass(frozen=True, eq=False)
class Rules:
    """One entry a feature in every field."""

    names: tuple[str, ...]
    whole: Array  # integers and booleans
    boolean: Array
    may_rise: Array
    may_fall: Array
    low: Array
    high: Array
    mean: Array
    deviation: Array

    def encode(self, raw: Array) -> Array:
        """Standardise, then round integers half away from zero and cut booleans at 0.5."""
        standard = (raw - self.mean) / self.deviation
        rounded = np.sign(standard) * np.floor(np.abs(standard) + 0.5)
        encoded = np.where(self.whole, rounded, standard)
        return np.asarray(np.where(self.boolean, standard >= 0.5, encoded))
