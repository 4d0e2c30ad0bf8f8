"""What one model's answers show about how another is to be fed or read."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from deepxplore.errors import InputError
from deepxplore.io.load import Inputs
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.model import Model, raw_outputs
from deepxplore.rows import Array, Rows

ASKED = 64  # inputs
_BY_CHANCE = 0.01
_THE_SAME_VALUES = 0.05  # of their spread; eight bits stay well within this


def outputs_on(model: Model, sample: Rows) -> Array:
    return np.asarray(np.nan_to_num(raw_outputs([model], sample)[:, 0]), np.float64)


def clearly_nearer(first: Model, second: Model, peer: Model, sample: Rows) -> bool:
    """Whether the first's outputs are nearer to the peer's, by half and by more than chance."""
    if peer.output_size != first.output_size:
        return False
    theirs = outputs_on(peer, sample)
    near, far = (np.abs(outputs_on(x, sample) - theirs).sum(axis=1) for x in (first, second))
    wins, losses = int((near < far).sum()), int((near > far).sum())
    is_beyond_chance = stats.binom.sf(wins - 1, wins + losses, 0.5) < _BY_CHANCE
    # A few inputs are enough if the two are the same model.
    return bool(near.sum() < far.sum() / (2 if is_beyond_chance else 100))


def require_known_task(models: Sequence[Model], inputs: Inputs, unless_alike: bool = True) -> None:
    """Before models are said to agree: their classes may, while their values do not."""
    ours = [x for x in models if isinstance(x, Adaptable) and x.task_is_guessed]
    if len(ours) < len(models) or inputs.labels is not None or inputs.class_names:
        return
    sample = inputs.sample(8 * ASKED)
    first, *others = (outputs_on(model.for_task("regression"), sample) for model in ours)
    gap = max(np.abs(each - first).mean() for each in others)
    if not unless_alike or gap > _THE_SAME_VALUES * first.std(axis=0).mean() + 1e-6:
        raise InputError(
            f"{models[0].name}: nothing says whether it gives values or the scores of classes. If "
            "it is a regressor, say how far apart answers must be to differ: --tolerance, or "
            f"oracle=Tolerance(...). If not, say so: --task {ours[0].task}, or "
            f"oracle={'MultiLabel' if ours[0].multi_label else 'Classes'}()."
        )
