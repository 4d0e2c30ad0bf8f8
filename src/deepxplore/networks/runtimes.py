"""From what users hand over to a `Model`. A runtime is imported only when it is needed."""

import sys
from typing import TYPE_CHECKING, TypeAlias, cast

from deepxplore.errors import InputError
from deepxplore.networks.model import Model

if TYPE_CHECKING:
    from deepxplore.networks.backend import keras
    from deepxplore.networks.keras_network import Network

AnyModel: TypeAlias = "Model | keras.Model"


def as_model(model: AnyModel, regression: bool = False) -> Model:
    """`regression` applies to a bare model; a `Model` says for itself what it is."""
    if isinstance(model, Model):
        return model
    from deepxplore.networks.keras_network import Network

    return Network(model, regression=regression)


def is_keras(model: Model) -> bool:
    """Imports nothing: there can be no `Network` before its module is loaded."""
    module = sys.modules.get(f"{__package__}.keras_network")
    return module is not None and isinstance(model, module.Network)


def as_network(model: Model) -> "Network":
    """For what needs to see the model's layers."""
    if not is_keras(model):
        raise InputError(f"{model.name}: its layers are not known. Use the default `Definition`.")
    return cast("Network", model)
