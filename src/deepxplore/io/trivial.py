"""A model that knows nothing of the labels is being fed wrongly, or they are not its inputs'."""

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.io.load import Inputs
from deepxplore.io.preprocessing import may_be_pixels, other_modes
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.model import Model, answers_of, raw_outputs
from deepxplore.rows import Array

_FEWEST = 10  # inputs outside the commonest class; with fewer, a constant answer may be sound
_LEAST_KAPPA = 0.2


def _of_classes(said: Array, labels: Array, classes: int) -> bool | None:
    """None where the labels cannot tell."""
    count, accuracy = len(labels), (said == labels).mean()
    shares, given = (np.bincount(x, minlength=classes) / count for x in (labels, said))
    commonest = shares.max()
    if count * (1 - commonest) < _FEWEST - 0.5:
        return True if count >= _FEWEST and accuracy < min(commonest, 1 / classes) else None
    lead = max(3 * np.sqrt(commonest * (1 - commonest) / count), 0.05 * (1 - commonest))
    # A model of rare events may lose to the commonest answer, and yet know much: Cohen's kappa.
    kappa = (accuracy - shares @ given) / (1 - shares @ given)
    return bool(accuracy < commonest + lead and kappa < _LEAST_KAPPA)


def _of_values(said: Array, labels: Array) -> bool | None:
    if len(labels) < 2 * _FEWEST or not np.ptp(labels):
        return None
    errors = np.abs(np.nan_to_num(said, nan=np.inf) - labels)
    # The median too, so that a few wild answers or labels do not decide.
    return all(of(errors) >= of(np.abs(labels - labels.mean())) for of in (np.mean, np.median))


def is_trivial(model: Model, said: Array, labels: Array) -> bool:
    """Whether it does no better than the commonest answer or the mean, on half of its outputs."""
    if labels.ndim == 1:
        return bool(_of_classes(said, labels, model.output_size))
    pairs = zip(said.T, labels.T, strict=True)
    each = [
        _of_values(x, y) if model.regression else _of_classes(1 * x, 1 * y, 2) for x, y in pairs
    ]
    return each.count(True) >= max(each.count(False), 1)


def _said(model: Model, inputs: Inputs, places: Array) -> Array:
    parts = [raw_outputs([model], inputs.rows[x], np.float64) for x in rows.batches(places, 1024)]
    return answers_of(model, np.concatenate(parts)[:, 0])


def _likely_cause(model: Model, inputs: Inputs, labels: Array, places: Array, said: Array) -> str:
    if model.output_size == 2 and labels.ndim == 1 and not is_trivial(model, said, 1 - labels):
        return "The two classes seem to be coded the other way round. Give --classes in its order."
    if isinstance(model, Adaptable) and may_be_pixels(inputs):
        for other in other_modes(model):
            if not is_trivial(model, _said(other, inputs, places), labels):
                return f"It does better with --preprocess {other.preprocess}."
    causes = ["the labels are not in the inputs' order", "the values are on another scale"]
    if len(inputs.rows.shape) == 2:
        causes.append("the columns are in another order than it was trained on")
    else:
        causes.append("its channels are elsewhere (--channels)")
    if said.ndim == 1 and np.bincount(said).max() > 0.9 * len(said):
        return f"It gives nearly all one answer, so check whether {' or '.join(causes[1:])}."
    return f"Check whether {', or '.join(causes)}."


def require_skill(model: Model, inputs: Inputs, places: Array, said: Array) -> None:
    """It has `said` this of the inputs at the `places`. A weak model may need all to show skill."""
    labels, count = inputs.labels, rows.count(inputs.rows)
    assert labels is not None
    if not is_trivial(model, said, labels[places]):
        return
    if len(places) == count or is_trivial(model, _said(model, inputs, np.arange(count)), labels):
        score = "its error is no smaller than that of always giving the mean"
        if not model.regression:
            share = rows.flat(said == labels[places]).all(axis=1).mean()
            score = f"it is right on {share:.1%}, no better than always giving the commonest answer"
        cause = _likely_cause(model, inputs, labels[places], places, said)
        raise InputError(f"{model.name} does not fit {inputs.source}: {score}. {cause}")
