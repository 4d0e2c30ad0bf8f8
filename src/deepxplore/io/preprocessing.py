"""Matching users' models with the preprocessing that they name, without guessing."""

import sys
from collections.abc import Sequence

from deepxplore.errors import InputError
from deepxplore.networks.backend import keras

MODES = ("none", "unit", "tf", "torch", "caffe")
_RESCALERS = ("Rescaling", "Normalization", "Preprocess")


def _carries_preprocessing(model: keras.Model) -> bool:
    """Whether a rescaling layer comes before the first layer that has learnt anything."""
    for layer in model.layers:
        if type(layer).__name__ in _RESCALERS:
            return True
        if isinstance(layer, keras.Model) and _carries_preprocessing(layer):
            return True
        if layer.weights:
            return False
    return False


def choose_preprocessing(
    models: Sequence[tuple[str, keras.Model]], named: str | None, pixels: bool
) -> list[str]:
    """A mode for each model. `named` is one mode for all, or one for each, joined by commas."""
    modes = named.split(",") if named else []
    if set(modes) - set(MODES) or len(modes) not in (0, 1, len(models)):
        raise InputError(
            f"Preprocessing '{named}' is not understood. Name one of {', '.join(MODES)}, "
            "or one for each model, joined by commas."
        )
    if not pixels:
        if set(modes) - {"none"}:
            print("Note: only pictures and uint8 arrays are preprocessed.", file=sys.stderr)
        return ["none"] * len(models)
    modes = modes * len(models) if len(modes) == 1 else modes
    for index, (name, model) in enumerate(models):
        carries = _carries_preprocessing(model)
        if not modes and not carries:
            raise InputError(
                f"{name}: the model has no layer that rescales pixels, so say what it expects: "
                "--preprocess none (0 to 255), unit (0 to 1), tf (-1 to 1), torch or caffe."
            )
        if modes and carries and modes[index] != "none":
            print(f"Note: {name} rescales its input too, after '{modes[index]}'.", file=sys.stderr)
    return modes or ["none"] * len(models)
