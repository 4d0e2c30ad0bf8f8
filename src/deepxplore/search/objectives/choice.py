"""The quickest objective that some models allow."""

from collections.abc import Sequence

from deepxplore.networks.model import Model
from deepxplore.networks.runtimes import as_network, is_keras
from deepxplore.rows import Array
from deepxplore.search.objectives.base import Objective, Terms
from deepxplore.search.objectives.composed import ComposedObjective
from deepxplore.search.oracles import Oracle


def objective_for(
    models: Sequence[Model], terms: Terms, oracle: Oracle, columns: Array | None
) -> Objective:
    """With `columns`, the inputs are sparse, and the gradient is for those features only."""
    if terms.score is None or not all(map(is_keras, models)):
        return ComposedObjective(models, terms, oracle, columns)
    from deepxplore.search.objectives.keras_objective import KerasObjective

    return KerasObjective([as_network(model) for model in models], terms, columns)
