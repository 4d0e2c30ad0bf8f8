"""Whether a table's columns are those that the models take, and in their order."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.io.load import Inputs, Reading
from deepxplore.io.tables import order_of
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.model import Model
from deepxplore.networks.preprocessing import Preprocessing
from deepxplore.rows import Array

_ASKED, _MOST_COLUMNS = 256, 2000
_FAR_OFF = 4.0  # deviations, or as a logarithm 55 times too wide or too narrow


def _misfit(values: Array, mean: Array, deviation: Array) -> Array:
    """How far columns are from what the model was fitted to. The last two broadcast."""
    off, spread = np.abs(values.mean(axis=0) - mean) / deviation, values.std(axis=0)
    if len(values) < 20:
        return np.asarray(off)
    return np.asarray(off + np.abs(np.log(np.where(spread > 0, spread / deviation, 1))))


def _columns(model: Adaptable, inputs: Inputs) -> Array:
    sample = rows.dense(inputs.sample(_ASKED))
    feed = Preprocessing.named(model.preprocess, sample.shape[1:]).apply(sample)
    return feed.reshape(-1, feed.shape[-1]).astype(np.float64)


def _better_order(values: Array, mean: Array, deviation: Array) -> Array | None:
    """For each of the model's columns the table's, if that fits far better than its own order."""
    misfit = _misfit(values, mean[:, None], deviation[:, None]).clip(max=50)
    order = linear_sum_assignment(misfit - 0.5 * np.eye(len(mean)))[1]
    moved = np.flatnonzero(order != np.arange(len(order)))
    given, best = misfit[moved, moved], misfit[moved, order[moved]]
    is_off = given.max(initial=0) > 1 + 4 / np.sqrt(len(values))
    return np.asarray(order) if is_off and given.sum() > 4 * best.sum() else None


def require_fit(model: Adaptable, inputs: Inputs) -> None:
    """A model that standardises its input shows which values it expects in each column."""
    if model.column_scales is None:
        return
    values, (mean, deviation) = _columns(model, inputs), model.column_scales
    if (
        1 < len(mean) <= _MOST_COLUMNS
        and (order := _better_order(values, mean, deviation)) is not None
    ):
        is_named = inputs.columns and len(inputs.columns) == len(mean)
        names = [inputs.columns[n] if inputs.columns and is_named else str(n + 1) for n in order]
        raise InputError(
            f"{inputs.source}: its columns are not in the order that {model.name} was fitted to, "
            f"which seems to be {', '.join(names[:30])}. Put them in the model's order."
        )
    varies = (values.std(axis=0) > 0) | (len(values) < 2)
    if varies.any() and np.median(_misfit(values, mean, deviation)[varies]) > _FAR_OFF:
        raise InputError(
            f"{inputs.source}: {model.name} was fitted to values of about {mean.mean():.3g} ± "
            f"{deviation.mean():.3g}, and would be given {values.mean():.3g} ± "
            f"{values.std(axis=0).mean():.3g}. Give them in the units and the order of its "
            "training data, or name the --preprocess that does."
        )


def _by_scales(models: Sequence[Model], seeds: Inputs, other: Inputs) -> str | None:
    for model in models:
        if isinstance(model, Adaptable) and model.column_scales is not None:
            scales = model.column_scales
            own, others = (_misfit(_columns(model, x), *scales).mean() for x in (seeds, other))
            return "seeds" if 2 * own < others else "rules" if 2 * others < own else None
    return None


def in_models_order(seeds: Inputs, models: Sequence[Model], reading: Reading) -> Inputs:
    """By the names that a model states; or else as the seeds or their rules have them."""
    if seeds.columns and (stating := next((x for x in models if x.column_names), None)):
        if not (order := order_of(seeds.columns, stating.column_names)):
            raise InputError(
                f"{seeds.source}: its columns are not those of {stating.name}, which are "
                f"{', '.join(stating.column_names[:30])}. Name them so."
            )
        return seeds.reordered(order)
    order, said = order_of(seeds.columns or [], reading.ruled_columns), reading.column_order
    if not order and said == "rules" and {*(seeds.columns or ())} & {*reading.ruled_columns}:
        raise InputError(f"{seeds.source}: its header does not name the rules' columns. Mend it.")
    if not order or order == sorted(order):
        return seeds
    other = seeds.reordered(order)
    if (said := said or _by_scales(models, seeds, other)) is None:
        raise InputError(
            f"{seeds.source} and its rules have the columns in different orders. Say which the "
            "models take: --column-order seeds or --column-order rules."
        )
    return other if said == "rules" else seeds
