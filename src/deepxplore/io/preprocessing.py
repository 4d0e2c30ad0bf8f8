"""Matching users' models with the preprocessing that they name, without guessing."""

from collections.abc import Sequence

from deepxplore.errors import InputError, notice
from deepxplore.io.load import Inputs
from deepxplore.networks.adaptable import Adaptable

MODES = ("none", "unit", "tf", "torch", "caffe")
# What each mode can make of pixels.
_RESULTS = {"unit": (0, 1), "tf": (-1, 1), "torch": (-2.2, 2.7), "caffe": (-124, 152)}


def for_values(mode: str, inputs: Inputs) -> str:
    """The mode, or `none` if the inputs have plainly been through it already."""
    if mode == "none" or inputs.pixels or inputs.span.fits_pixels or inputs.span.within(0, 0):
        return mode
    if inputs.span.within(*_RESULTS[mode]) and (mode == "unit" or inputs.span.ends[0] < 0):
        notice(f"{inputs.source} has the range that '{mode}' gives, so that is not applied again.")
        return "none"
    low, high = inputs.span.ends
    raise InputError(
        f"{inputs.source}: its values lie in {low:g} to {high:g}, and the preprocessing '{mode}' "
        "takes pixels of 0 to 255. Give such pixels, or what the model takes with 'none'."
    )


def choose_preprocessing(
    models: Sequence[Adaptable], named: str | None, inputs: Inputs, has_source: bool
) -> list[str]:
    """A mode for each model. `named` is one mode for all, or one for each, joined by commas.

    An export is taken to rescale pixels itself if it `has_source`: a model beside it that does.
    """
    modes = named.split(",") if named else []
    if set(modes) - set(MODES) or len(modes) not in (0, 1, len(models)):
        raise InputError(
            f"Preprocessing '{named}' is not understood. Name one of {', '.join(MODES)}, "
            "or one for each model, joined by commas."
        )
    applied = {mode: for_values(mode, inputs) for mode in dict.fromkeys(modes)}
    modes = [applied[mode] for mode in modes] * (len(models) if len(modes) == 1 else 1)
    for index, model in enumerate(models):
        name, carries = model.name, model.rescales
        if not modes and inputs.pixels and not (has_source if carries is None else carries):
            raise InputError(
                f"{name}: no layer is seen to rescale pixels, so say what it expects: "
                "--preprocess none (0 to 255), unit (0 to 1), tf (-1 to 1), torch or caffe. "
                "In Python, give `preprocess` to `load_model`."
            )
        if modes and carries and modes[index] != "none":
            notice(f"{name} rescales its input too, after '{modes[index]}'.")
    return modes or ["none"] * len(models)
