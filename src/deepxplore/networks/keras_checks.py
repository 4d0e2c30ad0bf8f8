"""What is asked of a Keras model before it is run."""

from collections.abc import Sequence

import numpy as np

from deepxplore.errors import InputError
from deepxplore.networks.backend import keras, tf


def only_input(model: keras.Model, name: str) -> keras.KerasTensor:
    inputs = getattr(model, "inputs", None)
    if not inputs:
        raise InputError(
            f"{name}: the model does not state its input. "
            "Wrap it: keras.Sequential([keras.Input(shape), model])."
        )
    if len(inputs) != 1 or len(model.outputs) != 1:
        raise InputError(
            f"{name}: the model has {len(inputs)} inputs and {len(model.outputs)} "
            "outputs. Wrap it in a model with one input and one output."
        )
    if "float" not in inputs[0].dtype:
        raise InputError(
            f"{name}: the input is {inputs[0].dtype}, which has no gradient. "
            "Save the model with a floating-point input."
        )
    if any(getattr(layer, "stateful", False) for layer in model._flatten_layers()):
        raise InputError(
            f"{name}: it keeps a state between calls. Load its weights into a copy with "
            "stateful=False."
        )
    return inputs[0]


def fixed_shape(
    stated: Sequence[int | None], given: Sequence[int] | None, name: str
) -> tuple[int, ...]:
    """The `given` shape fills in the sizes that the model leaves free."""
    shape = tuple(stated if None not in stated else given or ())
    if len(shape) != len(stated) or any(m not in (None, n) for n, m in zip(shape, stated)):  # noqa: B905
        raise InputError(
            f"{name}: the input shape {tuple(stated)} is not fixed. Give one that fits it with "
            "--input-shape, or as `input_shape` to `load_model`."
        )
    return tuple(int(n or 0) for n in shape)


def require_finite_weights(model: keras.Model, name: str) -> None:
    """A ReLU can turn NaN into 0, so the outputs need not show it."""
    for weight in model.weights:
        if "float" in weight.dtype:
            total = float(tf.reduce_sum(tf.cast(weight, tf.float32)))
            if np.isnan(total) or (np.isinf(total) and weight.trainable):
                raise InputError(
                    f"{name}: its weights '{weight.path}' hold NaN or infinite values. "
                    "Train it again, or use an earlier checkpoint."
                )
