"""From what users hand over to a `Model`. A runtime is imported only when it is needed."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from deepxplore.errors import InputError
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.estimator import Estimator
from deepxplore.networks.function import Function
from deepxplore.networks.model import Channels, Model, Task
from deepxplore.rows import Array

if TYPE_CHECKING:
    from deepxplore.networks.backend import keras
    from deepxplore.networks.keras_network import Network

AnyModel: TypeAlias = "Model | keras.Model | Callable[[Array], Array]"


def _is_of(model: object, library: str, *path: str) -> bool:
    """Imports nothing: there can be no such model before its library is loaded."""
    module = sys.modules.get(library)
    return module is not None and isinstance(model, functools.reduce(getattr, path, module))  # type: ignore[arg-type]


def as_model(
    model: AnyModel,
    task: Task | None = None,
    name: str | None = None,
    channels: Channels | None = None,
    shape: Sequence[int] | None = None,
) -> Model:
    """It is read for the `task`, if that is known. A user's `Model` says for itself."""
    if isinstance(model, Adaptable):
        return model.for_task(task) if task else model
    if isinstance(model, Model):
        if task == "classes" and model.output_size < 2:
            raise InputError(f"{model.name}: it has one output. Make it give one for each class.")
        return model
    if _is_of(model, "keras", "Model"):
        from deepxplore.networks.keras_network import Network

        return Network(model, name=name, task=task, channels=channels, input_shape=shape)
    name = name or getattr(model, "__name__", type(model).__name__)
    if _is_of(model, "torch.export", "ExportedProgram"):
        model = cast(Any, model).module()
    if _is_of(model, "torch", "nn", "Module"):
        from deepxplore.networks.torch_network import TorchNetwork

        return TorchNetwork(cast(Any, model), name, task)
    if callable(model):
        return Function(model, name, task)
    if hasattr(model, "predict"):
        return Estimator(model, name, task)
    raise InputError(
        f"{name}: this is not a model. Give a Keras or PyTorch model, a fitted estimator, a "
        "function, a `Model`, or the path of a .keras, .h5, .tflite or .onnx file."
    )


def with_layers(model: Model) -> Adaptable:
    if not isinstance(model, Adaptable) or not model.inventory:
        raise InputError(f"{model.name}: its layers cannot be seen. Use a Keras or PyTorch model.")
    return model


def is_keras(model: Model) -> bool:
    """Imports nothing: there can be no `Network` before its module is loaded."""
    module = sys.modules.get(f"{__package__}.keras_network")
    return module is not None and isinstance(model, module.Network)


def as_network(model: Model) -> "Network":
    """For what only Keras can do."""
    if not is_keras(model):
        raise InputError(f"{model.name}: this takes a Keras model. Name a .keras or .h5 file.")
    return cast("Network", model)
