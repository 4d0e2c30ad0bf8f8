"""The quickest objective that some models allow."""

from collections.abc import Sequence

from deepxplore import fast_paths
from deepxplore.constraints.base import Constraint
from deepxplore.constraints.pictures import Light
from deepxplore.networks.model import Model
from deepxplore.networks.runtimes import as_network, is_keras
from deepxplore.rows import Array
from deepxplore.search.methods.base import Method
from deepxplore.search.objectives.base import Objective, Terms
from deepxplore.search.objectives.boundary import BoundaryObjective
from deepxplore.search.objectives.composed import ComposedObjective
from deepxplore.search.oracles import Oracle


def objective_for(
    models: Sequence[Model], terms: Terms, oracle: Oracle, columns: Array | None
) -> Objective:
    """With `columns`, the inputs are sparse, and the gradient is for those features only."""
    if terms.score == "boundary":
        return BoundaryObjective(models, terms, oracle, columns)
    if terms.score is None or not all(map(is_keras, models)):
        return ComposedObjective(models, terms, oracle, columns)
    from deepxplore.search.objectives.keras_objective import KerasObjective

    return KerasObjective([as_network(model) for model in models], terms, columns)


def follows_brightness(models: Sequence[Model], constraint: Constraint, method: Method) -> bool:
    """Whether a step depends on the gradient only through its mean, and Keras can give that."""
    is_light = type(constraint).move is Light.move and not constraint.encoded_state
    is_plain_ascent = method.score == "probability" and method.leaves_gradient_to_constraint
    return (
        is_light
        and (is_plain_ascent or method.score is None)
        and all(is_keras(model) and not model.sparse for model in models)
        and fast_paths.is_on("brightness")
    )


def brightness_objective(models: Sequence[Model], terms: Terms, oracle: Oracle) -> Objective:
    """Where some model's slopes cannot be had, this is the plain objective."""
    from deepxplore.search.objectives.brightness import BrightnessObjective, Reader

    readers = [Reader(as_network(model)) for model in models]
    if all(reader.works() for reader in readers):
        return BrightnessObjective(readers, terms, oracle)
    return objective_for(models, terms, oracle, None)
