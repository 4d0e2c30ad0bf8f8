"""Which order of the columns the models take, where the seeds and their rules have two."""

from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from deepxplore.errors import InputError, notice
from deepxplore.io.load import Inputs
from deepxplore.io.rules import ruled_features
from deepxplore.io.tables import order_of
from deepxplore.networks.model import Model
from deepxplore.networks.runtimes import as_network, is_keras

ColumnOrder: TypeAlias = Literal["seeds", "rules"]


def _by_the_models_scales(model: Model, seeds: Inputs, other: Inputs) -> ColumnOrder | None:
    """A model that standardises its columns shows which values it expects in each."""
    scales = as_network(model).column_scales if is_keras(model) else None
    if scales is None:
        return None
    own, others = (np.abs((x.rows[:] - scales[0]) / scales[1]).mean() for x in (seeds, other))
    return "seeds" if 2 * own < others else "rules" if 2 * others < own else None


def in_models_order(seeds: Inputs, rules: Path, model: Model, said: ColumnOrder | None) -> Inputs:
    order = order_of(seeds.table.names or [], ruled_features(rules))
    if not order and said == "rules":
        raise InputError(
            f"{seeds.source}: its header does not name the columns of {rules}. Mend it."
        )
    if not order or order == sorted(order):
        return seeds
    other = seeds.reordered(order)
    if (said := said or _by_the_models_scales(model, seeds, other)) is None:
        notice(
            f"{seeds.source} and {rules} have the columns in different orders, and the models are "
            "given the seeds'. Say which they take: --column-order seeds or --column-order rules."
        )
    return other if said == "rules" else seeds
