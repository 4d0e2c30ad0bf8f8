"""From what users hand over to a `Model`. A runtime is imported only when it is needed."""

import sys
from typing import TYPE_CHECKING, TypeAlias, cast

from deepxplore.errors import InputError
from deepxplore.networks.model import Model, Task

if TYPE_CHECKING:
    from deepxplore.networks.backend import keras
    from deepxplore.networks.keras_network import Network

AnyModel: TypeAlias = "Model | keras.Model"


def as_model(model: AnyModel, task: Task | None = None) -> Model:
    """A Keras model is read for the `task`, if that is known. Any other says what it is itself."""
    if not isinstance(model, Model):
        from deepxplore.networks.keras_network import Network

        return Network(model, task=task)
    if task and is_keras(model):
        return as_network(model).for_task(task)
    if task == "classes" and model.output_size < 2:
        raise InputError(f"{model.name}: it has one output. Make it give one for each class.")
    return model


def is_keras(model: Model) -> bool:
    """Imports nothing: there can be no `Network` before its module is loaded."""
    module = sys.modules.get(f"{__package__}.keras_network")
    return module is not None and isinstance(model, module.Network)


def as_network(model: Model) -> "Network":
    """For what needs to see the model's layers."""
    if not is_keras(model):
        raise InputError(f"{model.name}: its layers are not known. Use the default `Definition`.")
    return cast("Network", model)
