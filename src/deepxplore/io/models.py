"""The one way in for models, with the inputs that they are to be given."""

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.io.classes import ClassNames
from deepxplore.io.labels import AnyLabels, label_column, with_labels
from deepxplore.io.load import AnyInputs, Inputs, Reading, is_array, load_inputs
from deepxplore.io.named import NAMED, imported
from deepxplore.io.preprocessing import choose_preprocessing, for_values
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.foreign import Foreign
from deepxplore.networks.lite import Lite
from deepxplore.networks.model import Channels, Model, Task, has_channels_first
from deepxplore.networks.onnx import Onnx
from deepxplore.networks.runtimes import AnyModel, as_model

ModelSource: TypeAlias = "AnyModel | str | os.PathLike[str]"
_EXPORTS = {".tflite": Lite, ".onnx": Onnx}
_PICKLES = (".pt", ".pth", ".pkl", ".ckpt", ".bin", ".joblib")


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _made_by(name: str) -> Any:
    try:
        return imported(name)()
    except Exception as error:  # a user's code may raise anything
        raise InputError(
            f"{name}: {type(error).__name__}: {error}. Name a function that takes no argument and "
            "returns a model."
        ) from error


def open_model(
    source: ModelSource, task: Task | None = None, channels: Channels | None = None
) -> Model:
    """Its preprocessing, and for some runtimes its input, are settled by `prepared_for`."""
    if not isinstance(source, str | os.PathLike):
        return as_model(source, task, channels=channels)
    path, suffix = Path(source), Path(source).suffix.lower()
    if re.fullmatch(NAMED, str(source)) and not path.exists():
        return as_model(_made_by(str(source)), task, str(source), channels)
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path of the model.")
    if suffix in _EXPORTS:
        return _EXPORTS[suffix](path, "none", task)
    if suffix in _PICKLES:
        raise InputError(
            f"{path}: such a file may be a pickle, which is never loaded. Write a function that "
            "loads the model, and name it as package.module:function."
        )
    from deepxplore.io.model_files import load_model

    return as_model(load_model(path), task, str(source), channels)


def _fixed(models: Sequence[Model]) -> Model | None:
    """The first model whose input and task are its own. Foreign ones follow it."""
    return next((model for model in models if not isinstance(model, Foreign)), None)


def inputs_for(
    models: Sequence[Model],
    given: AnyInputs,
    reading: Reading | None = None,
    channels: Channels | None = None,
    shape: Sequence[int] | None = None,
) -> Inputs:
    if fixed := _fixed(models):
        return load_inputs(given, fixed.input_shape, has_channels_first(fixed), reading)
    # An array keeps its own layout, which these models can take.
    if not shape and not is_array(given):
        shape = next((model.input_shape for model in models if model.input_shape), None)
    first = None if channels is None else channels == "first"
    return load_inputs(given, tuple(shape) if shape else None, first, reading)


def prepared_for(
    inputs: Inputs, models: Sequence[Model], named: Sequence[bool], preprocess: str | None
) -> list[Model]:
    """A model that was `named` must be told what pixels it expects. Any other keeps its mode."""
    ours = {n: model for n, model in enumerate(models) if isinstance(model, Adaptable)}
    listed = (preprocess or "").split(",")
    if (
        len(listed) == len(models) > len(ours) > 0
    ):  # a `Model` of the user's takes inputs as they are
        preprocess = ",".join(listed[n] for n in ours)
    asked = {n: x for n, x in ours.items() if preprocess or (named[n] and x.preprocess == "none")}
    has_source = any(model.rescales for model in ours.values())
    chosen = choose_preprocessing([*asked.values()], preprocess, inputs, has_source)
    modes = dict(zip(asked, chosen, strict=True))
    prepared = list(models)
    for n, model in ours.items():
        prepared[n] = model.preprocessing(modes.get(n) or for_values(model.preprocess, inputs))
    return settled(prepared, inputs)


def settled(models: Sequence[Model], inputs: Inputs) -> list[Model]:
    prepared = list(models)
    for n, model in enumerate(models):
        if not isinstance(model, Foreign) or not rows.count(inputs.rows):
            continue
        peer = _fixed(models) or (prepared[0] if n else None)
        if peer or not model.output_size or model.input_shape != inputs.rows.shape[1:]:
            sample = inputs.rows[:8]
            sample = sample.toarray() if rows.is_sparse(sample) else sample
            prepared[n] = model.settled(sample, peer)
    return prepared


def load_all(
    sources: Sequence[ModelSource],
    given: AnyInputs,
    *,
    preprocess: str | None = None,
    task: Task | None = None,
    channels: Channels | None = None,
    shape: Sequence[int] | None = None,
    reading: Reading | None = None,
    labels: AnyLabels = None,
    classes: ClassNames | None = None,
) -> tuple[list[Model], Inputs]:
    if is_path(sources) or not hasattr(sources, "__iter__") or not (sources := list(sources)):
        raise InputError("The models are not a list. Give them as [first, second].")
    models = [open_model(source, task, channels) for source in sources]
    reading = dataclasses.replace(reading or Reading(), label_column=label_column(labels, given))
    inputs = inputs_for(models, given, reading, channels, shape)
    models = prepared_for(inputs, models, list(map(is_path, sources)), preprocess)
    return models, with_labels(inputs, models[0], labels, classes, reading.decimal)
