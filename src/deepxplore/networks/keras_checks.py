"""What is asked of a Keras model before it is run."""

import numpy as np

from deepxplore.errors import InputError
from deepxplore.networks.backend import keras, tf

_RESCALERS = ("Rescaling", "Normalization", "Preprocess")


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
    if None in inputs[0].shape[1:]:
        raise InputError(
            f"{name}: the input shape {inputs[0].shape[1:]} is not fixed. "
            "Wrap the model: keras.Sequential([keras.Input(shape), model])."
        )
    if "float" not in inputs[0].dtype:
        raise InputError(
            f"{name}: the input is {inputs[0].dtype}, which has no gradient. "
            "Save the model with a floating-point input."
        )
    return inputs[0]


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


def rescales(model: keras.Model) -> bool:
    """Whether a rescaling layer comes before the first layer that has learnt anything."""
    for layer in model.layers:
        if type(layer).__name__ in _RESCALERS:
            return True
        if isinstance(layer, keras.Model) and rescales(layer):
            return True
        if layer.weights:
            return False
    return False
