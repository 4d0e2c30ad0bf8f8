"""The interface between the library and a model of any runtime."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.layout import looks_channels_first
from deepxplore.rows import Array, Rows

Task: TypeAlias = Literal["classes", "multi-label", "regression"]
Channels: TypeAlias = Literal["first", "last"]


class Model(ABC):
    """A model under test. Implement `predict`; gradients and neurons are optional.

    A classifier with no `gradient` borrows the other models' in a search. One with `neurons` and
    `activations` has a coverage, and with `neuron_gradient` a search can aim at its neurons.
    Every method is given a batch of inputs in their natural form, such as uint8 pixels.

    Args:
        name: What messages and suites call the model.
        input_shape: The shape of one input.
        output_size: The number of classes, or of a regressor's values.
        regression: Whether the model gives values, and not class probabilities.

    Attributes:
        neurons: How many columns `activations` has.
        batch_size: The most rows to give the model at once.
        checksum: Of the weights. With it, the verifier tells a changed model from a broken suite.
        multi_label: Whether each output is the probability of a label of its own.
        channels_first: Whether an input's channels come first. Unless set, its shape decides.
        class_names: The name of each output, if the model knows them.
        column_names: The names of a table's columns in the order that it takes, if it knows them.
    """

    neurons = 0
    batch_size = 256
    checksum = ""
    multi_label = False
    channels_first: bool | None = None
    class_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    task_is_guessed = False  # whether nothing but the look of its output tells what it does
    preprocess = "none"  # recorded in suites, for models that are loaded again from a file
    sparse = False  # whether it takes rows of bits as a sparse matrix
    # For a model whose first layer standardises a table: the columns of `Rules` that it uses.
    encoding: Mapping[str, Array] | None = None

    def __init__(
        self, name: str, input_shape: Sequence[int], output_size: int, *, regression: bool = False
    ) -> None:
        self.name, self.input_shape = name, tuple(map(int, input_shape))
        self.output_size, self.regression = int(output_size), regression

    @abstractmethod
    def predict(self, inputs: Rows) -> Array:
        """Class probabilities, or a regressor's values, as (input, output)."""

    def gradient(self, inputs: Rows, weights: Array) -> Array:
        """The gradient of the logits' weighted sum; for a regressor, of its values'.

        `weights` is (input, output), and the result has the shape of `inputs`.
        """
        raise InputError(f"{self.name}: it has no gradient. Give its class a `gradient` method.")

    def activations(self, inputs: Rows) -> Array:
        """Each neuron's value, scaled to [0, 1], as (input, neuron)."""
        raise InputError(f"{self.name}: it has no neurons. Give its class an `activations` method.")

    def neuron_gradient(self, inputs: Rows, weights: Array) -> Array:
        """The gradient of the neurons' weighted sum, before scaling. `weights` is (input, neuron).

        Without it, coverage is tracked and does not steer.
        """
        return np.zeros(inputs.shape, np.float32)

    @property
    def has_gradient(self) -> bool:
        """Whether the class implements `gradient`."""
        return type(self).gradient is not Model.gradient

    def describe(self) -> dict[str, object]:
        """What a suite records of the model."""
        described = {"name": self.name, "checksum": self.checksum, "preprocess": self.preprocess}
        return described | {"task": task_name(self), "outputs": self.output_size}


class ModelFailure(InputError):
    """A model has no answer, or no gradient, for inputs that are in order."""


class NotFinite(ModelFailure):
    """A model has given NaN or infinity. `values` has one input a row, and shows for which."""

    def __init__(self, model: Model, values: Array) -> None:
        super().__init__(
            f"{model.name}: the model gives NaN or infinite values. "
            "Check its weights, and that the inputs are preprocessed as in training."
        )
        self.values = values


def has_channels_first(model: Model) -> bool:
    said = model.channels_first
    return looks_channels_first(model.input_shape) if said is None else said


def task_name(model: Model) -> Task:
    return "regression" if model.regression else "multi-label" if model.multi_label else "classes"


def answers_of(model: Model, outputs: Array) -> Array:
    """A class, a set of labels as booleans, or values; the last axis is the outputs'."""
    if model.regression:
        return outputs
    return outputs > 0.5 if model.multi_label else np.asarray(outputs.argmax(axis=-1))


def require_shape(model: Model, inputs: Rows) -> None:
    if tuple(inputs.shape[1:]) != model.input_shape:
        raise InputError(
            f"{model.name}: the model takes inputs of shape {model.input_shape}, and these have "
            f"shape {tuple(inputs.shape[1:])}. Reshape the inputs or choose another model."
        )


