"""Questions that are put to a model of any runtime, so that nothing is assumed of it."""

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.networks.model import Model, raw_outputs
from deepxplore.rows import Array, Rows

# As shares of an input's largest output: what rounding explains in float32, and in 16 bits.
ROUNDING, COARSE_ROUNDING = 1e-4, 0.05
ASKED_ALONE = 3  # inputs


def differ(first: Array, second: Array, by: float) -> bool:
    """Probabilities are compared by their logarithms, since a sure answer hides any change."""
    both = np.stack([first, second]).astype(np.float64)
    if (np.isfinite(both[0]) != np.isfinite(both[1])).any():
        return True
    both = np.where(np.isfinite(both), both, 0)
    if ((both >= 0) & (both <= 1)).all():
        both = np.log(both + 1e-6) - 1
    return bool((np.abs(both[0] - both[1]) > by * np.abs(both).max(axis=(0, 2))[:, None]).any())


def require_steady(model: Model, sample: Rows) -> None:
    """An input's answer must not hang on chance, on earlier calls or on the rest of its batch."""
    first, again = (raw_outputs([model], sample)[:, 0] for _ in range(2))
    if differ(first, again, 10 * ROUNDING):
        raise InputError(
            f"{model.name}: it answers the same input in two ways, so it has dropout or noise "
            "switched on, or keeps a state between calls. Save or export it for inference."
        )
    alone = [raw_outputs([model], row)[0] for row in rows.batches(sample[:ASKED_ALONE], 1)]
    if differ(first[:ASKED_ALONE], np.vstack(alone), COARSE_ROUNDING):
        raise InputError(
            f"{model.name}: its answer depends on the other inputs of a batch, as when a layer is "
            "called with training=True. Make it answer each input for itself."
        )
