"""The one way in for models, with the inputs that they are to be given."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from deepxplore.errors import InputError
from deepxplore.io.load import AnyInputs, Inputs, Reading, load_inputs
from deepxplore.networks.model import Channels, Model, Task, has_channels_first
from deepxplore.networks.runtimes import AnyModel, as_model, as_network, is_keras

ModelSource: TypeAlias = "AnyModel | str | os.PathLike[str]"


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def open_model(
    source: ModelSource, task: Task | None = None, channels: Channels | None = None
) -> Model:
    """Its preprocessing is settled by `prepared_for`."""
    if not isinstance(source, str | os.PathLike):
        return as_model(source, task)
    from deepxplore.io.model_files import load_model
    from deepxplore.networks.keras_network import Network

    return Network(load_model(Path(source)), name=str(source), task=task, channels=channels)


def inputs_for(model: Model, given: AnyInputs, reading: Reading | None = None) -> Inputs:
    return load_inputs(given, model.input_shape, has_channels_first(model), reading)


def prepared_for(
    inputs: Inputs, models: Sequence[Model], from_file: Sequence[bool], preprocess: str | None
) -> list[Model]:
    """A model from a file must be told what pixels it expects. Any other keeps its own mode."""
    if not any(map(is_keras, models)) and not preprocess:
        return list(models)
    from deepxplore.io.preprocessing import choose_preprocessing, for_values

    asked = {n: as_network(x) for n, x in enumerate(models) if from_file[n] or preprocess}
    chosen = choose_preprocessing([(x.name, x.model) for x in asked.values()], preprocess, inputs)
    modes = dict(zip(asked, chosen, strict=True))
    return [
        as_network(x).preprocessing(modes.get(n) or for_values(x.preprocess, inputs))
        if is_keras(x)
        else x
        for n, x in enumerate(models)
    ]


def load_all(
    sources: Sequence[ModelSource],
    given: AnyInputs,
    *,
    preprocess: str | None = None,
    task: Task | None = None,
    channels: Channels | None = None,
    reading: Reading | None = None,
) -> tuple[list[Model], Inputs]:
    if is_path(sources) or not hasattr(sources, "__iter__") or not (sources := list(sources)):
        raise InputError("The models are not a list. Give them as [first, second].")
    models = [open_model(source, task, channels) for source in sources]
    inputs = inputs_for(models[0], given, reading)
    return prepared_for(inputs, models, list(map(is_path, sources)), preprocess), inputs