def _called(model: Model, method: str, *arguments: Any) -> Array:
    try:
        return np.asarray(getattr(model, method)(*arguments))
    except InputError:
        raise
    except Exception as error:  # a user's model may raise anything
        raise failure(model, error) from error


def failure(model: Model, error: Exception) -> ModelFailure:
    cause = " ".join(str(error).split())[:400]
    return ModelFailure(
        f"{model.name}: it failed on an input ({type(error).__name__}: {cause}). Mend the model, "
        "or keep a search to what it takes with --bounds or --rules."
    )


def _require_result(model: Model, method: str, values: Array, shape: tuple[int, ...]) -> None:
    if values.shape != shape:
        raise InputError(
            f"{model.name}: `{method}` returned shape {values.shape}. Make it return {shape}."
        )


def checked(model: Model, method: str, values: Array, shape: tuple[int, ...]) -> Array:
    """What a method returned for the model, unless it cannot be right."""
    values = np.asarray(values, np.float32)
    _require_result(model, method, values, shape)
    if not np.isfinite(values).all():
        raise NotFinite(model, values)
    return values


def asked(model: Model, method: str, shape: tuple[int, ...], *arguments: Any) -> Array:
    """What one of the model's own methods returns, which must have this shape."""
    return checked(model, method, _called(model, method, *arguments), shape)


def raw_outputs(models: Sequence[Model], inputs: Rows, dtype: type = np.float32) -> Array:
    """What the models predict, as (row, model, output), with any NaN or infinity left in."""
    outputs: Array = np.empty((rows.count(inputs), len(models), models[0].output_size), dtype)
    for index, model in enumerate(models):
        require_shape(model, inputs)
        for start in range(0, len(outputs), model.batch_size):
            part = slice(start, start + model.batch_size)
            try:
                values = _called(model, "predict", inputs[part])
            except NotFinite as error:
                values = error.values
            _require_result(model, "predict", values, outputs[part, index].shape)
            outputs[part, index] = values
    return outputs


def finite(models: Sequence[Model], outputs: Array) -> Array:
    for index in np.flatnonzero(~np.isfinite(outputs).all(axis=(0, 2))).tolist():
        raise NotFinite(models[index], outputs)
    return outputs


def outputs_of(models: Sequence[Model], inputs: Rows) -> Array:
    """What the models predict, as (row, model, output)."""
    return finite(models, raw_outputs(models, inputs))


def require_comparable(models: Sequence[Model]) -> None:
    if len(models) < 2:
        raise InputError("A search compares models. Name at least two.")
    first = models[0]
    for other in models[1:]:
        for what, theirs, ours in (
            ("input shapes", first.input_shape, other.input_shape),
            ("numbers of classes or outputs", first.output_size, other.output_size),
            ("answers to 'is it a regressor?'", first.regression, other.regression),
            ("answers to 'is it multi-label?'", first.multi_label, other.multi_label),
            ("answers to 'is its input sparse?'", first.sparse, other.sparse),
        ):
            if theirs != ours:
                raise InputError(
                    f"{first.name} and {other.name} have different {what}: {theirs} and {ours}. "
                    "Compare models for one task. If they are, name it with --task."
                )
    for what in ("class", "column"):
        stating = {getattr(x, f"{what}_names"): x.name for x in models}
        if len(named := [name for names, name in stating.items() if names]) > 1:
            raise InputError(
                f"{named[0]} and {named[1]} state different {what} names, or another order of "
                "them. Compare models that were fitted to the same."
            )


def require_gradients(models: Sequence[Model], seeds: Rows) -> None:
    """Some model must steer, and none that claims to may give a gradient of zero."""
    steering = [model for model in models if model.has_gradient]
    if not steering:
        raise InputError(
            f"{models[0].name}: neither it nor another model has a gradient, which this method "
            "climbs. Add a Keras or PyTorch model, such as the one it was exported from; or search "
            "with `strong` and the constraint `light`, which needs none."
        )
    for model in steering:
        inputs = seeds[: min(model.batch_size, 16)]
        # Unequal weights, since the sum of the outputs may be constant by design.
        weights = np.tile(np.linspace(1, 2, model.output_size), (rows.count(inputs), 1))
        if not np.any(_called(model, "gradient", inputs, weights.astype(np.float32))):
            raise ModelFailure(
                f"{model.name}: the output has no gradient with respect to the input. Remove "
                "rounding, argmax and stop_gradient from the model, and check the preprocessing."
            )
